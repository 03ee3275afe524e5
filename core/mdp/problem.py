"""What algorithms are given: an MDP, and a layout that names its states and actions."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from typing_extensions import TypeVar

from gridlab.core.mdp.tables import Mdp
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.numbers import checked_integer

GIVEN = -1
"""The label of a step that the user supplied, which the MDP need not allow."""


class Step(NamedTuple):
    s: int
    a: int
    label: int
    """That of the outcome drawn for (s, a), or GIVEN."""
    r: float
    s_next: int
    """A state or the end, never a chance node."""
    ended: bool


class Landing(NamedTuple):
    direction: int | None
    lands: Any
    bumped: bool
    fell: bool


FEATURE_KINDS = {
    "automatic": "Automatic",
    "coordinates": "Coordinates",
    "tiles": "Coarse tiles",
    "distances": "Distances",
}


class Features(NamedTuple):
    """State `s` has `value[s, i]` of the feature `feature[s, i]`, and 0 of the rest."""

    names: tuple[str, ...]
    feature: NDArray[np.int32]
    value: Floats
    aims: Ints | None = None
    """(states, actions): the state that each action heads for, if its features describe the action.
    Otherwise each action needs weights of its own."""


class Layout(ABC):
    """Names states and actions, and arranges results for people."""

    shape: tuple[int, ...]
    """Of a result's arrays, which show the first states: (height, width), or (states,)."""
    noun: ClassVar[str]
    """What people call a state."""
    actions: tuple[str, ...]
    """The names of all actions. A state may have only some."""

    @abstractmethod
    def state(self, name: Any) -> int:
        """The number of the state that a user has named."""

    @abstractmethod
    def name(self, s: int) -> Any:
        """A hashable value that users know the state by."""

    @abstractmethod
    def show(self, s: int) -> str:
        """The same as text."""

    @abstractmethod
    def action_names(self, s: int) -> tuple[str, ...]:
        """Those of the state's own actions, in the order of their numbers."""

    @abstractmethod
    def action_numbers(self, name: str) -> Ints:
        """The number of one of `actions` in each state; -1 where it cannot be chosen."""

    @abstractmethod
    def remap(self, old: Layout) -> Ints:
        """For each state of `old`, and its end, the one here that means the same; else -1."""

    def action(self, s: int, name: Hashable) -> int:
        """The number of an action of `s`, from its name or its number."""
        names = self.action_names(s)
        if str(name) in names:
            return names.index(str(name))
        if isinstance(name, str) or not names:
            raise unknown(f"action of {self.show(s)}:", name, names)
        return checked_integer("An action", name, 0, len(names) - 1)

    def move(self, step: Step) -> Any:
        """A step in the terms that people see."""
        return step

    def landing(self, s: int, a: int, label: int, s_next: int) -> Landing:
        """How the outcome with `label` comes about."""
        return Landing(None, self.name(s_next) if s_next < self.size else None, False, False)

    def note(self, s: int) -> str:
        """Why there is no choice to make in `s`, if there is none."""
        return "" if self.action_names(s) else "The episode ends here: nothing is left to earn."

    def features(self, kind: str) -> Features:
        """Of one of `FEATURE_KINDS`. With no geometry to go by, each state is its own feature."""
        index = np.arange(self.size, dtype=np.int32)[:, None]
        return Features(tuple(map(self.show, range(self.size))), index, np.ones(index.shape))

    def place_name(self, place: int) -> Any:
        return self.name(place)

    def places(self, nodes: Ints) -> Ints:
        """Where each node is drawn, as a flat index into `shape`; -1 if nowhere."""
        return np.where(nodes < self.size, nodes, -1)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def arrange(self, by_state: NDArray[Any]) -> NDArray[Any]:
        """The first rows of `by_state`, in `shape`."""
        return by_state[: self.size].reshape(self.shape + by_state.shape[1:])

    def spread(self, values: NDArray[Any], n_states: int, what: str) -> NDArray[Any]:
        """One of `values` for each state, from one for each state or each place in `shape`."""
        if values.shape == self.shape:
            return np.tile(values.ravel(), n_states // self.size)
        if values.shape == (n_states,):
            return values
        raise GridlabError(
            f"{what} for {_size_text(values.shape)}, but this is {_size_text(self.shape)}."
        )


def _size_text(shape: tuple[int, ...]) -> str:
    if len(shape) == 1:
        return f"a problem with {shape[0]:,} states"
    return f"a {'×'.join(map(str, reversed(shape)))} world"


class Problem(ABC):
    """A world or a table. It never changes."""

    name: str
    description: str
    discount: float
    rules: ClassVar[tuple[str, ...]]
    """What `replace` can change, besides the name and description."""

    @property
    @abstractmethod
    def mdp(self) -> Mdp: ...

    @property
    @abstractmethod
    def layout(self) -> Layout: ...

    @abstractmethod
    def replace(self, **changes: Any) -> Self: ...

    @abstractmethod
    def same_problem(self, other: Problem) -> bool:
        """Whether all is equal but the name and description."""


P_co = TypeVar("P_co", bound=Problem, covariant=True, default=Any)


def checked_problem(problem: object) -> Problem:
    if not isinstance(problem, Problem):
        raise GridlabError(f"Give a World, such as gridlab.load('4x3'), not {problem!r:.40}.")
    return problem
