"""Measures the estimates and policies of runs against the exact answer."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.api import finish
from gridlab.core.experiment.measures import Reading
from gridlab.core.experiment.policy_chains import Policies
from gridlab.core.experiment.policy_scoring import Optimum
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.mdp.policy import first_actions
from gridlab.core.mdp.tables import ENDED, roles
from gridlab.core.planners.auto import start_exact
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import brief_kernel
from gridlab.core.support.work import complete

MOST_WAITING = 1 << 20
"""Policies wait to be scored together, until they have this many states between them."""


class Truth(NamedTuple):
    """What the estimates should come to."""

    states: Ints
    utilities: Floats
    """Of those states."""
    starts: Ints
    start_chances: Floats
    start_utility: float


class Meter:
    """For the runs of one variant in one world. `check` may raise to cancel."""

    def __init__(self, optimum: Optimum, run: LearnerRun, check: Callable[..., None]) -> None:
        self._optimum, self._check, self._mdp = optimum, check, optimum.best.world.mdp
        self._all = np.arange(self._mdp.n_states)
        self._followed: tuple[Floats, Floats] | None = None
        """The score and loss of a policy that never changes."""
        exact = optimum.best
        if run.followed:
            exact = finish(start_exact(exact.world, policy=run.followed), check)
            rows, chances = run.followed.table(self._mdp.n_actions)
            self._followed = complete(optimum.measure(Policies(rows[None], chances)), check)
            self._its_chances = chances[rows]
        utilities = exact.by_state.utilities
        # No estimate comes any nearer to ±∞, and a state that has ended has no estimate.
        states = np.flatnonzero(np.isfinite(utilities) & (roles(self._mdp) < ENDED))
        starts = self._mdp.starts, self._mdp.start_chances
        self.truth = Truth(states, utilities[states], *starts, exact.start_utility)
        self._errors = [np.empty((0, 2))]
        self._scored = [np.empty((2, 0))]
        self._waiting: list[NDArray[Any]] = []
        self._waiting_states = 0

    def read(self, run: LearnerRun) -> Reading:
        """Take the readings that `run` has noted, and one of how it stands, which is returned."""
        choices: Ints | Floats
        if run.has_checkpoints:
            utilities, choices = run.checkpoints()
        else:
            states = self._all[None]
            utilities, chances = run.utilities_at(states), run.chances_at(states)
            choices = first_actions(run.arrows_at(states)).clip(0) if chances is None else chances
        self.add(self._errors_of(utilities), choices)
        return self.reading(utilities[-1].copy(), choices[-1].copy())

    def add(self, errors: Floats, choices: NDArray[Any]) -> None:
        """Readings whose errors have been found."""
        self._errors.append(errors)
        if not self._followed:
            self._waiting.append(choices)
            self._waiting_states += choices.size
        if self._waiting_states >= MOST_WAITING:
            self._score()

    def reading(self, utilities: Floats, choices: NDArray[Any]) -> Reading:
        return Reading(utilities, self._its_chances if self._followed else choices)

    def rms_error(self, run: LearnerRun) -> float:
        return float(self._errors_of(run.utilities_at(self._all[None]))[0, 1])

    def measures(self) -> Floats:
        """The score, loss, error and RMS error of every reading so far: (4, readings)."""
        self._score()
        errors = np.vstack(self._errors).T
        scored = self._followed or np.hstack(self._scored)
        return np.vstack([np.broadcast_to(scored, errors.shape), errors])

    def _errors_of(self, utilities: Floats) -> Floats:
        errors = np.empty((len(utilities), 2))
        find_errors(self.truth, utilities, errors)
        return errors

    def _score(self) -> None:
        if self._waiting:
            policies = _policies(np.concatenate(self._waiting), self._mdp.n_actions)
            self._scored.append(np.array(complete(self._optimum.measure(policies), self._check)))
            self._waiting, self._waiting_states = [], 0


@brief_kernel
def find_errors(truth: Truth, utilities: Floats, errors: Floats) -> None:
    """For each row, the error at the start and the RMS error."""
    for n in range(len(utilities)):
        at_start, squares = 0.0, 0.0
        for i, s in enumerate(truth.starts):
            at_start += truth.start_chances[i] * utilities[n, s]
        for i, state in enumerate(truth.states):
            error = utilities[n, np.uint64(state)] - truth.utilities[i]
            squares += error * error
        errors[n, 0] = abs(at_start - truth.start_utility)
        errors[n, 1] = math.sqrt(squares / max(len(truth.states), 1))


def _policies(choices: Ints | Floats, n_actions: int) -> Policies:
    """Where there is nothing to choose, the action is 0."""
    if choices.ndim == 2:
        return Policies(choices.astype(np.int32, copy=False), np.eye(n_actions))
    chances = np.nan_to_num(choices).reshape(-1, n_actions).astype(np.float64, copy=False)
    chances[~chances.any(axis=1), 0] = 1.0
    return Policies(np.arange(len(chances), dtype=np.int32).reshape(choices.shape[:2]), chances)
