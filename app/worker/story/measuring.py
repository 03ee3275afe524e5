"""How well a run is doing at one moment, against the exact answer."""

import math
from dataclasses import dataclass

import numpy as np

from gridlab.app.worker.reference import References
from gridlab.core.analysis.occupancy import Route, route
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.mdp.policy import Policy
from gridlab.core.planners.machinery.run import PlannerRun
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.work import Work
from gridlab.core.world.cell import TERMINAL
from gridlab.core.world.world import World

LONGEST_DETOUR = 5
"""A way this many times as long as the best arrives only by chance."""
WANDERING = 0.1
"""A policy that scores less than this has no route to speak of, wherever it ends."""
HUGE = 1e100
"""Stands for an infinite estimate, in sums that must not overflow."""


def percent(score: float) -> str:
    """Rounded down, so that only the best policy shows 100%."""
    return f"{math.floor(100 * score + 1e-6)}%"


def steps_of(run: LearnerRun | PlannerRun) -> int:
    return run.steps if isinstance(run, LearnerRun) else run.sweeps


def same_arrows(policy: Policy, other: Policy) -> bool:
    """Whether what was worked out for one holds for the other. Chances hardly ever repeat."""
    return policy.chances is None and np.array_equal(policy.arrows, other.arrows)


@dataclass(frozen=True, eq=False)
class Measurement:
    step: int
    moment: float
    follows_policy: bool
    score: float
    """From 0 to 1: of the policy or, if that is fixed, `accuracy`."""
    accuracy: float
    """From 0 to 1: how near the utilities are to the exact ones."""
    route: Route | None
    """None while the policy only wanders."""
    length: float | None
    """The expected moves of the route, if it leads to the goal."""
    seen: float | None = None
    """The share of the cells that a learner has visited, while its policy only wanders."""


class Measurer:
    def __init__(self, references: References) -> None:
        self._references = references
        self._last: tuple[Policy, float, Route | None] | None = None

    def measure(self, run: LearnerRun | PlannerRun) -> Work[Measurement]:
        references = self._references
        exact, overview = references.exact, references.overview
        assert exact and overview
        step = steps_of(run)
        moment = run.moment if isinstance(run, LearnerRun) else step
        states = np.arange(len(exact.by_state.utilities))
        if references.follows_policy:
            visits = run.visits_at(states)
            accuracy = _accuracy(run.utilities_at(states), exact.by_state.utilities, visits)
            return Measurement(step, moment, True, accuracy, accuracy, overview.route, None)
        accuracy = _accuracy(run.utilities_at(states), exact.by_state.utilities, None)
        policy = run.policy() if isinstance(run, LearnerRun) else Policy(run.arrows_at(states))
        score, way = yield from self._assess(run.world, policy)
        arrives = way and overview.arrivals(way) > overview.arrivals(overview.route) / 2
        length = float(way.traversals.sum()) if way and arrives else None
        if length and length > LONGEST_DETOUR * overview.route.traversals.sum():
            length = None
        return Measurement(
            step, moment, False, score, accuracy, way, length, None if way else _seen(run, states)
        )

    def arrived(self, run: LearnerRun) -> bool:
        """Whether the run's last step ended an episode at the goal, or by catching one."""
        move, overview = run.last_move, self._references.overview
        if not (move and move.ended and overview):
            return False
        return move.reward > 0 if move.met else run.world.index(move.arrived) in overview.goals

    def _assess(self, world: World, policy: Policy) -> Work[tuple[float, Route | None]]:
        last, scorer = self._last, self._references.scorer
        assert scorer
        if not (last and same_arrows(policy, last[0])):
            score = yield from scorer.score(policy)
            way = (yield from route(world, policy)) if score > WANDERING else None
            last = self._last = policy, score, way
        return last[1:]


def _seen(run: LearnerRun | PlannerRun, states: Ints) -> float | None:
    if (visits := run.visits_at(states)) is None:
        return None
    floor = run.world.kinds.ravel() < TERMINAL
    return float(np.mean(visits.reshape(-1, floor.size).sum(axis=0)[floor] > 0))


def _accuracy(estimates: Floats, exact: Floats, visits: Ints | None) -> float:
    """1 less the mean error as a share of the mean utility, where each visit counts."""
    known = np.isfinite(exact)
    weights = 1 if visits is None else visits[known]
    error = np.abs(np.nan_to_num(estimates[known]).clip(-HUGE, HUGE) - exact[known])
    size = np.sum(weights * np.abs(exact[known]))
    # With nothing but zeros to know, it is right as soon as it has seen anything.
    if not size:
        return float(np.any(weights) and not np.sum(weights * error))
    return float(np.clip(1 - np.sum(weights * error) / size, 0, 1))
