import numpy as np
import pytest

from hwr.document.forms import Column
from hwr.kinds.choosing import Readings, posteriors
from hwr.kinds.dates import date_of
from hwr.kinds.dittos import filled_in
from hwr.kinds.guessing import guessed_column
from hwr.kinds.values import misfit, number_of

BORN = Column("Born", "date", "1903", "1912-06")


@pytest.mark.parametrize(
    ("text", "iso"),
    [
        ("12 janvier 1905", "1905-01-12"),
        ("1^er Aout 1903", "1903-08-01"),
        ("3 7bre 1910", "1910-09-03"),
        ("24 Xbre 04", "1904-12-24"),
        ("March 3rd, 1904", "1904-03-03"),
        ("5. März 1911", "1911-03-05"),
        ("7 de julio de 1906", "1906-07-07"),
        ("2/11/08", "1908-11-02"),
        ("2. XI. 1908", "1908-11-02"),
        ("1908-11-02", "1908-11-02"),
        ("mai 1909", "1909-05"),
        ("29 févr.", "--02-29"),
        ("1907", "1907"),
        ("17", "---17"),
        ("29 février 1905", None),
        ("2/11/85", None),
        ("0 mai 1905", None),
        ("mort-né", None),
        ("", None),
    ],
)
def test_a_date_has_its_iso_form(text, iso):
    found = date_of(text, BORN)
    assert (found and found.iso) == iso


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("41.", 41),
        ("2.20", 2.2),
        ("2,155. 12", 2155.12),
        ("1 200", 1200),
        ("9 bis", 9),
        ("Il", None),
    ],
)
def test_a_number_has_its_value(text, number):
    assert number_of(text) == number


@pytest.mark.parametrize(
    ("text", "column", "reason"),
    [
        ("4 mai 1985", BORN, "is out of range"),
        ("4 juillet 1912", BORN, "is out of range"),
        ("4 juin 1912", BORN, ""),
        ('31 " 1912', BORN, ""),
        ("stillborn", BORN, "is not a date"),
        ("32", Column("", "number", "1", "31"), "is out of range"),
        ("id.", Column("", "number"), ""),
        ("—", Column("", "number"), ""),
        ("depot.", Column("", "list", entries=("Dépôt",)), ""),
        ("Bail", Column("", "list", entries=("Dépôt",)), "is not in the list"),
    ],
)
def test_what_fits_no_kind_has_a_reason(text, column, reason):
    assert misfit(text, column) == reason


@pytest.mark.parametrize(
    ("text", "above", "whole"),
    [
        ('"', "Baker John", "Baker John"),
        ("id. Anne", "Baker John", "Baker Anne"),
        ('12 "', "3 mai 1905", "12 mai 1905"),
        ('12 " 1906', "3 mai 1905", "12 mai 1906"),
        ('"', "", '"'),
        ("João do Rio", "Ana Maria Lima", "João do Rio"),
    ],
)
def test_a_ditto_mark_is_filled_in(text, above, whole):
    assert filled_in(text, above) == whole


@pytest.mark.parametrize(
    ("texts", "kind", "order"),
    [
        (["41", "42", "Il", "44", "45", "46"], "number", "counting"),
        (["2.20", "4.40", '"', "2.20", "11"], "number", ""),
        (["3 mars 1904", "12 jauvier 1985", "7 avril", "8 aout 1905"], "date", ""),
        (["Baker John", "Dean Mary", "Hill Anne", "Long Peter"], "name", ""),
        (["a farmer", "weaver", "doctor at 3 Mill Lane", "none"], "text", ""),
    ],
)
def test_a_kind_is_guessed_from_a_rough_reading(texts, kind, order):
    assert guessed_column(texts, "fr") == Column(kind=kind, order=order)


def best(evidence, column):
    cells = [Readings(own, -40) for own in evidence]
    return [
        [*own, None][np.argmax(p)]
        for own, p in zip(evidence, posteriors(cells, column), strict=True)
    ]


def test_counting_mends_a_number_but_does_not_force_one():
    evidence = [{"41": 0}, {"47": 0, "42": -3}, {"43": 0}, {"90": 0, "44": -25}, {"45": 0}]
    assert best(evidence, Column("", "number", order="counting")) == ["41", "42", "43", "90", "45"]
    assert best(evidence, Column("", "number"))[1] == "47"


def test_the_alphabet_chooses_an_initial():
    evidence = [{"Baker": 0}, {"Rell": 0, "Bell": -2}, {"Bird": 0}]
    assert best(evidence, Column("", "name", order="rising"))[1] == "Bell"
    assert best(evidence, Column("", "name"))[1] == "Rell"


def test_a_value_that_recurs_is_likelier():
    evidence = [{"2.20": 0}] * 5 + [{"2.28": 0, "2.20": -2}]
    assert best(evidence, Column("", "number"))[-1] == "2.20"


def test_a_year_is_likelier_near_the_others_but_is_not_forced():
    usual = [{f"{day} mai {1903 + day % 9}": 0} for day in range(1, 20)]
    odd = [{"3 juin 1985": 0, "3 juin 1905": -3}, {"4 juin 1870": 0, "4 juin 1910": -12}, {}]
    assert best(usual + odd, Column("", "date"))[-3:] == ["3 juin 1905", "4 juin 1870", None]
