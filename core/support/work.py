"""Long work that can be paused between slices of a few milliseconds."""

from collections.abc import Callable, Generator
from typing import TypeAlias, TypeVar

T = TypeVar("T")

Work: TypeAlias = Generator[str, None, T]
"""Yields what it is doing after each slice, and returns its result."""
OnSlice: TypeAlias = Callable[[str], None]
"""Told what is being done, between slices. It can raise to cancel."""


def complete(work: Work[T], on_slice: OnSlice | None = None) -> T:
    while True:
        try:
            activity = next(work)
        except StopIteration as done:
            result: T = done.value
            return result
        if on_slice:
            on_slice(activity)
