import random
import sqlite3

import pytest

from hwr import InputError


def found(index, query, **options):
    return [(hit.text, round(hit.probability, 3)) for hit in index.search(query, **options)]


def test_rivals_of_the_best_reading_are_found_and_ranked(index_of, tmp_path):
    index = index_of(["a cat|car:0.2 ran"], ["my", "old car|cat:0.1"])
    assert found(index, "car") == [("car", 0.9), ("car", 0.2)]
    assert found(index, "car", limit=1) == found(index, "car", min_probability=0.5)
    hit = index.search("car")[0]
    [part] = hit.parts
    assert (hit.page, part.line, part.image) == ("page1", "line1", tmp_path / "1.png")
    assert (part.box, part.transcript) == ((12, 10, 24, 19), "old car")


def test_stars_tildes_and_alternatives(index_of):
    index = index_of(["most of Monterey"], ["Monteray or Carmel"], ["Carmel lies south"])
    assert sorted(found(index, "Mont*")) == [("Monteray", 1.0), ("Monterey", 1.0)]
    assert [text for text, _ in found(index, "Monterey~", min_probability=0.1)] == [
        "Monterey",
        "Monteray",
    ]
    assert sorted(found(index, "most OR lies south")) == [("lies south", 1.0), ("most", 1.0)]
    assert found(index, "or Carmel") == [("or Carmel", 1.0)]
    with pytest.raises(InputError, match="only at the end"):
        index.search("*rey")


def test_and_needs_one_page_and_within_keeps_to_files(index_of, tmp_path):
    index = index_of(["the mill", "at Rye"], ["the mill"], ["Rye"])
    hits = index.search("mill AND Rye")
    assert sorted((hit.page, hit.text) for hit in hits) == [("page0", "Rye"), ("page0", "mill")]
    assert [hit.page for hit in index.search("mill", within=tmp_path / "1.png")] == ["page1"]
    assert len(index.search("mill", within=tmp_path)) == 2
    with pytest.raises(InputError, match="none of the indexed pages"):
        index.search("mill", within=tmp_path / "elsewhere")


@pytest.mark.parametrize("word", ["⁊c", "d\uf1acne", "q\u0304d", "ꝑson"])
def test_an_editor_s_letters_belong_to_their_words(index_of, word):
    assert found(index_of([f"one {word} two"]), word) == [(word, 1.0)]


def test_case_and_accents_count_only_when_asked(index_of):
    index = index_of(["Été|été:0.3|ete:0.1"])
    assert found(index, "ETE") == [("Été", 1.0)]
    assert found(index, "e\u0301te\u0301", match_accents=True) == [("Été", 0.9)]
    assert found(index, "ete", match_case=True) == [("été", 0.4)]
    assert found(index, "été", match_case=True, match_accents=True) == [("été", 0.3)]
    assert found(index, "ETE", match_case=True) == []


def test_a_prefix_gives_one_hit_a_place(index_of):
    index = index_of(["the cart|card:0.3|dart:0.1 and a scar"])
    assert found(index, "car", prefix=True) == [("cart", 0.6)]
    assert found(index, "and a sc", prefix=True) == [("and a scar", 1.0)]
    assert found(index, "car") == found(index, "an a", prefix=True) == []


def test_a_word_that_no_lattice_holds_is_found_by_its_spelling(index_of):
    index = index_of(["to Tombuktu on 1931"])
    [hit] = index.search("Timbuktu")
    assert hit.text == "Tombuktu" and hit.probability < 0.1
    assert found(index, "Tombukt") == found(index, "Tombuktus") == [("Tombuktu", 0.01)]
    assert [hit.text for hit in index.search("Timbuktoo", min_probability=0)] == ["Tombuktu"]
    assert found(index, "1932") == []


def test_a_phrase_needs_its_words_side_by_side_and_in_order(index_of):
    index = index_of(["the old|odd:0.4 man", "saw a man"], ["the end"])
    assert found(index, "the odd man") == [("the odd man", 0.4)]
    assert found(index, "man old") == found(index, "saw man") == found(index, "man the") == []
    [hit] = index.search("old man saw a")
    assert [part.box for part in hit.parts] == [(12, 0, 36, 9), (0, 10, 16, 19)]


def test_words_broken_across_lines_are_joined(index_of):
    index = index_of(["in the har-", "bour at mid", "night"])
    [hit] = index.search("the harbour at")
    assert hit.probability == 1 and [part.line for part in hit.parts] == ["line0", "line1"]
    assert found(index, "midnight") == [("midnight", 0.1)]


def test_a_limit_gives_the_head_of_the_whole_list(index_of):
    rng = random.Random(0)
    words = ["house", "horse", "mouse", "hose"]
    shares = rng.sample(range(1, 500), 200)
    places = ["{}|{}:{}".format(*rng.sample(words, 2), share / 1000) for share in shares]
    index = index_of([" ".join(places)])
    for query in ("house", "hoose", "house mouse", "mouse horse hose"):
        assert found(index, query, limit=5) == found(index, query, limit=None)[:5] != []


@pytest.mark.parametrize("query", ["", "%", "c_t", '"', "'; DROP TABLE spots; --", "\0\udc80"])
def test_any_query_is_text(index_of, query):
    index = index_of(["cat OR dog"])
    assert found(index, query) == []
    assert found(index, '"cat" or (dog)') == [("cat OR dog", 1.0)]


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 99", "Upgrade hwr"),
        ("PRAGMA application_id = 0", "is not an hwr index"),
        ("DROP TABLE terms", "cannot be used as an index"),
        ("UPDATE spots SET boxes = x'00'", "is a damaged index"),
    ],
)
def test_other_files_are_refused(index_of, statement, message):
    index = index_of(["cat"])
    connection = sqlite3.connect(index.path)
    connection.executescript(statement)
    connection.close()
    with pytest.raises(InputError, match=message):
        index.search("cat")
