"""An MDP that is not a grid: a list of outcomes, with names for its states and actions."""

from __future__ import annotations

import dataclasses
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from gridlab.core.mdp.problem import Layout, Problem
from gridlab.core.mdp.tables import CHOOSES, ENDED, MAX_REWARD, MAX_STATES, Mdp, roles
from gridlab.core.support.arrays import Ints
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.numbers import checked_number, counted, show_setting

ENDS = -1
"""In place of a next state, for an outcome that ends the episode."""
MAX_Q_VALUES = 1 << 27
"""Results have a Q-value for every state and as many actions as any state has: 1 GB of them."""
_SUM_TOLERANCE = 2e-6
"""Lets thirds pass that are written to six decimals. Rows are then scaled to sum to 1."""


class OutcomeError(GridlabError):
    """A fault in the outcome at `index` of those given, which a reader can turn into a line."""

    def __init__(self, message: str, index: int = 0) -> None:
        super().__init__(message)
        self.index = int(index)


class TableLayout(Layout):
    noun = "state"

    def __init__(
        self, states: Sequence[Hashable], actions: Iterable[Hashable], first: Ints, which: Ints
    ) -> None:
        """State `s` has the actions at the places `which[first[s]:first[s + 1]]` of `actions`."""
        self.states, self.actions = states, tuple(map(str, actions))
        self.shape, self._first, self._which = (len(states),), first, which

    @cached_property
    def _numbers(self) -> dict[str, int]:
        """By text, so that 25 and "25" name the same state."""
        return {str(name): s for s, name in enumerate(self.states)}

    @cached_property
    def _names(self) -> tuple[tuple[str, ...], list[int]]:
        """Of all states' actions, end to end, and where each state's begin."""
        return tuple(np.array(self.actions, object)[self._which]), self._first.tolist()

    def state(self, name: Any) -> int:
        if str(name) not in self._numbers:
            few = len(self.states) <= 20  # more would bury the message
            raise unknown("state", name, self._numbers if few else ())
        return self._numbers[str(name)]

    def name(self, s: int) -> Hashable:
        return self.states[s]

    def show(self, s: int) -> str:
        return str(self.states[s]) if s < len(self.states) else "end"

    def action_names(self, s: int) -> tuple[str, ...]:
        names, first = self._names
        return names[first[s] : first[s + 1]]

    def action_numbers(self, name: str) -> Ints:
        rows = np.flatnonzero(self._which == self.actions.index(name))
        states = np.searchsorted(self._first, rows, "right") - 1
        numbers = np.full(self.shape, -1)
        numbers[states] = rows - self._first[states]
        return numbers

    def remap(self, old: Layout) -> Ints:
        if old is self:
            return np.arange(self.size + 1, dtype=np.int32)
        raise GridlabError("A learner cannot move to another table. Start a new run.")


