"""The one episode loop. A method supplies how it chooses and how it updates."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.learners.machinery.episodes.step_limit import StepLimit, is_cut, is_paid_to_stay
from gridlab.core.learners.machinery.experience import EXIT, UNDECIDED, Experience, Terms
from gridlab.core.learners.machinery.exploration.tours import (
    NEVER,
    next_phase,
    note_tour_step,
    tour_action,
)
from gridlab.core.learners.machinery.learner import AUTOMATIC, Learner
from gridlab.core.mdp.sampling import Sampler, sample_start, sample_step
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import helper, kernel_factory

EPISODE_STATE = np.dtype(
    [
        # The run so far.
        ("steps", "i8"),
        ("given_steps", "i8"),
        ("episodes", "i8"),
        ("logged", "i8"),  # how many episodes wait in the log
        ("cuts", "i8"),
        ("outlasted", "i8"),  # cuts at the latest step that the limit allows
        ("stayed", "i8"),  # cuts of a robot that was paid for staying
        ("rewarded", "?"),  # whether a finished episode has had a reward above 0
        # The episode under way.
        ("s", "i8"),
        ("a", "i8"),  # the action already settled on, or UNDECIDED
        ("first", "?"),  # whether the next step starts afresh
        ("length", "i8"),
        ("payments", "i8"),  # how many of its rewards were above 0
        ("discounted", "f8"),
        ("undiscounted", "f8"),
        ("weight", "f8"),  # γ to the power of the length
        # The latest step. For a given one, the caller fills in all from `r` on.
        ("from_s", "i8"),  # -1 if there is none
        ("by_a", "i8"),
        ("outcome", "i8"),
        ("touring", "?"),
        ("r", "f8"),
        ("s_next", "i8"),
        ("ended", "?"),
        ("over", "?"),  # ended, or cut short
        ("given", "?"),
        ("a_next", "i8"),
    ],
    align=True,
)


class Checkpoints(NamedTuple):
    """Copies of the estimates that the loop takes after chosen episodes, without stopping.

    Stopping to look costs more than a short run's learning, and holds the GIL.
    """

    episodes: Ints
    """Ascending, counted from the beginning of the run."""
    estimates: Floats
    """The learner's own table, flat."""
    copies: Floats
    """(episodes, size of `estimates`)"""


NO_CHECKPOINTS = Checkpoints(np.zeros(0, np.int64), np.zeros(0), np.zeros((0, 0)))


class Environment(NamedTuple):
    """The world's side of a run, which update rules never see."""

    sampler: Sampler
    gamma: float
    limit: StepLimit
    state: NDArray[Any]
    """One EPISODE_STATE record: all that is needed to carry on, so a run can pause anywhere."""
    terms: Floats
    """The fields of the latest update's `Terms`."""
    log: Floats
    """(3, capacity): the return, undiscounted return and length of each finished episode."""
    checkpoints: Checkpoints


Choose = Callable[[Learner, Any, int], int]
"""From the learner, its memory and a state, to an action."""
UpdateRule = Callable[[Learner, Any, Experience], Terms]
Budget = tuple[int, int]
"""The most steps to take and episodes to finish: at least one of each."""


@helper
def _next_checkpoint(checkpoints: Checkpoints, episodes: int) -> tuple[int, int]:
    """The place and the episode of the first to come after so many `episodes`."""
    for place, episode in enumerate(checkpoints.episodes):
        if episode > episodes:
            return place, episode
    return 0, NEVER


