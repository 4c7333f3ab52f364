import pytest

from hwr import InputError
from hwr.document.dates import checked_dating, dating_of


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("1851-05-03", "3 May 1851"),
        ("1851-5-3 00:00:00", "3 May 1851"),
        ("May 3rd, 1851", "3 May 1851"),
        ("3 mai 1851", "3 May 1851"),
        ("3. März 1851", "3 March 1851"),
        ("3.5.1851", "3 May 1851"),
        ("5/23/1851", "23 May 1851"),
        ("23/5/1851", "23 May 1851"),
        ("Sept. 1851", "September 1851"),
        ("1851-05", "May 1851"),
        ("c. 1851", "1851 (uncertain)"),
        ("[1851?]", "1851 (uncertain)"),
        ("1851/1853-06", "1851 to June 1853"),
        ("1851-1853", "1851 to 1853"),
        ("1851-53", "1851 to 1853"),
        ("between 1851 and 1853", "1851 to 1853"),
        ("3-5 May 1851", "3 May 1851 to 5 May 1851"),
        ("May to June 1851", "May 1851 to June 1851"),
        ("1850s", "1850 to 1859"),
        ("18th century", "1700 to 1799"),
        ("18XX", "1800 to 1899"),
        ("before 1851", "not after 1851"),
        ("../1851-05", "not after May 1851"),
        ("after May 1851", "not before May 1851"),
        ("1851/..", "not before 1851"),
        ("Easter 1851", "1851"),
        ("1851-02-30", "1851"),
        ("3/5/1851", "1851"),
        ("undated", "None"),
    ],
)
def test_a_date_is_understood_as_far_as_it_is_certain(written, meant):
    assert str(dating_of(written)) == meant


def test_a_date_with_two_meanings_is_refused_where_it_is_entered():
    with pytest.raises(InputError, match="two meanings"):
        checked_dating("03/05/1851")


def test_a_vague_date_overlaps_all_that_it_may_be():
    year = dating_of("1851")
    assert all(year.overlaps(dating_of(d)) for d in ("1851-12-31", "1850s", "before 1851"))
    assert not any(year.overlaps(dating_of(d)) for d in ("1850-12-31", "after 1852"))
