"""The settings that the textbook planners share."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gridlab.core.support.arrays import Floats
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.settings import Choice, Number, PolicySetting
from gridlab.core.world.cell import CLIFF, TERMINAL, show_cell
from gridlab.core.world.legacy_backup import state_values
from gridlab.core.world.legacy_mdp import Mdp
from gridlab.core.world.world import World

MAX_INITIAL = 1e30


@dataclass(frozen=True, kw_only=True)
class NumberOrGrid(Number):
    """One number for all cells or, from Python, rows with a number for each."""

    def check(self, value: Any) -> Any:
        if not isinstance(value, list | tuple | np.ndarray):
            return super().check(value)
        try:
            grid = np.array(value, np.float64)
        except (TypeError, ValueError):
            grid = np.empty(0)
        if grid.ndim != 2:
            raise GridlabError(f"{self.name} must be a number, or rows of numbers, top row first.")
        return grid


TOLERANCE = Number(
    "tolerance",
    "Tolerance",
    "Stop once no utility can be wrong by more than this × max(1, |U|).",
    1e-6,
    advanced=True,
    low=1e-12,
    high=1,
    logarithmic=True,
)
UPDATE = Choice(
    "update",
    "Sweeps",
    "A synchronous sweep reads only the utilities of the sweep before. One in place goes in "
    "reading order, and uses each new utility at once.",
    "synchronous",
    options={"synchronous": "Synchronous", "in-place": "In place"},
)
SWEEPS = Number(
    "sweeps",
    "Stop after",
    "Stop after this many steps (sweeps, evaluations or improvements) and keep their numbers.",
    None,
    advanced=True,
    low=0,
    high=1e9,
    whole=True,
    slider=(0, 50),
    unset="converged",
)
INITIAL = NumberOrGrid(
    "initial",
    "Initial values",
    "The utility of every cell before the first sweep.",
    0.0,
    advanced=True,
    low=-MAX_INITIAL,
    high=MAX_INITIAL,
    slider=(-2, 2),
)
FIRST_POLICY = PolicySetting("policy", "First policy", "The policy to begin from.", "random")


def initial_values(world: World, mdp: Mdp, initial: float | Floats) -> Floats:
    """The utility of every state before the first sweep."""
    if isinstance(initial, np.ndarray) and initial.shape != world.shape:
        raise GridlabError(
            f"The initial values are for a {initial.shape[1]}×{initial.shape[0]} world, "
            f"but this one is {world.size_text}."
        )
    # A terminal that ends the episode on entry has no utility to estimate.
    estimated = world.kinds < (CLIFF if mdp.has_exit else TERMINAL)
    grid = np.where(estimated, initial, 0.0)
    for s in np.flatnonzero(~(np.abs(grid) <= MAX_INITIAL))[:1]:
        raise GridlabError(
            f"The initial value of {show_cell(world.xy(s))} is {grid.flat[s]:g}. "
            f"Give it a number from {-MAX_INITIAL:g} to {MAX_INITIAL:g}."
        )
    return state_values(mdp, grid)
