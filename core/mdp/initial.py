"""The values that a method starts from: one number, or a table."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gridlab.core.mdp.backup import highest
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.results import Result
from gridlab.core.mdp.tables import EXITS, roles
from gridlab.core.support.arrays import Floats
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.settings import Number

MAX_INITIAL = 1e30


@dataclass(frozen=True, eq=False)
class InitialValues:
    """In the shape of a result's arrays, or with an entry for every state."""

    utilities: Floats
    q: Floats | None = None
    """Where it is nan, an action starts from its state's utility."""


@dataclass(frozen=True, kw_only=True)
class NumberOrTable(Number):
    """One number; an array of utilities or of Q-values; a result; or `InitialValues`."""

    def check(self, value: Any) -> Any:
        if isinstance(value, Result):
            return InitialValues(value.by_state.utilities, value.by_state.q)
        if isinstance(value, InitialValues):
            return value
        if not isinstance(value, list | tuple | np.ndarray):
            return super().check(value)
        try:
            table = np.array(value, np.float64)
        except (TypeError, ValueError):
            table = np.empty(0)
        if not table.size or not table.ndim:
            raise GridlabError(f"{self.name} must be a number, or rows of numbers, top row first.")
        return table

    def show(self, value: Any) -> str:
        return "a table" if isinstance(value, InitialValues | np.ndarray) else super().show(value)


def initial_utilities(problem: Problem, initial: Any) -> Floats:
    """One for each state, from a checked `NumberOrTable`; 0 where there is no action."""
    mdp, layout = problem.mdp, problem.layout
    if isinstance(initial, InitialValues | np.ndarray):
        utilities = _tables(problem, initial).utilities
        initial = layout.spread(utilities, mdp.n_states, "The initial values are")
    return _bounded(problem, np.where(roles(mdp) <= EXITS, initial, 0.0))


def initial_action_values(problem: Problem, initial: Any) -> Floats:
    """(states, actions). The caller blanks the actions that a state lacks."""
    mdp = problem.mdp
    q = np.repeat(initial_utilities(problem, initial)[:, None], mdp.n_actions, axis=1)
    given = _tables(problem, initial).q if isinstance(initial, InitialValues | np.ndarray) else None
    if given is not None:
        if given.shape[-1] != mdp.n_actions:
            raise GridlabError(f"The initial Q-values must be for {mdp.n_actions} actions.")
        given = np.resize(given, q.shape)
        np.copyto(q, given, where=~np.isnan(given) & (roles(mdp) <= EXITS)[:, None])
    return _bounded(problem, q)


def _tables(problem: Problem, initial: InitialValues | Floats) -> InitialValues:
    if isinstance(initial, InitialValues):
        return initial
    mdp = problem.mdp
    shapes = problem.layout.shape, (mdp.n_states,)
    if initial.shape not in shapes and initial.shape[:-1] in shapes:
        best = highest(initial)
        return InitialValues(np.where(np.isnan(best), 0.0, best), initial)
    return InitialValues(initial)


def _bounded(problem: Problem, values: Floats) -> Floats:
    for place in np.argwhere(~(np.abs(values) <= MAX_INITIAL))[:1]:
        raise GridlabError(
            f"The initial value of {problem.layout.show(place[0])} is {values[tuple(place)]:g}. "
            f"Give it a number from {-MAX_INITIAL:g} to {MAX_INITIAL:g}."
        )
    return values
