"""Numbers as people type and read them."""

import math
import re
from numbers import Integral, Real

from gridlab.core.support.errors import GridlabError


def parse_number(text: str) -> float:
    """Read `0.999`, `−0.0221`, `1e-6`, `2/3` or `0,9`."""
    typed = text.strip().replace("−", "-").replace("–", "-")
    if re.search(r"(?<![\d.])[1-9]\d{0,2},\d{3}(?!\d)", typed):
        raise GridlabError(
            f"The comma in {text!r:.40} could mark thousands or decimals. "
            "Leave it out, or use a point."
        )
    numerator, slash, denominator = typed.replace(",", ".").partition("/")
    try:
        value = float(numerator) / (float(denominator) if slash else 1.0)
    except (ValueError, ZeroDivisionError):
        value = math.nan
    if not math.isfinite(value):
        raise GridlabError(f"{text!r:.40} is not a number. Write it like 0.9, -0.04 or 2/3.")
    return value


def parse_whole(text: str) -> int | float:
    """Like `parse_number`, but plain digits keep their value where a float would round it."""
    return int(text) if re.fullmatch(r"\s*\d{1,30}\s*", text) else parse_number(text)


def checked_number(name: str, value: object, low: float, high: float) -> float:
    """`value` as a float, if it is a number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= value <= high:  # type: ignore[operator]
        raise GridlabError(f"{name} must be a number from {low:g} to {high:g}, not {value!r:.40}.")
    return float(value)


def checked_integer(name: str, value: object, low: int, high: int) -> int:
    """`value` as an int, if it is a whole number from `low` to `high`."""
    if isinstance(value, Real) and not isinstance(value, bool) and low <= value <= high:  # type: ignore[operator]
        whole = int(value) if isinstance(value, Integral) else int(float(value))
        if whole == value:
            return whole
    raise GridlabError(
        f"{name} must be a whole number from {low:,} to {high:,}, not {value!r:.40}."
    )


def show_number(value: float, decimals: int = 3, signed: bool = False) -> str:
    """A utility for people: fixed decimals, a true minus sign, ±∞, and a dash for no value."""
    if math.isnan(value):
        return "–"
    if math.isinf(value):
        return "+∞" if value > 0 else "−∞"
    style = ".3g" if abs(value) >= 1e7 else f".{decimals}f"
    return format(value, f"{'+' if signed else ''}z{style}").replace("-", "−")


def show_bound(error: float) -> str:
    """Two figures, rounded up, since it is a bound."""
    if error <= 1e-15:
        return "1e-15"
    unit = 10.0 ** (math.floor(math.log10(error)) - 1)
    return f"{math.ceil(error / unit) * unit:.2g}"


def show_setting(value: float, signed: bool = False, digits: int = 9) -> str:
    """A reward or setting for people: at most so many `digits`, with no trailing zeros."""
    return format(float(f"{value:.{digits}g}"), f"{'+' if signed and value else ''}z.9g").replace(
        "-", "−"
    )


def counted(number: int, noun: str) -> str:
    """`1 step`, `2,000 steps`."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def round_step(least: float) -> float:
    """The first of …, 1, 2, 5, 10, 20, … that reaches `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(m * power for m in (1, 2, 5, 10) if m * power >= least * (1 - 1e-9))
