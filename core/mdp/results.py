"""What solving, evaluating and learning return."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Generic, Literal, NamedTuple

import numpy as np

from gridlab.core.mdp.policy import Arrows, Policy, arrows_of
from gridlab.core.mdp.problem import P_co
from gridlab.core.mdp.snapshot import Snapshot, View
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.display import view
from gridlab.core.support.printing import printable
from gridlab.core.support.settings import Settings


@dataclass(frozen=True)
class Verdict:
    """How a planner's run ended, in plain words."""

    status: Literal["converged", "unbounded", "stopped", "imprecise"]
    """`unbounded`: some states are ±∞, and the rest have converged. `stopped`: cut short on
    request. `imprecise`: floating point cannot deliver the tolerance."""
    text: str
    error: float | None = None
    """A bound on |error| / max(1, |U|) over the finite states, where one is known."""
    cell: Any = None
    """The name of the state that the text is about."""

    def __str__(self) -> str:
        return printable(self.text)

    def __repr__(self) -> str:
        return f"<Verdict {self.status}: {self}>"


class StateValues(NamedTuple):
    """Arrays with an entry for every state."""

    utilities: Floats
    """nan on walls and cliffs, ±inf where unbounded."""
    policy: Ints
    """One action; -1 where there is no choice."""
    arrows: Arrows
    """Bit `a` is set for each action that ties with the policy's."""
    q: Floats | None
    """(states, actions): nan for an action that cannot be chosen. None if the method has no Q."""
    chances: Floats | None = None
    """(states, actions), if the policy is a distribution. `policy` is then its likeliest action."""
    visits: Ints | None = None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(Generic[P_co]):
    """Its arrays are those of `by_state` as the layout arranges them: for a world, the board as an
    episode begins."""

    world: P_co
    method: str
    settings: Settings
    """Every setting of the method, defaults included."""
    by_state: StateValues
    weights: dict[str, float] | None = None
    """A linear learner's, by the names of their features: all, or the largest dozen."""
    mixed: bool = False
    """Whether it is about a given policy, which takes all of its `arrows` and not just one."""

    def _arranged(self, values: Any) -> Any:
        return None if values is None else self.world.layout.arrange(values)

    @cached_property
    def utilities(self) -> Floats:
        return self.world.layout.arrange(self.by_state.utilities)

    @cached_property
    def policy(self) -> Ints:
        return self.world.layout.arrange(self.by_state.policy)

    @cached_property
    def arrows(self) -> Arrows:
        return self.world.layout.arrange(self.by_state.arrows)

    @cached_property
    def q(self) -> Floats | None:
        return self._arranged(self.by_state.q)  # type: ignore[no-any-return]

    @cached_property
    def chances(self) -> Floats | None:
        return self._arranged(self.by_state.chances)  # type: ignore[no-any-return]

    def utility(self, at: Any) -> float:
        """That of a cell (x, y), or of a state by its name."""
        return float(self.by_state.utilities[self.world.layout.state(at)])

    def action(self, at: Any) -> str | None:
        """The name of the policy's action there, if it has one."""
        layout = self.world.layout
        s = layout.state(at)
        a = self.by_state.policy[s]
        return layout.action_names(s)[a] if a >= 0 else None

    @property
    def start_utility(self) -> float:
        """The mean utility of the states where an episode begins; nan if there is none."""
        mdp = self.world.mdp
        if not len(mdp.starts):
            return np.nan
        with np.errstate(invalid="ignore"):
            return float(self.by_state.utilities[mdp.starts] @ mdp.start_chances)

    def whole_policy(self) -> Policy:
        """What the result stands for as a policy, in every state."""
        if self.by_state.chances is not None:
            return Policy.from_chances(self.by_state.chances)
        if self.mixed:
            return Policy(self.by_state.arrows)
        return Policy(arrows_of(self.by_state.policy, self.world.mdp.n_actions))

    def snapshot(self, situation: int = 0) -> Snapshot[P_co]:
        layout, (utilities, _, arrows, q, chances, visits) = self.world.layout, self.by_state

        def shown(values: Any) -> Any:
            return None if values is None else layout.arrange(values[situation * layout.size :])

        view, arrays = View(situation=situation), map(shown, (utilities, arrows, q, visits))
        return replace(
            Snapshot(self.world, view, *arrays), chances=shown(chances), weights=self.weights
        )

    def __repr__(self) -> str:
        return printable(view("result_text", self))

    def _repr_svg_(self) -> str | None:
        """The picture that a notebook shows."""
        return view("result_svg", self)  # type: ignore[no-any-return]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Solution(Result[P_co]):
    """The result of a planner, or of evaluating a policy."""

    verdict: Verdict
    sweeps: int = 0

    @cached_property
    def q(self) -> Floats:
        return self._arranged(self.by_state.q)  # type: ignore[no-any-return]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Learned(Result[P_co]):
    """The result of a learner. The per-episode arrays cover finished and cut episodes."""

    returns: Floats
    """Discounted."""
    undiscounted_returns: Floats
    lengths: Ints
    steps: int
    given_steps: int = 0
    """How many of `steps` came from given episodes."""
    episodes: int = 0
    """All that have finished. The per-episode arrays may hold only the latest."""
    cuts: int = 0
    """How many of them the step limit cut short."""
    score: float | None = None
    conclusion: str = ""
    """If no length was asked for: whether it learned, or spent its budget."""
    notice: str = ""
    """What the user should know, such as that no terminal can be reached."""

    @cached_property
    def visits(self) -> Ints:
        return self._arranged(self.by_state.visits)  # type: ignore[no-any-return]
