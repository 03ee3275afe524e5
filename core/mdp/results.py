"""What solving, evaluating and learning return."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from gridlab.core.mdp.snapshot import WHOLE, Snapshot
from gridlab.core.support.arrays import Bytes, Floats, Ints
from gridlab.core.support.settings import Settings
from gridlab.core.world.cell import XY
from gridlab.core.world.world import World


@dataclass(frozen=True)
class Verdict:
    """How a planner's run ended, in plain words."""

    status: Literal["converged", "unbounded", "stopped", "imprecise"]
    """`unbounded`: some cells are ±∞, and the rest have converged. `stopped`: cut short on
    request. `imprecise`: floating point cannot deliver the tolerance."""
    text: str
    error: float | None = None
    """A bound on |error| / max(1, |U|) over the finite cells, where one is known."""
    cell: XY | None = None
    """The cell that the text names."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    world: World
    method: str
    settings: Settings
    """Every setting of the method, defaults included."""
    utilities: Floats
    """(height, width): nan on walls and cliffs, ±inf where unbounded."""
    policy: Ints
    """(height, width): one action a cell; -1 on walls, cliffs and terminals."""
    arrows: Bytes
    """(height, width): bit `a` is set for each action that ties with the policy's."""
    q: Floats | None
    """(height, width, 4): nan where `policy` is -1. None if the method has no Q."""

    def utility(self, at: XY) -> float:
        return float(self.utilities.flat[self.world.index(at)])

    @property
    def start_utility(self) -> float:
        """The mean utility of the cells where an episode begins; nan if there is none."""
        at_starts = self.utilities.ravel()[self.world.starts]
        with np.errstate(invalid="ignore"):
            return float(at_starts.mean()) if at_starts.size else np.nan

    def snapshot(self) -> Snapshot:
        return Snapshot(self.world, WHOLE, self.utilities, self.arrows, self.q)

    def __repr__(self) -> str:
        from gridlab.core.formats.text import result_text  # the exports import this module

        return result_text(self)

    def _repr_svg_(self) -> str:
        """The picture that a notebook shows."""
        from gridlab.core.formats.picture import result_svg

        return result_svg(self)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Solution(Result):
    """The result of a planner, or of evaluating a policy."""

    q: Floats
    verdict: Verdict
    sweeps: int = 0


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Learned(Result):
    """The result of a learner. The per-episode arrays cover finished and cut episodes."""

    returns: Floats
    """Discounted."""
    undiscounted_returns: Floats
    lengths: Ints
    visits: Ints
    """(height, width)"""
    steps: int
    given_steps: int = 0
    """How many of `steps` came from given episodes."""
    notice: str = ""
    """What the user should know, such as that no terminal can be reached."""

    def snapshot(self) -> Snapshot:
        return Snapshot(self.world, WHOLE, self.utilities, self.arrows, self.q, self.visits)
