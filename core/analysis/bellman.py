"""One state's Bellman equation, with the actual numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from gridlab.core.exact.policies import as_policy
from gridlab.core.mdp.backup import greedy_arrows
from gridlab.core.mdp.policy import PolicyLike, unpack_arrows
from gridlab.core.mdp.problem import Problem, checked_problem
from gridlab.core.mdp.results import Result
from gridlab.core.mdp.tables import CHOOSES, ENDED, EXITS, outcomes_of, past_chance_nodes, roles
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.numbers import show_number, show_setting
from gridlab.core.support.printing import printable

TIE = 1e-9

Utilities: TypeAlias = Result | ArrayLike | Callable[[Ints], Floats]


@dataclass(frozen=True)
class Outcome:
    """One term p · (r + γ U(s′))."""

    direction: int | None
    """Which way the move really goes; None in a table."""
    lands: Any
    """The cell where the robot comes to rest (the cliff, on a fall), or a table's next state."""
    bumped: bool
    fell: bool
    chance: float
    reward: float
    """With what it can be expected to get from meeting a ghost."""
    utility: float
    """U(s′). After a fall, the mean over the starts; with ghosts, the mean over their moves."""
    value: float
    """r + γ U(s′)"""


@dataclass(frozen=True)
class ActionValue:
    action: int
    name: str
    outcomes: tuple[Outcome, ...]
    """Those that can happen: ahead, then veering left and right, going back and staying."""
    q: float
    """nan if the action can lead to both +∞ and −∞, which the utilities alone cannot weigh."""
    best: bool
    chance: float | None
    """π(a|s), if the equation is a policy's."""


@dataclass(frozen=True)
class Equation:
    at: Any
    name: str
    """The state as text."""
    discount: float
    utility: float
    """What the given utilities say of the state."""
    backup: float
    """What the equation says: the largest Q, or a policy's mean of them; a terminal's worth; or
    nan where there is no state."""
    actions: tuple[ActionValue, ...]
    """None where the robot does not act."""
    note: str
    """Why there is no choice to make here, if there is none."""

    def __str__(self) -> str:
        lines = [self.note] if self.note else []
        width = max((len(action.name) for action in self.actions), default=0)
        for action in self.actions:
            terms = " + ".join(
                f"{o.chance:.4g} × ({show_setting(o.reward)} + "
                f"{show_setting(self.discount)} × {show_number(o.utility)})"
                for o in action.outcomes
            )
            mark = "  best" if action.best else ""
            lines.append(f"{action.name:<{width}} {terms} = {show_number(action.q)}{mark}")
        mean = " + ".join(f"{a.chance:.4g} × {show_number(a.q)}" for a in self.actions if a.chance)
        name = self.name if self.name.startswith("(") else f"({self.name})"
        last = f"U{name} = {mean + ' = ' if mean else ''}{show_number(self.backup)}"
        return printable("\n".join([*lines, last]))


def explain(
    world: Problem, at: Any, utilities: Utilities, policy: PolicyLike | None = None
) -> Equation:
    """The Bellman equation of the cell or state `at`: the best policy's, or that of `policy`.

    `utilities` are a result, its array, or a function of states such as `Run.utilities_at`. The
    result of evaluating a policy brings that policy along.
    """
    mdp, layout = checked_problem(world).mdp, world.layout
    s, look_up = layout.state(at), _reader(world, utilities)
    here, name, note = np.array([s]), layout.name(s), layout.note(s)
    role = roles(mdp, here)[0]
    if role not in (CHOOSES, EXITS, ENDED):
        return Equation(name, layout.show(s), mdp.gamma, np.nan, np.nan, (), note)
    utility = float(look_up(here)[0])
    if role != CHOOSES:
        worth = float(mdp.reward[outcomes_of(mdp, here).k[0]]) if role == EXITS else 0.0
        return Equation(name, layout.show(s), mdp.gamma, utility, worth, (), note)

    def outcome(a: int, k: int, node: int) -> Outcome:
        states, chances = past_chance_nodes(mdp, np.array([node]), np.ones(1))
        goes_on = states < mdp.n_states
        onward = float(look_up(states[goes_on]) @ chances[goes_on]) if goes_on.any() else 0.0
        reward = float(mdp.mean_reward[k])
        value = reward + mdp.gamma * onward if mdp.gamma else reward
        landing = layout.landing(s, a, int(mdp.label[k]), int(states[0]))
        return Outcome(*landing, float(mdp.chance[k]), reward, onward, value)

    names = layout.action_names(s)
    with np.errstate(invalid="ignore"):
        terms = [
            tuple(outcome(a, *pair) for pair in zip(*outcomes_of(mdp, here, a)[1:], strict=True))
            for a in range(len(names))
        ]
    q = [sum(o.chance * o.value for o in outcomes) for outcomes in terms]
    best = unpack_arrows(greedy_arrows(np.array(q), TIE), len(q)).tolist()
    if policy is None and isinstance(utilities, Result) and utilities.mixed:
        policy = utilities
    shares: list[Any] = [None] * len(q)
    backup = float(np.fmax.reduce(q))
    if policy is not None:
        row, chances = as_policy(world, policy).table(mdp.n_actions)
        shares = chances[row[s], : len(q)].tolist()
        backup = sum(share * value for share, value in zip(shares, q, strict=True) if share)
    actions = tuple(map(ActionValue, range(len(q)), names, terms, q, best, shares))
    return Equation(name, layout.show(s), mdp.gamma, utility, backup, actions, note)


def _reader(problem: Problem, utilities: Utilities) -> Callable[[Ints], Floats]:
    if callable(utilities):
        return utilities
    try:
        given = utilities.by_state.utilities if isinstance(utilities, Result) else utilities
        values = np.asarray(given, np.float64)
    except (TypeError, ValueError):
        values = np.empty(0)
    shape, n = problem.layout.shape, problem.mdp.n_states
    if values.size == n and values.shape in (shape, (n,)):
        return values.take
    if n > problem.layout.size:
        raise GridlabError(
            "This world has more states than cells, so one board of utilities is not enough. "
            "Pass a whole result for this world, in place of its .utilities."
        )
    raise GridlabError(
        f"The utilities must be {' rows of '.join(map(str, shape))} numbers"
        f"{', top row first' * (len(shape) > 1)}, such as the .utilities of its result."
    )
