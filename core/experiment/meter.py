"""Measures the estimates and policies of runs against the exact answer."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlab.core.api import finish
from gridlab.core.experiment.policy_scoring import Optimum, Policies
from gridlab.core.experiment.trial import Reading
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.mdp.policy import first_actions
from gridlab.core.mdp.tables import ENDED, roles
from gridlab.core.planners.auto import start_exact
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.work import complete

MOST_WAITING = 1 << 20
"""Readings wait to be measured together, until they have this many states between them."""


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
        self._at_start, utilities = exact.start_utility, exact.by_state.utilities
        # No estimate comes any nearer to ±∞, and a state that has ended has no estimate.
        self._states = np.flatnonzero(np.isfinite(utilities) & (roles(self._mdp) < ENDED))
        self._exact = utilities[self._states]
        self._utilities: list[Floats] = []
        self._choices: list[NDArray[Any]] = []
        self._waiting = 0
        self._measured = [np.empty((4, 0))]

    def read(self, run: LearnerRun) -> Reading:
        """Take the readings that `run` has noted, and one of how it stands, which is returned."""
        choices: Ints | Floats
        if run.has_checkpoints:
            utilities, choices = run.checkpoints()
        else:
            utilities, chances = run.utilities_at(self._all[None]), run.chances_at(self._all[None])
            choices = first_actions(run.arrows_at(self._all[None])) if chances is None else chances
        self._utilities.append(utilities)
        self._choices.append(choices)
        self._waiting += choices.size
        if self._waiting >= MOST_WAITING:
            self._measure()
        last = self._its_chances if self._followed else choices[-1].copy()
        return Reading(utilities[-1].copy(), last)

    def rms_error(self, run: LearnerRun) -> float:
        return float(self._rms_errors(run.utilities_at(self._all)))

    def measures(self) -> Floats:
        """The score, loss, error and RMS error of every reading so far: (4, readings)."""
        self._measure()
        return np.hstack(self._measured)

    def _rms_errors(self, utilities: Floats) -> Floats:
        errors = utilities.take(self._states, axis=-1)
        errors -= self._exact
        rms: Floats = np.sqrt(np.einsum("...s,...s", errors, errors) / max(len(self._exact), 1))
        return rms

    def _measure(self) -> None:
        if not self._waiting:
            return
        mdp, utilities = self._mdp, np.concatenate(self._utilities)
        measured = np.empty((4, len(utilities)))
        measured[:2] = self._followed or complete(
            self._optimum.measure(_policies(np.concatenate(self._choices), mdp.n_actions)),
            self._check,
        )
        measured[2] = np.abs(utilities[:, mdp.starts] @ mdp.start_chances - self._at_start)
        measured[3] = self._rms_errors(utilities)
        self._measured.append(measured)
        self._utilities, self._choices, self._waiting = [], [], 0


def _policies(choices: Ints | Floats, n_actions: int) -> Policies:
    """Where there is nothing to choose, the action is 0."""
    if choices.ndim == 2:
        return Policies(choices.clip(0).astype(np.int32, copy=False), np.eye(n_actions))
    chances = np.nan_to_num(choices).reshape(-1, n_actions).astype(np.float64, copy=False)
    chances[~chances.any(axis=1), 0] = 1.0
    return Policies(np.arange(len(chances), dtype=np.int32).reshape(choices.shape[:2]), chances)