@dataclass(frozen=True, eq=False, repr=False)
class Table(Problem):
    """A state with no outcomes is terminal, and worth 0."""

    _tables: Mdp
    _layout: TableLayout
    name: str = "Untitled"
    description: str = ""
    discount: float = 0.95
    rules: ClassVar[tuple[str, ...]] = ("discount", "starts")

    @classmethod
    def from_outcomes(
        cls,
        states: Sequence[Hashable],
        actions: Sequence[Hashable],
        *columns: ArrayLike,
        **changes: Any,
    ) -> Table:
        """`columns` are s, a, s′, p and r, with states and actions as places among their names.

        `changes` are as for `replace`. Episodes begin in the first outcome's state by default.
        """
        s, a, s_next = (np.asarray(column, np.int64) for column in columns[:3])
        p, r = (np.asarray(column, np.float64) for column in columns[3:])
        n = len(states)
        _check_outcomes(n, p, r)
        pairs, first_index, row = np.unique(
            s * len(actions) + a, return_index=True, return_inverse=True
        )
        sums = np.bincount(row, p)
        for i in np.sort(first_index[np.abs(sums - 1) > _SUM_TOLERANCE])[:1]:
            raise OutcomeError(
                f"The chances of action {str(actions[a[i]])!r:.40} in state "
                f"{str(states[s[i]])!r:.40} sum to {show_setting(sums[row[i]])}, not 1. "
                "Add the missing outcome, or correct a chance.",
                i,
            )
        first_row = np.searchsorted(pairs // len(actions), np.arange(n + 2))
        most = int(np.diff(first_row).max())
        if n * most > MAX_Q_VALUES:
            raise GridlabError(
                f"{counted(n, 'state')} with up to {counted(most, 'action')} have too many "
                f"Q-values. The limit is {MAX_Q_VALUES:,}."
            )
        order = np.argsort(row, kind="stable")
        order = order[p[order] > 0]
        reward = r[order]
        tables = Mdp(
            gamma=cls.discount,
            n_states=n,
            n_actions=most,
            width=0,
            starts=s[:1].astype(np.int32),
            start_chances=np.ones(1),
            pattern=np.arange(n + 1, dtype=np.int32),
            role=np.where(np.diff(first_row), CHOOSES, ENDED).astype(np.uint8),
            first_row=first_row,
            first_outcome=np.searchsorted(row[order], np.arange(len(pairs) + 1)),
            chance=(p / _divisors(sums)[row])[order],
            offset=np.where(s_next == ENDS, n, s_next).astype(np.int32)[order],
            relative=np.zeros(len(order), bool),
            reward=reward,
            mean_reward=reward,
            label=np.zeros(len(order), np.uint8),
        )
        layout = TableLayout(states, actions, first_row, pairs % len(actions))
        return cls(tables, layout).replace(**changes)

    @property
    def mdp(self) -> Mdp:
        return self._tables._replace(gamma=self.discount)

    @property
    def layout(self) -> TableLayout:
        return self._layout

    @property
    def states(self) -> Sequence[Hashable]:
        """Their names, in the order of a result's arrays."""
        return self._layout.states

    def replace(self, **changes: Any) -> Table:
        """With another `discount`, `name`, `description` or `starts`.

        `starts` is a state, a list of states, or a dict of each state's weight.
        """
        allowed = ("name", "description", *self.rules)
        for key in changes.keys() - set(allowed):
            raise unknown("setting of a table:", key, allowed)
        if "discount" in changes:
            changes["discount"] = checked_number("discount", changes["discount"], 0, 1)
        if "starts" in changes:
            changes["_tables"] = self._beginning_in(changes.pop("starts"))
        return dataclasses.replace(self, **changes)

    def _beginning_in(self, starts: Any) -> Mdp:
        if not isinstance(starts, Mapping):
            several = isinstance(starts, list | set | range | np.ndarray)
            starts = dict.fromkeys(starts if several else [starts], 1.0)
        weights = np.zeros(self._layout.size)
        for name, weight in starts.items():
            weights[self._layout.state(name)] += checked_number("A weight", weight, 0, 1e9)
        states = np.flatnonzero(weights).astype(np.int32)
        for s in states[roles(self._tables, states) != CHOOSES][:1]:
            raise GridlabError(f"An episode cannot begin in the terminal {self.layout.show(s)!r}.")
        if not len(states):
            raise GridlabError("Name at least one state where episodes begin.")
        chances = weights[states] / _divisors(weights.sum())
        return self._tables._replace(starts=states, start_chances=chances)

    def same_problem(self, other: Problem) -> bool:
        if not isinstance(other, Table):
            return False
        mine, theirs = self._layout, other._layout
        same_names = mine is theirs or all(
            (mine.show(s), mine.action_names(s)) == (theirs.show(s), theirs.action_names(s))
            for s in range(min(mine.size, theirs.size))
        )
        pairs = zip(self.mdp, other.mdp, strict=True)
        return same_names and all(a is b or np.array_equal(a, b) for a, b in pairs)  # type: ignore[arg-type]

    def __repr__(self) -> str:
        states = counted(self._layout.size, "state")
        return f"<Table {self.name!r}, {states}, discount {self.discount:g}>"


def _divisors(sums: Any) -> Any:
    """Chances that sum to 1 but for rounding keep their bits, so that a saved table is the same."""
    return np.where(np.abs(sums - 1) > 1e-13, sums, 1.0)


def _check_outcomes(states: int, p: Any, r: Any) -> None:
    if not len(p):
        raise GridlabError("There are no outcomes. Give at least one row of s, a, s_next, p, r.")
    if states > MAX_STATES:
        raise GridlabError(f"There are {states:,} states, and the limit is {MAX_STATES:,}.")
    for i in np.flatnonzero(~((p >= 0) & (p <= 1 + _SUM_TOLERANCE)))[:1]:
        raise OutcomeError(f"A chance must be from 0 to 1, not {p[i]:g}.", i)
    # A step in a world can add several rewards, and its table must read back.
    for i in np.flatnonzero(~(np.abs(r) <= 16 * MAX_REWARD))[:1]:
        raise OutcomeError(f"A reward must be a number within ±{MAX_REWARD:g}, not {r[i]:g}.", i)
