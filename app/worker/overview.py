"""Where the exact policy goes, and what a beginner should hear if that is not to the goal."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gridlab.core.analysis.occupancy import Route, flows, route
from gridlab.core.exact.policies import as_policy
from gridlab.core.mdp.results import Solution
from gridlab.core.series.picks import telling_cells
from gridlab.core.support.arrays import Ints
from gridlab.core.support.numbers import round_step, show_setting
from gridlab.core.support.work import Work
from gridlab.core.world.cell import TERMINAL, XY, show_cell
from gridlab.core.world.world import World

NEGLIGIBLE = 0.01
"""A chance of ending somewhere, or a share of the goal's reward that is felt at the start."""
ALMOST_ONE = 1 - 1e-9
"""A discount under which a walk gets wherever it can."""


@dataclass(frozen=True)
class Advice:
    text: str
    remedy: str = ""
    """The label of the button that makes `edit`."""
    edit: Callable[[World], World] | None = None
    cell: XY | None = None
    """The one that the text is about."""


@dataclass(frozen=True, eq=False)
class Overview:
    route: Route
    goals: Ints
    """The flat cells that count as arriving: the best paid of the terminals that it ends in."""
    advice: Advice | None
    picks: tuple[XY, ...]
    """Cells worth plotting: a learner may never visit those off the route."""

    def arrivals(self, of: Route) -> float:
        """The chance that a policy with this route ends at a goal."""
        return float(of.traversals[np.isin(of.destination, self.goals)].sum())


def overview_of(exact: Solution[World], is_best: bool) -> Work[Overview]:
    world = exact.world
    way = yield from route(world, exact)
    ends = world.kinds.ravel() == TERMINAL
    pays = world.layer(
        lambda c: world.living_reward if c.reward is None else c.reward, float
    ).ravel()
    arrivals = np.bincount(way.destination, way.traversals, len(ends)) * ends
    # A pit is no goal, even for a policy that chooses it.
    prizes = ends & ((pays > 0) | (pays >= pays[ends].max(initial=-np.inf)))
    reached = prizes & (arrivals > NEGLIGIBLE)
    chosen = reached if reached.any() else prizes
    goals = np.flatnonzero(chosen & (pays >= pays[chosen].max(initial=-np.inf)))
    advice = None
    if is_best and not world.layout.situations.ghosts:
        if arrivals.sum() < 0.5:
            advice = yield from _on_never_finishing(world, way, goals)
        elif reached.any() and world.discount ** (length := way.traversals.sum()) < NEGLIGIBLE:
            advice = _too_far(world, length)
    return Overview(way, goals, advice, _on_route(world, way, goals))


def _on_route(world: World, way: Route, goals: Ints) -> tuple[XY, ...]:
    usual = telling_cells(world)
    if world.layout.situations.count > 1:
        return usual
    kept = [at for at in usual[1:] if world.index(at) in way.origin]
    last_steps = np.isin(way.destination, goals) * way.traversals
    if last_steps.any() and not kept:
        kept = [world.xy(way.origin[last_steps.argmax()])]
    return tuple(dict.fromkeys((*usual[:1], *kept)))


def _on_never_finishing(world: World, way: Route, goals: Ints) -> Work[Advice | None]:
    own = world.layer(lambda cell: (cell.kind < TERMINAL and cell.reward) or 0, float).ravel()
    visited = np.append(way.destination, world.starts)
    if own[tile := visited[own[visited].argmax()]] > max(world.living_reward, 0):
        at, reward = world.xy(tile), float(own[tile])
        text = (
            f"The best policy stays on the tile at {show_cell(at)} and never finishes, because "
            "that tile pays on every visit. A coin pays only once."
        )
        if world[at].has_item or world[at].start or world[at].portal:
            return Advice(text, cell=at)
        coin = replace(world[at], reward=None, coin=reward)
        return Advice(text, "Make it a coin", lambda it: it.paint(at, coin), at)
    if not len(goals) or world.discount == 1:
        return None  # the solver's own verdict explains what is infinite
    if world.living_reward > 0:
        return Advice(
            "Every step pays a living reward, so the best policy keeps away from every ending.",
            "Make steps cost",
            lambda it: it.replace(living_reward=World.living_reward),
        )
    anywhere = yield from flows(world.mdp, as_policy(world, "random"), ALMOST_ONE)
    if not np.isin(world.layout.places(anywhere.successor), goals).any():
        return Advice("No way leads from the start to the goal. Erase a wall to open one.")
    return Advice(
        "The best policy never finishes: here, ending is not worth what it costs or risks."
    )


def _too_far(world: World, length: float) -> Advice:
    discount = round(1 - 1 / round_step(length), 9)
    return Advice(
        f"The goal is too far away to matter at this discount: after about {length:,.0f} steps, "
        "next to nothing is left of its reward.",
        f"Raise the discount to {show_setting(discount)}",
        lambda it: it.replace(discount=discount),
    )
