import numpy as np

from hwr.segmenting.classic.tracing import Trace
from hwr.segmenting.learned.fold import parted_at_fold


def trace(left, right, y):
    return Trace(np.arange(left, right), np.full(right - left, float(y)))


def spans(other, shape=(400, 600)):
    """What becomes of one more line on two pages of twelve lines, whose fold is at 300."""
    rows = [y for y in range(100, 340, 20) if y != other.y[0]]
    lines = [trace(*side, y) for y in rows for side in ((20, 290), (310, 580))]
    ink = np.ones(shape, np.float32)
    ink[:, 292:308] = 0
    return [(t.x[0], t.x[-1]) for t in parted_at_fold([*lines, other], ink)[len(lines) :]]


def test_lines_that_met_across_the_fold_are_parted_where_there_is_no_ink():
    (left, cut), (_, right) = spans(trace(20, 580, 200))
    assert (left, right) == (20, 579) and 290 < cut < 308


def test_headings_and_the_columns_of_an_upright_page_stay_whole():
    assert spans(trace(150, 450, 80)) == [(150, 449)]
    assert spans(trace(20, 580, 20)) == [(20, 579)]
    assert spans(trace(20, 580, 200), (900, 600)) == [(20, 579)]
