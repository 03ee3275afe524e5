"""One cell's Bellman equation, with the actual numbers."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.numbers import show_number, show_setting
from gridlab.core.world.cell import ACTIONS, STAY, XY, show_cell
from gridlab.core.world.legacy_backup import chances_of, greedy_arrows
from gridlab.core.world.legacy_mdp import build_mdp, terrain_of, travel
from gridlab.core.world.world import World

TIE = 1e-9


@dataclass(frozen=True)
class Outcome:
    """One term p · (r + γ U(s′))."""

    direction: int
    """Which way the move really goes: an action, or STAY."""
    chance: float
    reward: float
    lands: XY
    """Where the robot comes to rest: the cliff, on a fall."""
    bumped: bool
    fell: bool
    utility: float
    """U(s′). After a fall, the mean over the starts."""
    value: float
    """r + γ U(s′)"""


@dataclass(frozen=True)
class ActionValue:
    action: int
    outcomes: tuple[Outcome, ...]
    """Those that can happen: ahead, then veering left and right, going back and staying."""
    q: float
    """nan if the action can lead to both +∞ and −∞, which the utilities alone cannot weigh."""
    best: bool


@dataclass(frozen=True)
class Equation:
    at: XY
    discount: float
    utility: float
    """What the given utilities say of the cell."""
    backup: float
    """What the equation says: the largest Q, a terminal's worth, or nan on a wall or cliff."""
    actions: tuple[ActionValue, ...]
    """All four, or none where the robot does not act."""
    note: str
    """Why there is no choice to make here, if there is none."""

    def __str__(self) -> str:
        lines = [self.note] if self.note else []
        for action in self.actions:
            terms = " + ".join(
                f"{o.chance:.4g} × ({show_setting(o.reward)} + "
                f"{show_setting(self.discount)} × {show_number(o.utility)})"
                for o in action.outcomes
            )
            mark = "  best" if action.best else ""
            lines.append(f"{ACTIONS[action.action]:<5} {terms} = {show_number(action.q)}{mark}")
        return "\n".join([*lines, f"U{show_cell(self.at)} = {show_number(self.backup)}"])


def explain(world: World, at: XY, utilities: ArrayLike | Callable[[Ints], Floats]) -> Equation:
    """The Bellman equation of the cell `at`. Its cost does not grow with the world's area.

    `utilities` are rows, top first, or a function of flat cell indices such as `Run.utilities_at`.
    """
    s, cell = world.index(at), world[at]
    at, look_up = world.xy(s), _reader(world, utilities)
    if cell.wall or cell.cliff:
        note = f"The robot never stands on a {'wall' if cell.wall else 'cliff'}."
        return Equation(at, world.discount, np.nan, np.nan, (), note)
    row, column = divmod(s, world.width)
    mdp, utility = build_mdp(world, row), float(look_up(np.array([s]))[0])
    rewards = mdp.pays[column]
    if cell.terminal:
        note = "Entering a terminal ends the episode, so nothing is left to earn there."
        if mdp.has_exit:
            note = "A terminal has one last step, which pays its reward and ends the episode."
        return Equation(at, world.discount, utility, float(rewards[0]), (), note)

    terrain = terrain_of(world)
    bumps, rests = zip(*(travel(terrain, s, d) for d in range(len(rewards))), strict=True)
    falls = mdp.lands[column] != rests
    chances = chances_of(mdp, np.full(4, column), 1 << np.arange(4))
    next_u = np.array(look_up(np.array(rests)), np.float64)
    with np.errstate(invalid="ignore"):
        if falls.any():
            next_u[falls] = look_up(world.starts).mean()
        values = rewards + world.discount * next_u if world.discount else rewards
        q = np.where(chances > 0, chances * values, 0.0).sum(axis=1)

    def outcome(a: int, d: int) -> Outcome:
        p, r, u, value = (float(x) for x in (chances[a, d], rewards[d], next_u[d], values[d]))
        return Outcome(d, p, r, world.xy(rests[d]), bumps[d], bool(falls[d]), u, value)

    best = int(greedy_arrows(q, TIE))
    actions = []
    for a in range(4):
        ways = (a, (a + 3) % 4, (a + 1) % 4, (a + 2) % 4, STAY)
        outcomes = tuple(outcome(a, d) for d in ways if chances[a, d] > 0)
        actions.append(ActionValue(a, outcomes, float(q[a]), bool(best >> a & 1)))
    note = f"Every action on this portal leads to {show_cell(cell.portal)}." if cell.portal else ""
    return Equation(at, world.discount, utility, float(np.fmax.reduce(q)), tuple(actions), note)


def _reader(
    world: World, utilities: ArrayLike | Callable[[Ints], Floats]
) -> Callable[[Ints], Floats]:
    if callable(utilities):
        return utilities
    try:
        grid = np.asarray(utilities, np.float64)
    except (TypeError, ValueError):
        grid = np.empty(0)
    if grid.shape != world.shape:
        raise GridlabError(
            f"The utilities must be {world.height} rows of {world.width} numbers, top row first, "
            "such as the .utilities of a result for this world."
        )
    return lambda cells: grid.flat[cells]
