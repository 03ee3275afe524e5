"""What a comparison is to run: which methods, for which seeds, and for how long."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from gridlab.core.api import MAX_EPISODES, MAX_STEPS
from gridlab.core.experiment.variants import MethodChoice, Variant, variants_of
from gridlab.core.learners.machinery.episodes.rollout import playable_mdp
from gridlab.core.learners.machinery.options import SEED
from gridlab.core.mdp.problem import Problem, checked_problem
from gridlab.core.series.chart import LONG_RUN
from gridlab.core.support.arrays import Ints
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.numbers import checked_integer
from gridlab.core.support.settings import Settings

METHODS, SEEDS, EPISODES = ("q-learning", "sarsa"), 30, 500
"""The defaults."""
MAX_SEEDS, MAX_RUNS = 10_000, 1_000_000
CHECKPOINTS = 50


@dataclass(frozen=True, eq=False)
class Design:
    worlds: tuple[Problem, ...]
    """One; or several, with variants in each; or two, of which the first changes to the second."""
    variants: tuple[Variant, ...]
    seeds: range
    length: int
    unit: Literal["episode", "step"] = "episode"
    change_at: int | None = None
    """The last step that is taken in the first world."""

    @property
    def world(self) -> Problem:
        return self.worlds[0]

    def last_world(self, variant: Variant) -> int:
        """Which of the `worlds` its runs end in."""
        return 1 if self.change_at else variant.world

    @property
    def runs(self) -> int:
        return len(self.variants) * len(self.seeds)

    @property
    def last_tenth(self) -> int:
        """What comes after so many episodes or steps counts as final."""
        return self.length * 9 // 10

    @property
    def is_long(self) -> bool:
        """Whether it is measured for a log axis."""
        return self.unit == "episode" and self.length > LONG_RUN

    @cached_property
    def checkpoints(self) -> Ints:
        """The episodes or steps after which each run is measured."""
        if self.is_long:
            spots = np.geomspace(1, self.length, CHECKPOINTS)
        else:
            spots = np.linspace(0, self.length, CHECKPOINTS + 1)
        marks = [self.last_tenth, self.length]
        marks += [self.change_at] if self.change_at and self.unit == "step" else []
        # The 1e-6 keeps a whole number that was rounded down from losing 1.
        whole = np.append((spots[:-1] + 1e-6).astype(np.int64), marks)
        return np.unique(whole[whole > 0])


def design(
    world: Problem | Sequence[Problem],
    chosen_methods: MethodChoice | Iterable[MethodChoice],
    seeds: int = SEEDS,
    episodes: int | None = None,
    settings: Settings | None = None,
    steps: int | None = None,
    change: tuple[int, Problem] | None = None,
) -> Design:
    """Check everything. Among the `settings`, `seed` is the first of the seeds."""
    worlds = tuple(world) if isinstance(world, list | tuple) and world else (world,)
    for each in worlds:
        playable_mdp(checked_problem(each))
    shared = dict(settings or {})
    count = checked_integer("seeds", seeds, 1, MAX_SEEDS)
    first = checked_integer("seed", SEED.check(shared.pop("seed", 0)), 0, 2**63 - count)
    if steps is None:
        episodes = EPISODES if episodes is None else episodes
        length = checked_integer("episodes", episodes, 1, MAX_EPISODES)
    elif episodes is None:
        length = checked_integer("steps", steps, 1, MAX_STEPS)
    else:
        raise GridlabError("A comparison lasts for some episodes or for some steps. Give one.")
    variants, unit = variants_of(worlds, chosen_methods, shared), "step" if steps else "episode"
    plan = Design(worlds, variants, range(first, first + count), length, unit)  # type: ignore[arg-type]
    if plan.runs > MAX_RUNS:
        raise GridlabError(f"That is {plan.runs:,} runs, and {MAX_RUNS:,} is the most. Use fewer.")
    return plan if change is None else _with_change(plan, change)


def _with_change(plan: Design, change: Any) -> Design:
    if not isinstance(change, tuple | list) or len(change) != 2:
        raise GridlabError(f"change is a step and a world, like (1000, other), not {change!r:.40}.")
    if len(plan.worlds) > 1:
        raise GridlabError("Compare on several worlds, or on one that changes, but not both.")
    last = plan.length if plan.unit == "step" else MAX_STEPS
    step = checked_integer("The step of the change", change[0], 1, last - 1)
    world, later = plan.world, checked_problem(change[1])
    playable_mdp(later)
    if type(later) is not type(world) or later.layout.actions != world.layout.actions:
        raise GridlabError(
            f"{world.name!r:.40} cannot change into {later.name!r:.40}, since nothing learned "
            "would apply there. Both must be grids, or both tables, and have the same actions."
        )
    return replace(plan, worlds=(world, later), change_at=step)
