from itertools import pairwise

import pytest

from hwr import Index
from hwr.document.page import Page
from hwr.indexing import database
from hwr.indexing.records import LETTER, Spot, SpottedLine
from hwr.indexing.standing import broken_words
from hwr.indexing.terms import fold


def spotted_line(number, text):
    """In "a horse|house:0.2 ran-", the second word has a rival, and the line ends in a hyphen."""
    spots, start, best = [], 0, []
    for place in text.rstrip("-").split():
        first, *rivals = place.split("|")
        readings = {word: float(p) for word, p in (rival.split(":") for rival in rivals)}
        terms = {}
        for word, probability in {first: 1 - sum(readings.values()), **readings}.items():
            terms.setdefault(fold(word), {})[word] = probability
        stop = start + LETTER * len(first)
        box = start, 10 * number, stop, 10 * number + 9
        spots += [Spot(term, start, stop, forms, box) for term, forms in terms.items()]
        start, best = stop, [*best, first]
    return SpottedLine(f"line{number}", " ".join(best), start, float(text.endswith("-")), spots)


@pytest.fixture
def index_of(tmp_path):
    """Index pages, each a list of lines whose readings are stated and not recognised."""

    def build(*pages):
        with database.opened(tmp_path / "index", create=True) as connection:
            for number, texts in enumerate(pages):
                lines = [spotted_line(*numbered) for numbered in enumerate(texts)]
                for above, below in pairwise(lines):
                    above.spots.extend(list(broken_words(above, below)))
                page = Page(f"page{number}", image=tmp_path / f"{number}.png")
                database.store_page(connection, tmp_path, page.image.name, page, "", lines)
        return Index(tmp_path / "index")

    return build
