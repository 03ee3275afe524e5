"""Where a fixed list of actions takes the robot: a plan, as against a policy."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.numbers import checked_integer
from gridlab.core.world.cell import ACTIONS, TERMINAL, XY, show_cell
from gridlab.core.world.legacy_backup import chances_of
from gridlab.core.world.legacy_mdp import build_mdp
from gridlab.core.world.spelling import ACTION_NAMES, ACTION_SIGNS, ALPHABETS
from gridlab.core.world.world import World

MAX_ACTIONS = 10_000
MAX_KEPT = 30_000_000
"""Chances above 0, over all moves together."""


@dataclass(frozen=True, eq=False)
class Spread:
    """Where the robot may be after some moves. One that has reached a terminal stays there."""

    world: World = field(repr=False)
    moves: int
    action: int | None
    """The last of those moves."""
    ended: float
    """The chance of having reached a terminal."""
    mean_return: float
    """Discounted, so far, with the rewards of the terminals reached."""
    cells: Ints = field(repr=False)
    """The flat indices of the cells where it may be, in order."""
    chances: Floats = field(repr=False)

    @property
    def grid(self) -> Floats:
        """The chance of every cell (height, width)."""
        grid = np.zeros(self.world.shape)
        grid.flat[self.cells] = self.chances
        return grid

    def chance(self, at: XY) -> float:
        return float(self.chances[self.cells == self.world.index(at)].sum())


def parse_actions(text: str) -> list[int]:
    """Read `up, up, right`, `U U R`, `uur`, `↑↑→`, `north north east` or `up*2 right`."""
    actions: list[int] = []
    typed = re.sub(r"\s*[*×]\s*", "*", text.lower())
    for token in re.findall(r"""[^\s,;.\[\]()'"\ufeff]+""", typed):
        word, star, times = token.partition("*")
        if word in ACTION_NAMES:
            actions.append(ACTION_NAMES[word])
        elif word and any(set(word) <= set(signs) for signs in ALPHABETS):
            actions += [ACTION_SIGNS[sign] for sign in word]
        else:
            raise unknown("action", word, ACTIONS)
        if star:
            single = word in ACTION_NAMES or len(word) == 1
            if not single or not re.fullmatch(r"[1-9][0-9]{0,8}", times):
                raise GridlabError(f"{token!r:.40} is not a repeat. Write it like right*3.")
            actions += actions[-1:] * min(int(times) - 1, MAX_ACTIONS)
        _check_length(actions)
    if not actions:
        raise GridlabError("There are no actions. List some, such as: up, up, right.")
    return actions


def _check_length(actions: list[int]) -> None:
    if len(actions) > MAX_ACTIONS:
        raise GridlabError(f"A list can hold {MAX_ACTIONS:,} actions at most.")


def follow_actions(
    world: World, actions: str | Iterable[int | str], start: XY | None = None
) -> list[Spread]:
    """Item `k` is the spread after `k` moves, from `start` or from where episodes begin."""
    plan = _as_actions(actions)
    cells: Ints = world.starts if start is None else np.array([world.index(start)])
    if not len(cells) or world.kinds.flat[cells[0]] > TERMINAL:
        where = "anywhere in this world" if start is None else f"at {show_cell(start)}"
        raise GridlabError(f"The robot cannot begin {where}. It needs a floor cell.")
    mdp, restart = build_mdp(world), world.tiles.size
    chances = np.full(len(cells), 1 / len(cells))
    spreads: list[Spread] = []
    earned, paid, weight, kept = 0.0, 0.0, 1.0, 0
    for moves, action in enumerate([None, *plan]):
        if action is not None:
            going = mdp.kind[cells] < TERMINAL
            flows = chances[going, None] * chances_of(mdp, cells[going], 1 << action)
            earned += weight * float(np.sum(flows * mdp.pays[cells[going]]))
            weight *= world.discount
            lands, flows = mdp.lands[cells[going]].ravel(), flows.ravel()
            if fallen := flows[lands == restart].sum():
                flows = np.append(flows, np.full(len(mdp.starts), fallen / len(mdp.starts)))
                lands = np.append(lands, mdp.starts)
            cells, chances = _gathered(
                np.append(lands, cells[~going]), np.append(flows, chances[~going]), restart
            )
        ended = mdp.kind[cells] == TERMINAL
        exits = float(chances[ended] @ mdp.pays[cells[ended], 0])
        # Those that had ended before this move have been paid for their exit already.
        earned, paid = earned + weight * (exits - paid), exits
        spreads.append(
            Spread(world, moves, action, float(chances[ended].sum()), earned, cells, chances)
        )
        if (kept := kept + len(cells)) > MAX_KEPT:
            raise GridlabError(
                f"After {moves:,} moves the robot may be in {len(cells):,} cells, which is too "
                "many to follow further. Give fewer actions, or a single start."
            )
    return spreads


def _as_actions(actions: str | Iterable[int | str]) -> list[int]:
    if isinstance(actions, str):
        return parse_actions(actions)
    if not isinstance(actions, Iterable):
        raise GridlabError(f"Give a list of actions, such as 'up, right', not {actions!r:.40}.")
    plan: list[int] = []
    for a in actions:
        plan += parse_actions(a) if isinstance(a, str) else [checked_integer("An action", a, 0, 3)]
        _check_length(plan)
    return plan


def _gathered(lands: Ints, flows: Floats, n_cells: int) -> tuple[Ints, Floats]:
    """The cells that something flows to, and how much."""
    first = lands.min()
    totals = np.bincount(lands - first, flows)[: n_cells - first]
    reached = np.flatnonzero(totals)
    return (reached + first).astype(np.int32), np.asarray(totals[reached], np.float64)
