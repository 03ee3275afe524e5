"""A command takes its options as `**options`, and hands that to whatever reads some of them."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import click

from gridlab.core.api import MAX_STEPS
from gridlab.core.support.files import located
from gridlab.core.support.numbers import checked_integer, parse_number, parse_whole

F = TypeVar("F", bound=Callable[..., Any])
Options = Mapping[str, Any]


def together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    """Several options as one decorator, listed in the help in this order."""

    def decorate(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def parsed_option(*names: str, read: Callable[[Any], object], **more: Any) -> Callable[[F], F]:
    """One whose text goes through `read`, if it is given. A fault is told under its name."""

    def callback(_context: object, _option: object, text: object) -> object:
        with located(names[0]):
            return None if text is None else read(text)

    return click.option(*names, callback=callback, **more)


def count_option(name: str, low: int, help: str, metavar: str = "N") -> Callable[[F], F]:
    """A whole number, such as `500` or `1e6`."""

    def read(text: str) -> int:
        return checked_integer("It", parse_whole(text), low, MAX_STEPS)

    return parsed_option(name, read=read, metavar=metavar, help=help)


time_limit_option = parsed_option(
    "--time-limit",
    read=parse_number,
    metavar="SECONDS",
    help="What each run of an agent may take. [default: any time, but 20 s at most for one call]",
)
