"""The robot's way through its episodes, as seen from outside the kernel."""

import copy
from bisect import bisect_left
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gridlab.core.learners.machinery.arrays import are_actions, within
from gridlab.core.learners.machinery.episodes.given_step import GivenStep
from gridlab.core.learners.machinery.episodes.loop import EPISODE_STATE, NO_CHECKPOINTS, Environment
from gridlab.core.learners.machinery.episodes.step_limit import StepLimit, nodes_that_can_end
from gridlab.core.learners.machinery.experience import EXIT, UNDECIDED, Terms
from gridlab.core.mdp.policy import Policy
from gridlab.core.mdp.problem import GIVEN, Problem, Step
from gridlab.core.mdp.sampling import new_sampler, sampler_of
from gridlab.core.mdp.tables import CHOOSES, ENDED, Mdp, roles
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.rng import Rng

LOG_CAPACITY = 1 << 15
"""Episodes that one call of the loop may finish: a few milliseconds' worth."""


class Episodes(NamedTuple):
    """One entry for each episode that ended or was cut short."""

    returns: Floats
    undiscounted: Floats
    lengths: Ints


def playable_mdp(problem: Problem) -> Mdp:
    if not len(problem.mdp.starts):
        raise GridlabError(
            "The robot has nowhere to begin: every cell is a wall, cliff or terminal. "
            "Add a floor or start cell."
        )
    return problem.mdp


