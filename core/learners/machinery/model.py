"""A model of the world, estimated by counting what each action has led to."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.learners.machinery.experience import Experience
from gridlab.core.learners.machinery.schedules import REMEMBERED
from gridlab.core.learners.machinery.tables import Knobs
from gridlab.core.support.arrays import Floats, Ints, grown
from gridlab.core.support.kernels import helper, kernel
from gridlab.core.support.rng import Rng, uniform
from gridlab.core.world.cell import XY
from gridlab.core.world.world import World

NONE = 0
"""Ends a list of outcomes. The outcome of that number is never used."""

OUTCOME = np.dtype(
    [
        ("s", "i4"),
        ("a", "i4"),
        ("s_next", "i4"),
        ("sibling", "i4"),  # the next outcome of the same (s, a)
        ("other_way_in", "i4"),  # the next outcome with the same s_next
        ("count", "f8"),
        ("reward", "f8"),  # the mean
    ],
    align=True,
)


class Model(NamedTuple):
    """Only outcomes that have happened take up room, and they are linked both ways."""

    outcomes: NDArray[Any]
    size: Ints
    """(1,): how many of `outcomes` are in use."""
    first: NDArray[np.int32]
    """(states, 4): the first outcome of each action."""
    way_in: NDArray[np.int32]
    """(states,): the first outcome that leads to each state."""
    counts: Floats
    """(states, 4): the sum of the counts of each action's outcomes."""


@dataclass(frozen=True)
class Transition:
    """A line of the estimated table."""

    s: XY
    a: int | None
    """None for the exit."""
    s_next: XY | None
    """None for the end of the episode."""
    count: float
    """How often it happened. A change of world scales old counts down."""
    probability: float
    reward: float
    """The mean."""


def new_model(states: int) -> Model:
    first, way_in = np.zeros((states, 4), np.int32), np.zeros(states, np.int32)
    return Model(np.zeros(1, OUTCOME), np.ones(1, np.int64), first, way_in, np.zeros((states, 4)))


def with_room(model: Model, steps: int) -> Model:
    return model._replace(outcomes=grown(model.outcomes, model.size[0], steps))


@helper
def observe(model: Model, step: Experience) -> None:
    """Count one more (s, a, s′), and fold r into its mean reward."""
    outcomes, s, a, s_next = model.outcomes, step.s, step.a, step.s_next
    previous, i = NONE, model.first[s, a]
    while i != NONE and outcomes[i]["s_next"] != s_next:
        previous, i = i, outcomes[i]["sibling"]
    if i == NONE:
        i = model.size[0]
        model.size[0] += 1
        new = outcomes[i]
        new["s"], new["a"], new["s_next"], new["other_way_in"] = s, a, s_next, model.way_in[s_next]
        model.way_in[s_next] = i
        if previous == NONE:
            model.first[s, a] = i
        else:
            outcomes[previous]["sibling"] = i
    outcome = outcomes[i]
    model.counts[s, a] += 1
    outcome["count"] += 1
    outcome["reward"] += (step.r - outcome["reward"]) / outcome["count"]


@helper
def discount(knobs: Knobs, r: float) -> float:
    return knobs.gamma if r else knobs.idle_gamma


@helper
def look_ahead(model: Model, u: Floats, knobs: Knobs, s: int, a: int) -> float:
    """Σ P(s′|s,a) (r + γ U(s′)) under the estimated model, for an action that has been tried."""
    total, i = 0.0, model.first[s, a]
    while i != NONE:
        outcome = model.outcomes[i]
        r, s_next = outcome["reward"], outcome["s_next"]
        total += outcome["count"] * (r + discount(knobs, r) * u[s_next])
        i = outcome["sibling"]
    return float(total / model.counts[s, a])


@helper
def weigh_actions(model: Model, q: Floats, u: Floats, knobs: Knobs, s: int) -> None:
    """Work out Q(s, ·) from U and the model. An untried action keeps the value that it has."""
    for a in range(4):
        if model.counts[s, a] > 0:
            q[s, a] = look_ahead(model, u, knobs, s, a)


@kernel
def weigh_cells(model: Model, q: Floats, u: Floats, knobs: Knobs, cells: Ints) -> None:
    for s in cells:
        weigh_actions(model, q, u, knobs, s)


@helper
def imagine(model: Model, rng: Rng, s: int, a: int) -> tuple[float, int]:
    """Draw r and s′ for an action that has been tried."""
    outcome = model.outcomes[model.first[s, a]]
    draw = uniform(rng) * model.counts[s, a]
    while draw >= outcome["count"] and outcome["sibling"] != NONE:
        draw -= outcome["count"]
        outcome = model.outcomes[outcome["sibling"]]
    return outcome["reward"], outcome["s_next"]


def carried_model(old: Model, states: Ints) -> Model:
    """The model in a changed world: without the cells that have gone, and open to correction."""
    seen = old.outcomes[1 : old.size[0]].copy()
    seen["count"] *= np.minimum(1, REMEMBERED / old.counts[seen["s"], seen["a"]])
    seen["s"], seen["s_next"] = states[seen["s"]], states[seen["s_next"]]
    seen = seen[(seen["s"] >= 0) & (seen["s_next"] >= 0)]
    model = new_model(int(states[-1]) + 1)
    np.add.at(model.counts, (seen["s"], seen["a"]), seen["count"])
    seen["sibling"] = _link(seen["s"] * 4 + seen["a"], model.first.ravel())
    seen["other_way_in"] = _link(seen["s_next"], model.way_in)
    model.size[0] += len(seen)
    return model._replace(outcomes=np.concatenate([model.outcomes, seen], dtype=OUTCOME))


def _link(keys: Ints, heads: Ints) -> Ints:
    """Chain the outcomes that share a key: fill in `heads`, and return what follows each."""
    order = np.argsort(keys, kind="stable")
    continues = keys[order[:-1]] == keys[order[1:]]
    following = np.full(len(keys), NONE)
    following[order[:-1][continues]] = order[1:][continues] + 1
    used, firsts = np.unique(keys, return_index=True)
    heads[used] = firsts + 1
    return following


def transition_table(model: Model, world: World, at: XY | None) -> tuple[Transition, ...]:
    """The outcomes seen from `at`, or from everywhere, by cell, action and likelihood."""
    numbers = (
        list(range(1, model.size[0])) if at is None else _outcomes_from(model, world.index(at))
    )
    table = [
        Transition(
            world.xy(s),
            None if world[world.xy(s)].terminal else a,
            world.xy(s_next) if s_next < world.tiles.size else None,
            count,
            count / float(model.counts[s, a]),
            reward,
        )
        for s, a, s_next, _, _, count, reward in model.outcomes[numbers].tolist()
    ]
    return tuple(sorted(table, key=lambda line: (line.s, line.a or 0, -line.count)))


def _outcomes_from(model: Model, s: int) -> list[int]:
    numbers = []
    for i in model.first[s]:
        while i != NONE:
            numbers.append(i)
            i = model.outcomes[i]["sibling"]
    return numbers
