"""What the solver is asked, what it answers, and how its work is paused."""

from collections.abc import Callable, Generator
from typing import Literal, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np

from gridlab.core.support.arrays import Bytes, Floats, Ints
from gridlab.core.world.world import World

T = TypeVar("T")

Work: TypeAlias = Generator[str, None, T]
"""Yields what it is doing after each slice, and returns its result."""
OnSlice: TypeAlias = Callable[[str], None]
"""Told what is being done, between slices. It can raise to cancel."""

EPSILON = 2.0**-52
TIE = 16 * EPSILON
"""Values of Q that differ by this share may differ only by rounding."""


class Task(NamedTuple):
    world: World
    policy: Bytes | None
    """The flat arrows to evaluate, or None for the best policy."""
    tolerance: float = 0.0

    @property
    def arrows(self) -> Bytes:
        """`policy` for kernels: empty in place of None."""
        return np.empty(0, np.uint8) if self.policy is None else self.policy


class Tables(NamedTuple):
    """The arrays of a solution, flat."""

    utilities: Floats
    q: Floats
    arrows: Bytes
    policy: Ints

    def read(self, cells: Ints | None = None) -> "Tables":
        if cells is None:
            return Tables(
                self.utilities.copy(), self.q.copy(), self.arrows.copy(), self.policy.copy()
            )
        return Tables(self.utilities[cells], self.q[cells], self.arrows[cells], self.policy[cells])


class Readable(Protocol):
    def read(self, cells: Ints | None = None) -> Tables:
        """New arrays for these flat cells, or for all."""


Trouble: TypeAlias = Literal["imprecise", "cancels", "gains", "loses"]


class Answer(NamedTuple):
    tables: Readable
    error: float
    """A bound on |error| / max(1, |U|) over the finite cells."""
    troubles: dict[Trouble, int]
    """Each reason why some utilities are not finite numbers, with a cell at its root."""


def complete(work: Work[T], on_slice: OnSlice | None = None) -> T:
    while True:
        try:
            activity = next(work)
        except StopIteration as done:
            result: T = done.value
            return result
        if on_slice:
            on_slice(activity)
