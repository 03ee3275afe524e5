"""What a view needs from a run at one moment."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gridlab.core.support.arrays import Bytes, Floats, Ints, Mask
from gridlab.core.world.cell import MAX_SIDE
from gridlab.core.world.world import World


class View(NamedTuple):
    """Array rows and columns to sample: `[top:bottom:stride, left:right:stride]`."""

    top: int = 0
    left: int = 0
    bottom: int = MAX_SIDE
    right: int = MAX_SIDE
    stride: int = 1
    detail: bool = True
    """Whether cells are large enough to show arrows and Q-values."""

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom, self.stride), slice(self.left, self.right, self.stride)

    def cells(self, world: World) -> Ints:
        """The flat index of each sampled cell, as (rows, columns)."""
        rows, columns = self.slices
        return np.arange(world.height)[rows, None] * world.width + np.arange(world.width)[columns]


WHOLE = View()


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Arrays over the cells of `view`, which the run never touches again."""

    world: World
    view: View
    utilities: Floats
    """nan on walls and cliffs."""
    arrows: Bytes | None = None
    """Bit `a` is set for each of the tied best actions."""
    q: Floats | None = None
    """(rows, columns, 4), nan where the robot does not act."""
    visits: Ints | None = None
    """How often a learner has been in each cell."""
    changed: Mask | None = None
    """The arrows that policy iteration's last improvement changed."""
