import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridlab import GridlabError
from gridlab.core.support.numbers import (
    checked_integer,
    checked_number,
    counted,
    parse_number,
    parse_whole,
    show_number,
    show_setting,
)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (" 0.999 ", 0.999),
        ("−0.0221", -0.0221),
        ("–1", -1),
        ("+.5", 0.5),
        ("1e-6", 1e-6),
        ("2/3", 2 / 3),
        ("-1 / 4", -0.25),
        ("0,9", 0.9),
        ("0,999", 0.999),
    ],
)
def test_numbers_read_as_people_type_them(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize("text", ["", "nan", "inf", "1e999", "1/0", "1/2/3", "1.2.3", "5%"])
def test_what_is_no_finite_number_gets_a_message(text):
    with pytest.raises(GridlabError, match="not a number"):
        parse_number(text)


@pytest.mark.parametrize("text", ["1,000", "-12,500", "1,000,000"])
def test_a_comma_that_could_mark_thousands_is_not_guessed_at(text):
    with pytest.raises(GridlabError, match="thousands"):
        parse_number(text)


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_every_float_reads_back(value):
    assert parse_number(repr(value)) == value


def test_a_long_whole_number_keeps_its_digits():
    assert parse_whole("9007199254740993") == 2**53 + 1
    assert parse_whole("1e6") == 10**6
    assert checked_integer("seed", np.int64(2**53 + 1), 0, 2**63) == 2**53 + 1


@pytest.mark.parametrize("value", [True, "1", None, math.nan, math.inf, -1, 11])
@pytest.mark.parametrize("check", [checked_number, checked_integer])
def test_a_value_out_of_range_or_of_another_kind_is_refused(check, value):
    with pytest.raises(GridlabError, match=r"size must be .* from 0 to 10"):
        check("size", value, 0, 10)


def test_a_fraction_is_not_rounded_to_a_whole_number():
    with pytest.raises(GridlabError):
        checked_integer("size", 1.5, 0, 10)


def test_numbers_are_shown_for_people():
    values = [0.70530, -0.0001, -2, math.inf, -math.inf, math.nan, -4.5e18]
    shown = ["0.705", "0.000", "−2.000", "+∞", "−∞", "–", "−4.5e+18"]
    assert [show_number(value) for value in values] == shown
    assert [show_setting(value, signed=True) for value in (1.0, 0.0, -0.04)] == ["+1", "0", "−0.04"]
    assert [counted(n, "step") for n in (0, 1, 2000)] == ["0 steps", "1 step", "2,000 steps"]