class Rollout:
    """Owns the `Environment` that the episode loop runs on, and the episodes that it finishes."""

    def __init__(self) -> None:
        self.state = np.zeros(1, EPISODE_STATE)
        self.now = self.state[0]
        self.terms = np.zeros(len(Terms._fields))
        self.log = np.empty((3, 1))
        self.kept: list[Floats] = []
        """Finished episodes that have been moved out of `log`."""
        self.most_kept: int | None = None
        self.now["from_s"] = -1
        self._reset()

    def enter(self, problem: Problem, anywhere: bool, limit: StepLimit) -> None:
        """Take further steps in `problem`, from its starts or from `anywhere`."""
        self.mdp = mdp = playable_mdp(problem)
        if anywhere:
            starts = np.flatnonzero(roles(mdp) == CHOOSES).astype(np.int32)
            mdp = mdp._replace(starts=starts, start_chances=np.full(len(starts), 1 / len(starts)))
        self.played, self._start_bounds = mdp, np.cumsum(mdp.start_chances)[:-1]
        """`mdp`, with the starts that are really used."""
        sampler = new_sampler(mdp) if anywhere else sampler_of(problem)
        self._ended_elsewhere = self.now["episodes"] - self.now["cuts"]
        self.environment = Environment(
            sampler, mdp.gamma, limit, self.state, self.terms, self.log, NO_CHECKPOINTS
        )

    @property
    def has_ended(self) -> bool:
        """Whether an episode has come to an ending in this problem."""
        return bool(self.now["episodes"] - self.now["cuts"] > self._ended_elsewhere)

    def could_resume(self, now: Any, action_counts: Ints) -> bool:
        """Whether a saved EPISODE_STATE refers only to what exists."""
        has_moved = now["from_s"] >= 0
        return bool(
            are_actions(now["s"], 0 if now["a"] == UNDECIDED else now["a"], action_counts)
            and (not has_moved or are_actions(now["from_s"], now["by_a"], action_counts))
            and (not has_moved or within(now["s_next"], 0, len(action_counts)))
            and (not has_moved or within(now["outcome"], 0, len(self.mdp.label)))
            and min(now["steps"], now["episodes"], now["length"]) >= 0 == now["logged"]
        )

    def resumed(self, state: NDArray[Any], terms: Floats, finished: Floats) -> Self:
        """Another in the same problem, which takes these arrays for its own."""
        twin = copy.copy(self)
        twin.state, twin.now, twin.terms = state, state[0], terms
        twin.log, twin.kept = np.empty((3, 1)), [finished]
        twin.environment = self.environment._replace(
            state=state, terms=terms, log=twin.log, checkpoints=NO_CHECKPOINTS
        )
        return twin

    def prepare(self, followed: Policy | None, episodes: int = LOG_CAPACITY) -> None:
        """Get ready for a call of the loop that finishes at most so many episodes."""
        self._empty_log()
        if self.log.shape[1] < episodes:
            self.log = np.empty((3, min(2 * episodes, LOG_CAPACITY)))
            self.environment = self.environment._replace(log=self.log)
        limit = self.environment.limit
        if self.now["length"] + 1 >= limit.soonest < limit.latest:
            self.find_ways_to_end(followed)

    def find_ways_to_end(self, followed: Policy | None) -> None:
        limit = self.environment.limit
        if not len(limit.can_end):
            limit = limit._replace(can_end=nodes_that_can_end(self.mdp, followed))
            self.environment = self.environment._replace(limit=limit)

    def _empty_log(self) -> None:
        if self.now["logged"]:
            self.kept.append(self.log[:, : self.now["logged"]].copy())
            self.now["logged"] = 0
        if self.most_kept is not None and len(self.kept) > 1:
            self.kept = [np.concatenate(self.kept, axis=1)[:, -1 - self.most_kept :]]

    def finished(self, forget: bool = False) -> Floats:
        """(3, episodes), as in the log."""
        self._empty_log()
        finished = np.concatenate([np.empty((3, 0)), *self.kept], axis=1)
        if forget:
            self.kept = []
        if self.most_kept is not None:
            return finished[:, max(finished.shape[1] - self.most_kept, 0) :]
        return finished

    def steer(self, action: int) -> None:
        """Make `action` the next one."""
        # Overruling an action that the learner has counted on breaks its chain of credit.
        self.now["first"] |= self.now["a"] not in (UNDECIDED, action)
        self.now["a"] = action

    def dictate(self, step: GivenStep) -> None:
        """Make `step` the next one. It names its action and its reward."""
        mdp, now = self.mdp, self.now
        s_next = mdp.n_states if step.s_next is None else step.s_next
        role = mdp.role[mdp.pattern[s_next]]
        if step.s != now["s"] or not now["given"]:
            self.break_off()
        now["s"], now["a"], now["r"], now["s_next"] = step.s, step.a, step.r, s_next
        now["ended"], now["over"] = role == ENDED, role == ENDED or step.cut
        chosen = UNDECIDED if step.a_next is None else step.a_next
        now["a_next"] = chosen if role == CHOOSES else EXIT

    @property
    def latest(self) -> Step | None:
        now = self.now
        if now["from_s"] < 0:
            return None
        label = GIVEN if now["given"] else int(self.mdp.label[now["outcome"]])
        s, a, s_next = int(now["from_s"]), int(now["by_a"]), int(now["s_next"])
        return Step(s, a, label, float(now["r"]), s_next, bool(now["ended"]))

    def break_off(self) -> None:
        """Stop the episode, if it has begun."""
        now = self.now
        if now["length"]:
            self._empty_log()
            self.log[:, 0] = now["discounted"], now["undiscounted"], now["length"]
            now["logged"], now["episodes"] = 1, now["episodes"] + 1
            now["rewarded"] |= now["payments"] > 0
        self._reset()

    def begin(self, rng: Rng) -> None:
        """Begin an episode without a kernel, which might have to be compiled."""
        self.break_off()
        luck = float(rng[0]) / 2.0**64  # the generator's state is as random as its next draw
        self.now["s"] = self.played.starts[bisect_left(self._start_bounds, luck)]

    def _reset(self) -> None:
        now = self.now
        now["a"], now["first"], now["weight"] = UNDECIDED, True, 1
        now["length"] = now["payments"] = now["discounted"] = now["undiscounted"] = 0
