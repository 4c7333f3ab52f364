import numpy as np

from hwr.server.comparing import compare
from hwr.server.finetuning_plan import Plan, PlannedPage, hold_out


def pages(*lines):
    return [PlannedPage(id=f"{n:02}", layout="", lines=count) for n, count in enumerate(lines)]


def compared(before, after):
    names = dict.fromkeys(["name", "language", "current", "rival", "rival_file", "base_file"], "")
    plan = Plan(pages=[], mended=[], self_train=False, **names)
    return compare(*(np.array([(n, 40) for n in wrong]) for wrong in (before, after)), plan, 100)


def test_whole_pages_are_held_out_and_none_that_was_learned():
    assert hold_out(pages(*[20] * 14), learned={"00"}) == {"01", "02"}
    assert hold_out(pages(30, 6), learned=()) == {"01"}
    assert hold_out(pages(30), learned=()) == set()


def test_only_a_model_that_is_clearly_worse_is_called_so():
    before = [4, 6, 2, 8, 5] * 3
    assert not compared(before, [5, 4, 3, 9, 5] * 3).is_worse
    assert compared(before, [7, 8, 5, 9, 8] * 3).is_worse


def test_the_range_allows_for_the_next_page_and_for_few_lines():
    few, many = compared([8] * 6, [0, 9, 2] * 2), compared([8] * 300, [0, 9, 2] * 100)
    assert few.low < many.low < many.after < 2 * many.after < many.high < few.high
    assert compared([8] * 5, [0] * 5).high > 0
