"""A model of the world, estimated by counting what each action has led to."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.learners.machinery.arrays import are_actions, within
from gridlab.core.learners.machinery.experience import Experience
from gridlab.core.learners.machinery.learner import Learner, discount
from gridlab.core.learners.machinery.state_remapping import REMEMBERED
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.tables import EXITS, roles
from gridlab.core.support.arrays import Floats, Ints, grown
from gridlab.core.support.kernels import helper, kernel
from gridlab.core.support.rng import Rng, uniform

NONE = 0
"""Ends a list of outcomes. The outcome of that number is never used."""

OUTCOME = np.dtype(  # unsigned, which spares each index a test for negatives
    [
        ("s", "u4"),
        ("a", "u4"),
        ("s_next", "u4"),
        ("sibling", "u4"),  # the next outcome of the same (s, a)
        ("other_way_in", "u4"),  # the next outcome with the same s_next
        ("count", "f8"),
        ("reward", "f8"),  # the mean
    ],
    align=True,
)


class EstimatedModel(NamedTuple):
    """Only outcomes that have happened take up room, and they are linked both ways."""

    outcomes: NDArray[Any]
    size: Ints
    """(1,): how many of `outcomes` are in use."""
    first: NDArray[np.uint32]
    """(states, actions): the first outcome of each action."""
    way_in: NDArray[np.uint32]
    """(states,): the first outcome that leads to each state."""
    counts: Floats
    """(states, actions): the sum of the counts of each action's outcomes."""

    @property
    def seen(self) -> NDArray[Any]:
        return self.outcomes[1 : self.size[0]]

    def is_sound(self, action_counts: Ints) -> bool:
        """Also that no list runs in a circle: siblings come later, and other ways in earlier."""
        seen = self.seen
        own = 1 + np.arange(len(seen))
        return (
            within(self.size, 1, len(self.outcomes) + 1)
            and are_actions(seen["s"], seen["a"], action_counts)
            and within(seen["s_next"], 0, len(action_counts))
            and bool(((seen["sibling"] == NONE) | (seen["sibling"] > own)).all())
            and within(seen["other_way_in"], 0, own)
            and all(
                within(links, 0, self.size[0])
                for links in (self.first, self.way_in, seen["sibling"])
            )
            and np.array_equal(self.counts > 0, self.first != NONE)
            and self.outcomes[:1].tolist() == np.zeros(1, OUTCOME).tolist()
        )


@dataclass(frozen=True)
class Transition:
    """A line of the estimated table."""

    s: Any
    """The name of a state."""
    a: int | None
    """None for the exit."""
    s_next: Any
    """None for the end of the episode."""
    count: float
    """How often it happened. A change of world scales old counts down."""
    probability: float
    reward: float
    """The mean."""
    action: str = field(default="", compare=False)
    """The name of `a`."""


def new_model(states: int, actions: int) -> EstimatedModel:
    first, way_in = np.zeros((states, actions), np.uint32), np.zeros(states, np.uint32)
    counts = np.zeros(first.shape)
    return EstimatedModel(np.zeros(1, OUTCOME), np.ones(1, np.int64), first, way_in, counts)


def with_room(model: EstimatedModel, steps: int) -> EstimatedModel:
    return model._replace(outcomes=grown(model.outcomes, model.size[0], steps))


@helper
def observe(model: EstimatedModel, step: Experience) -> None:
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
def look_ahead(learner: Learner, model: EstimatedModel, u: Floats, s: int, a: int) -> float:
    """Σ P(s′|s,a) (r + γ U(s′)) under the estimated model, for an action that has been tried."""
    total, i = 0.0, model.first[s, a]
    while i != NONE:
        outcome = model.outcomes[i]
        r, s_next = outcome["reward"], outcome["s_next"]
        total += outcome["count"] * (r + discount(learner, r, u[s_next]) * u[s_next])
        i = outcome["sibling"]
    return float(total / model.counts[s, a])


@helper
def weigh_actions(learner: Learner, model: EstimatedModel, q: Floats, u: Floats, s: int) -> None:
    """Work out Q(s, ·) from U and the model. An untried action keeps the value that it has."""
    for a in range(q.shape[1]):
        if model.counts[s, a] > 0:
            q[s, a] = look_ahead(learner, model, u, s, a)


@kernel
def weigh_states(
    learner: Learner, model: EstimatedModel, q: Floats, u: Floats, states: Ints
) -> None:
    for s in states:
        weigh_actions(learner, model, q, u, s)


@helper
def imagine(model: EstimatedModel, rng: Rng, s: int, a: int) -> tuple[float, int]:
    """Draw r and s′ for an action that has been tried."""
    outcome = model.outcomes[model.first[s, a]]
    draw = uniform(rng) * model.counts[s, a]
    while draw >= outcome["count"] and outcome["sibling"] != NONE:
        draw -= outcome["count"]
        outcome = model.outcomes[outcome["sibling"]]
    return outcome["reward"], outcome["s_next"]


def carried_model(old: EstimatedModel, states: Ints, empty: EstimatedModel) -> EstimatedModel:
    """The model in a changed world: without the states that have gone, and open to correction."""
    seen = old.seen.copy()
    seen["count"] *= np.minimum(1, REMEMBERED / old.counts[seen["s"], seen["a"]])
    seen = seen[(states[seen["s"]] >= 0) & (states[seen["s_next"]] >= 0)]
    seen["s"], seen["s_next"] = states[seen["s"]], states[seen["s_next"]]
    np.add.at(empty.counts, (seen["s"], seen["a"]), seen["count"])
    pairs, numbers = seen["s"] * empty.first.shape[1] + seen["a"], 1 + np.arange(len(seen))
    seen["sibling"] = _link(pairs, numbers, empty.first.ravel())
    seen["other_way_in"][::-1] = _link(seen["s_next"][::-1], numbers[::-1], empty.way_in)
    empty.size[0] += len(seen)
    return empty._replace(outcomes=np.concatenate([empty.outcomes, seen], dtype=OUTCOME))


def _link(keys: Ints, numbers: Ints, heads: Ints) -> Ints:
    """Chain the outcomes that share a key: fill in `heads`, and return what follows each."""
    order = np.argsort(keys, kind="stable")
    continues = keys[order[:-1]] == keys[order[1:]]
    following = np.full(len(keys), NONE)
    following[order[:-1][continues]] = numbers[order[1:][continues]]
    used, firsts = np.unique(keys, return_index=True)
    heads[used] = numbers[firsts]
    return following


def transition_table(model: EstimatedModel, problem: Problem, at: Any) -> tuple[Transition, ...]:
    """The outcomes seen from the state named `at`, or from all: by state, action and likelihood."""
    layout, mdp = problem.layout, problem.mdp
    seen = model.seen if at is None else model.outcomes[_outcomes_from(model, layout.state(at))]
    seen = seen[np.lexsort((-seen["count"], seen["a"], seen["s"]))]
    lines = seen[["s", "a", "s_next", "count", "reward"]].tolist()
    return tuple(
        Transition(
            layout.name(s),
            None if role == EXITS else a,
            layout.name(s_next) if s_next < mdp.n_states else None,
            count,
            count / float(model.counts[s, a]),
            reward,
            layout.action_names(s)[a],
        )
        for (s, a, s_next, count, reward), role in zip(lines, roles(mdp, seen["s"]), strict=True)
    )


def _outcomes_from(model: EstimatedModel, s: int) -> list[int]:
    numbers = []
    for i in model.first[s]:
        while i != NONE:
            numbers.append(i)
            i = model.outcomes[i]["sibling"]
    return numbers
