"""What a view needs from a run at one moment."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Generic, NamedTuple

import numpy as np

from gridlab.core.mdp.policy import Arrows
from gridlab.core.mdp.problem import P_co, Problem
from gridlab.core.support.arrays import Floats, Ints, Mask

_BEYOND_ANY_EDGE = 1 << 20


class View(NamedTuple):
    """Array rows and columns to sample: `[top:bottom:stride, left:right:stride]`."""

    top: int = 0
    left: int = 0
    bottom: int = _BEYOND_ANY_EDGE
    right: int = _BEYOND_ANY_EDGE
    stride: int = 1
    detail: bool = True
    """Whether cells are large enough to show arrows and Q-values."""
    situation: int = 0
    """Which of a world's boards: what has been taken, and where the ghosts are."""

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom, self.stride), slice(self.left, self.right, self.stride)

    def cells(self, world: Problem) -> Ints:
        """The flat index of each sampled cell, as (rows, columns)."""
        (rows, columns), (height, width) = self.slices, world.layout.shape
        return np.arange(height)[rows, None] * width + np.arange(width)[columns]

    def states(self, world: Problem) -> Ints:
        """The state of each sampled cell."""
        return self.cells(world) + self.situation * world.layout.size


WHOLE = View()


@dataclass(frozen=True, eq=False)
class Snapshot(Generic[P_co]):
    """Arrays over the cells of `view`, which the run never touches again."""

    world: P_co
    view: View
    utilities: Floats
    """nan on walls and cliffs."""
    arrows: Arrows | None = None
    """Bit `a` is set for each of the tied best actions."""
    q: Floats | None = None
    """(rows, columns, actions), nan where the robot does not act."""
    visits: Ints | None = None
    """How often a learner has been in each cell."""
    changed: Mask | None = None
    """The arrows that policy iteration's last improvement changed."""
    chances: Floats | None = None
    """(rows, columns, actions), if the policy is a distribution."""
    priorities: Floats | None = None
    """Each cell's priority in a learner's queue; 0 if it is not waiting."""
    weights: dict[str, float] | None = None
    """A learner's weights, by the names of their features."""
