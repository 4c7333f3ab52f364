import sys
from functools import partial

import pytest

from hwr.collection.running import Failure, map_pages
from hwr.document.page import Page
from hwr.support.errors import InputError


def shout(suffix, page):
    if page.id == "bad":
        raise InputError("bad: is torn")
    return page.id.upper() + suffix * (1 // len(page.id))


@pytest.mark.parametrize("jobs", [1, 3])
def test_a_page_that_raises_is_reported_in_its_place(jobs):
    pages = [Page(name) for name in ("a", "bad", "", "b")]
    first, torn, faulty, last = map_pages(partial(shout, "!"), pages, jobs=jobs)
    assert (first, torn, last) == ("A!", Failure("bad: is torn"), "B!")
    assert "ZeroDivisionError" in faulty.problem


def test_a_missing_extra_gives_the_command_that_installs_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError) as error:
        list(map_pages(partial(shout, "!"), [], scheduler="tcp://127.0.0.1:1"))
    assert str(error.value).endswith(f"{sys.executable} -m pip install distributed")


def test_few_pages_are_under_way_at_a_time():
    pages = iter([Page("a")] * 1000)
    results = map_pages(partial(shout, "!"), pages, jobs=2)
    assert next(results) == "A!"
    results.close()
    assert len(list(pages)) > 980
