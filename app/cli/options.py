"""A command takes its options as `**options`, and hands that to whatever reads some of them."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import click

from gridlab.core.api import MAX_STEPS
from gridlab.core.support.files import located
from gridlab.core.support.numbers import checked_integer, parse_number, parse_whole
from gridlab.core.support.settings import option_name

F = TypeVar("F", bound=Callable[..., Any])
Options = Mapping[str, Any]


def together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    """Several options as one decorator, listed in the help in this order."""

    def decorate(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def count(name: str, text: str | None, low: int = 0) -> int | None:
    """An option that is a whole number, such as `500` or `1e6`."""
    if text is None:
        return None
    with located(option_name(name)):
        return checked_integer("It", parse_whole(text), low, MAX_STEPS)


def _seconds(_context: object, _option: object, text: str | None) -> float | None:
    with located("--time-limit"):
        return None if text is None else parse_number(text)


time_limit_option = click.option(
    "--time-limit",
    metavar="SECONDS",
    callback=_seconds,
    help="What each run of an agent may take. [default: any time, but 20 s at most for one call]",
)
