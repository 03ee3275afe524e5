"""The one episode loop. A method supplies how it chooses and how it updates."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.learners.machinery.checkpoints import Album, fill_page, next_page
from gridlab.core.learners.machinery.experience import EXIT, UNDECIDED, Change, Experience
from gridlab.core.learners.machinery.tables import Learner
from gridlab.core.support.arrays import Floats
from gridlab.core.support.kernels import template
from gridlab.core.support.rng import below
from gridlab.core.world.legacy_mdp import DIRECTIONS, Mdp, sample_step

WALK = np.dtype(
    [
        # Where the run has got to.
        ("s", "i8"),
        ("a", "i8"),  # the action already settled on, or UNDECIDED
        ("first", "?"),  # whether the next step starts afresh
        ("length", "i8"),
        ("discounted", "f8"),
        ("undiscounted", "f8"),
        ("weight", "f8"),  # γ to the power of the length
        # The latest step. For a given one, the caller fills in all but the first three.
        ("from_s", "i8"),
        ("by_a", "i8"),
        ("direction", "i8"),
        ("r", "f8"),
        ("s_next", "i8"),
        ("ended", "?"),
        ("last", "?"),
        ("given", "?"),
        ("a_next", "i8"),
    ],
    align=True,
)


class Course(NamedTuple):
    """The world's side of a run, which update rules never see."""

    mdp: Mdp
    begins: NDArray[np.int32]
    """Where episodes begin."""
    max_steps: int
    walk: NDArray[Any]
    """One WALK record: all that is needed to carry on, so that a run can pause anywhere."""
    log: Floats
    """(3, capacity): the return, undiscounted return and length of each episode of a call."""
    album: Album


Limits = tuple[int, int, int]
"""The most steps to take and episodes to finish, at least one of each; and the episodes so far."""
Progress = tuple[int, int, tuple[Any, ...]]
"""Steps taken, episodes finished, and the fields of the last update's `Change`."""


@template
def episode_loop(
    choose: Callable[[Learner, Any, int], int],
    update: Callable[[Learner, Any, Experience], Change],
    course: Course,
    learner: Learner,
    memory: object,
    limits: Limits,
) -> Progress:
    """Act and learn until either of `limits` is reached."""
    mdp, walk, rng, log = course.mdp, course.walk[0], learner.rng, course.log
    s, a, first, given = walk["s"], walk["a"], walk["first"], walk["given"]
    length, weight = walk["length"], walk["weight"]
    discounted, undiscounted = walk["discounted"], walk["undiscounted"]
    steps_left, episodes = limits[0], 0
    page, due = next_page(course.album, limits[2])
    # Knowing these, the compiler drops multiplications and tests for negative indices.
    assert learner.q.shape[1] == learner.tries.shape[1] == 4
    assert mdp.lands.shape[1] == mdp.pays.shape[1] == DIRECTIONS
    while True:
        assert s >= 0
        a = (choose(learner, memory, s) if a == UNDECIDED else a) & 3
        length += 1
        if given:
            direction, r, s_next, ended = a, walk["r"], walk["s_next"], walk["ended"]
            last, a_next = walk["last"], walk["a_next"]
        else:
            direction, r, s_next, ended = sample_step(mdp, rng, s, a)
            last, a_next = ended or length >= course.max_steps, UNDECIDED
        assert s_next >= 0

        learner.tries[s, a] += 1
        step = Experience(s, a, r, s_next, ended, first, last, given, a_next)
        change = update(learner, memory, step)

        discounted, undiscounted = discounted + weight * r, undiscounted + r
        # Left to shrink, the weight would stick at a subnormal number, which is slow to multiply.
        weight = weight * mdp.gamma if weight > 1e-200 else 0.0
        s, a, first = s_next, change.a_next, last
        steps_left -= 1
        if last:
            learner.tries[s_next, EXIT] += ended
            log[0, episodes], log[1, episodes], log[2, episodes] = discounted, undiscounted, length
            episodes += 1
            length, weight, discounted, undiscounted = 0, 1.0, 0.0, 0.0
            s, a = course.begins[below(rng, len(course.begins))], UNDECIDED
            if limits[2] + episodes == due:
                fill_page(course.album, page, learner, mdp)
                page, due = next_page(course.album, due)
            if episodes == limits[1]:
                break
        if steps_left == 0:
            break

    walk["s"], walk["a"], walk["first"] = s, a, first
    walk["length"], walk["weight"] = length, weight
    walk["discounted"], walk["undiscounted"] = discounted, undiscounted
    walk["from_s"], walk["by_a"], walk["direction"] = step.s, step.a, direction
    walk["r"], walk["s_next"], walk["ended"], walk["last"] = r, s_next, ended, last
    return limits[0] - steps_left, episodes, change[:]
