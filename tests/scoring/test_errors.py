import random

import pytest

from hwr.scoring.errors import Edits, count_edits, edit_errors, error_rates, split_units, total


def plain_distance(a, b):
    table = {(i, j): i + j for i in range(len(a) + 1) for j in range(len(b) + 1)}
    for i, x in enumerate(a):
        for j, y in enumerate(b):
            table[i + 1, j + 1] = min(
                table[i, j] + (x != y), table[i, j + 1] + 1, table[i + 1, j] + 1
            )
    return table[len(a), len(b)]


def test_edits_add_up_to_the_edit_distance():
    chance = random.Random(0)
    for _ in range(200):
        a, b = (chance.choices(["a", "b", "ab", "q̃"], k=chance.randrange(9)) for _ in range(2))
        edits = count_edits(a, b)
        assert sum(edits[:3]) == plain_distance(a, b) == edit_errors(" ".join(a), " ".join(b))[0]
        assert len(a) - edits.deletions + edits.insertions == len(b)


def test_a_letter_with_its_marks_is_one_character():
    assert edit_errors("q̃ue café", "que  cafe\u0301") == (1, 2, 1, 8)


def test_rates_are_over_all_lines_together():
    assert error_rates([("a b c", "a b c"), ("ddddd", "")]) == (25, 50)


def test_punctuation_tokens():
    text = 'Mr. Foot\'s "well-known" B.B.C. fee, 3,000.50... (q̃ue)'
    expected = 'Mr. Foot\'s " well-known " B.B.C . fee , 3,000.50 ... ( q̃ue )'
    assert split_units(text, "punctuation")[0] == expected.split()


def test_the_interval_is_the_binomial_one_for_independent_lines():
    edits = [Edits(n % 5 == 0, 0, 0, 1) for n in range(1600)]
    assert total(edits, range(1600)).interval == pytest.approx((20 - 1.96, 20 + 1.96), abs=0.2)


def test_errors_that_cluster_by_page_widen_the_interval():
    edits = [Edits(n % 5 == 0, 0, 0, 1) for n in range(1600)]
    low, high = total(edits, [n % 25 for n in range(1600)]).interval
    assert high - low > 20
    assert total(edits, ["one page"] * 1600).interval is None