@kernel_factory
def episode_loop(choose: Choose, update: UpdateRule, actions: int) -> Callable[..., None]:
    """The kernel of a method. It is faster for a given number of `actions` than for 0, or any."""

    def loop(environment: Environment, learner: Learner, memory: Any, budget: Budget) -> None:
        """Act and learn until the budget is spent, or the step limit needs its `can_end`."""
        sampler, limit, now = environment.sampler, environment.limit, environment.state[0]
        rng, tours, schedule = learner.rng, learner.tours, learner.tours.schedule[0]
        s, a, first, given = now["s"], now["a"], now["first"], now["given"]
        length, payments, weight = now["length"], now["payments"], now["weight"]
        discounted, undiscounted = now["discounted"], now["undiscounted"]
        takes_tours = learner.settings.exploration.kind == AUTOMATIC
        tour_next, phase_left = (
            (schedule["touring"], schedule["left"]) if takes_tours else (False, NEVER)
        )
        steps_left, last_episode = budget[0], now["episodes"] + budget[1]
        pause_at = (
            NEVER if len(limit.can_end) or limit.soonest == limit.latest else limit.soonest - 1
        )
        place, due = _next_checkpoint(environment.checkpoints, now["episodes"])
        # Knowing these, the compiler unrolls loops, and drops tests for negative indices.
        n_actions = actions or learner.tries.shape[1]
        assert learner.tries.shape[1] == tours.novelty.shape[1] == n_actions
        assert memory[0].ndim == 1 or memory[0].shape[-1] == n_actions
        while True:
            assert s >= 0
            touring = tour_next
            if touring:
                a = tour_action(tours, rng, s)
            elif a == UNDECIDED:
                a = choose(learner, memory, s)
            assert a >= 0
            length += 1
            if given:
                outcome, r, s_next, ended = 0, now["r"], now["s_next"], now["ended"]
                over, a_next = now["over"], now["a_next"]
            else:
                outcome, r, s_next, ended = sample_step(sampler, rng, s, a)
                over, a_next = ended, UNDECIDED
                if length >= limit.soonest and not ended:
                    over = is_cut(
                        limit, s_next, length, payments, now["episodes"], now["outlasted"]
                    )
                    now["cuts"] += over
                    now["outlasted"] += length >= limit.latest
                    now["stayed"] += is_paid_to_stay(limit, length, payments)
            assert s_next >= 0
            phase_left -= 1
            if phase_left == 0:
                tour_next = not touring
                phase_left = next_phase(tours, rng, tour_next)

            learner.tries[s, a] += 1
            last = over or tour_next
            step = Experience(s, a, r, s_next, ended, first, last, touring, given, a_next)
            terms = update(learner, memory, step)

            discounted, undiscounted = discounted + weight * r, undiscounted + r
            payments += 1 if r > 0 else 0
            # Left to shrink, the weight would stick at a subnormal, which is slow to multiply.
            weight = weight * environment.gamma if weight > 1e-200 else 0.0
            s, a, first = s_next, terms.a_next, last
            steps_left -= 1
            stop = steps_left == 0 or length == pause_at
            if over:
                learner.tries[s_next, EXIT] += ended
                if takes_tours and ended and not touring:
                    schedule["idle"] = schedule["circling"] = 0
                log, i = environment.log, now["logged"]
                log[0, i], log[1, i], log[2, i] = discounted, undiscounted, length
                now["logged"], now["episodes"] = i + 1, now["episodes"] + 1
                now["rewarded"] |= payments > 0
                length, payments, weight, discounted, undiscounted = 0, 0, 1.0, 0.0, 0.0
                s, a = sample_start(sampler, rng), UNDECIDED
                if now["episodes"] == due:
                    for i, estimate in enumerate(environment.checkpoints.estimates):
                        environment.checkpoints.copies[place, i] = estimate
                    place, due = _next_checkpoint(environment.checkpoints, due)
                stop |= now["episodes"] == last_episode
            if touring:
                note_tour_step(tours, step.s, step.a, s)
            if stop:
                break

        now["steps"] += budget[0] - steps_left
        now["s"], now["a"], now["first"] = s, a, first
        now["length"], now["payments"], now["weight"] = length, payments, weight
        now["discounted"], now["undiscounted"] = discounted, undiscounted
        now["from_s"], now["by_a"], now["outcome"], now["touring"] = (
            step.s,
            step.a,
            outcome,
            touring,
        )
        now["r"], now["s_next"], now["ended"], now["over"] = r, s_next, ended, over
        if takes_tours:
            schedule["touring"], schedule["left"] = tour_next, phase_left
        out = environment.terms
        out[0], out[1], out[2], out[3], out[4], out[5], out[6] = terms

    return loop
