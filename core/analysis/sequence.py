"""Where a fixed list of actions takes the robot: a plan, as against a policy."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from gridlab.core.mdp.problem import Problem, checked_problem
from gridlab.core.mdp.spelling import check_length
from gridlab.core.mdp.spelling import parse_actions as parse_actions
from gridlab.core.mdp.tables import ABSENT, CHOOSES, EXITS, outcomes_of, past_chance_nodes, roles
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.numbers import checked_integer

MAX_KEPT = 30_000_000
"""Chances above 0, over all moves together."""


@dataclass(frozen=True, eq=False)
class Spread:
    """Where the robot may be after some moves. One whose episode has ended stays where it is."""

    world: Problem = field(repr=False)
    moves: int
    action: int | None
    """The last of those moves."""
    ended: float
    """The chance of having reached a terminal or met a ghost."""
    mean_return: float
    """Discounted, so far, with the rewards of the terminals reached."""
    cells: Ints = field(repr=False)
    """The flat cells where it may be, in any situation, in order. For a table, the states."""
    chances: Floats = field(repr=False)

    @property
    def grid(self) -> Floats:
        """The chance of every cell (height, width)."""
        grid = np.zeros(self.world.layout.shape)
        grid.flat[self.cells] = self.chances
        return grid

    def chance(self, at: Any) -> float:
        layout = self.world.layout
        return float(self.chances[self.cells == layout.state(at) % layout.size].sum())


def follow_actions(
    world: Problem, actions: str | Iterable[int | str], start: Any = None
) -> list[Spread]:
    """Item `k` is the spread after `k` moves, from `start` or from where episodes begin."""
    mdp, layout = checked_problem(world).mdp, world.layout
    plan, numbers = _as_actions(actions, layout.actions), cache(layout.action_numbers)
    states: Ints = mdp.starts if start is None else np.array([layout.state(start)])
    chances = mdp.start_chances if start is None else np.ones(1)
    if not len(states) or roles(mdp, states)[0] == ABSENT:
        where = "anywhere in this world" if start is None else f"at {layout.show(states[0])}"
        raise GridlabError(f"The robot cannot begin {where}. It needs a floor cell.")
    spreads: list[Spread] = []
    earned, paid, weight, kept = 0.0, 0.0, 1.0, 0
    for moves, action in enumerate([None, *plan]):
        if action is not None:
            going, name = roles(mdp, states) == CHOOSES, layout.actions[action]
            taken = numbers(name)[states[going]]
            for s in states[going][taken < 0][:1]:
                raise GridlabError(
                    f"Move {moves} is {name}, but the robot may then be in {layout.show(s)}, "
                    f"where it can only choose: {', '.join(layout.action_names(s))}."
                )
            source, k, onward = outcomes_of(mdp, states[going], taken)
            flows = chances[going][source] * mdp.chance[k]
            earned += weight * float(flows @ mdp.mean_reward[k])
            weight *= mdp.gamma
            states, chances = past_chance_nodes(
                mdp, np.append(onward, states[~going]), np.append(flows, chances[~going])
            )
            states, chances = states[chances > 0], chances[chances > 0]
        role = roles(mdp, states)
        exits = outcomes_of(mdp, states[role == EXITS]).k
        exit_pay = float(chances[role == EXITS] @ mdp.reward[exits])
        # Those that had ended before this move have been paid for their exit already.
        earned, paid = earned + weight * (exit_pay - paid), exit_pay
        places = layout.places(states)
        cells, which = np.unique(places[places >= 0], return_inverse=True)
        by_cell = np.asarray(np.bincount(which, chances[places >= 0]), np.float64)
        ended = float(chances[role != CHOOSES].sum())
        spreads.append(Spread(world, moves, action, ended, earned, cells.astype(np.int32), by_cell))
        if (kept := kept + len(states)) > MAX_KEPT:
            raise GridlabError(
                f"After {moves:,} moves the robot may be in {len(states):,} {layout.noun}s, which "
                "is too many to follow further. Give fewer actions, or a single start."
            )
    return spreads


def _as_actions(actions: str | Iterable[int | str], names: tuple[str, ...]) -> list[int]:
    if isinstance(actions, str):
        return parse_actions(actions, names)
    if not isinstance(actions, Iterable):
        raise GridlabError(f"Give a list of actions, such as 'up, right', not {actions!r:.40}.")
    plan: list[int] = []
    for a in actions:
        if isinstance(a, str):
            plan += [names.index(a)] if a in names else parse_actions(a, names)
        else:
            plan.append(checked_integer("An action", a, 0, len(names) - 1))
        check_length(plan)
    return plan
