"""A run whose episode loop is a `Host`'s, in this process or another."""

from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

import numpy as np

from gridlab.core.learners.agents.host import Episode, LatestStep, ListedNames, Names, Report
from gridlab.core.learners.agents.loading import Description
from gridlab.core.learners.agents.stepper import Stepper
from gridlab.core.learners.machinery.episodes.step_limit import is_cut, is_paid_to_stay
from gridlab.core.learners.machinery.experience import EXIT, UNDECIDED
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.learners.machinery.state_remapping import StateRemapping
from gridlab.core.mdp.backup import greedy_arrows, highest
from gridlab.core.mdp.policy import Arrows
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.tables import CHOOSES, EXITS, action_counts, roles
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.settings import Settings

_ALL_ASKED = 10_000
"""Beyond this many states, an agent is asked only for its estimates of those that it has seen."""
_ALL_NAMED = 2_500
"""Naming this many states beforehand takes less time than a process needs to import NumPy."""


class Answers(NamedTuple):
    """What the agent last said."""

    estimates: Floats
    """(states, actions) from its `q_values`, or else (states, 1) from its `utility`."""
    asked_at: Ints
    """The step at which it said so."""


class AgentRun(LearnerRun):
    step_cost = 100
    can_copy = False

    def __init__(
        self,
        call: Callable[..., Any],
        agent: Description,
        world: Problem,
        method: str,
        settings: Settings,
    ) -> None:
        """`call` is the host's."""
        self._host, self._agent, self._gamma = call, agent, world.discount
        super().__init__(world, method, settings)
        *rows, width = world.layout.shape
        facts = {"gamma": world.discount, "discount": world.discount, "width": width}
        facts |= {"height": rows[0] if rows else 1, "n_actions": world.mdp.n_actions}
        call("create", {**settings, **facts})

    def _enter(self) -> None:
        super()._enter()
        mdp, layout = self.rollout.played, self.world.layout
        names: Names = layout
        if mdp.n_states <= _ALL_NAMED:
            names = ListedNames(layout, range(mdp.n_states))
        self._host("enter", Stepper(mdp), names, layout.actions * (EXITS in mdp.role))

    def _new_memory(self) -> Answers:
        n, columns = self.mdp.n_states, self.mdp.n_actions if self._agent.has_q else 1
        return Answers(np.zeros((n, columns)), np.full(n, -1))

    def _carry_memory(self, old: Answers, remapping: StateRemapping) -> None:
        """The agent knows states by their names, and is simply asked again."""

    # Running.

    def _run_loop(self, steps: int, episodes: int) -> None:
        now, limit = self.rollout.now, self.rollout.environment.limit
        episode = Episode(*(now[name].item() for name in Episode._fields))
        given = (
            LatestStep(*(now[name].item() for name in LatestStep._fields)) if now["given"] else None
        )
        forced = None if now["a"] == UNDECIDED else int(now["a"])
        lengths = limit.soonest, limit.latest
        self._take_note(self._host("run", episode, (steps, episodes), *lengths, forced, given))
        if not given and now["length"] and now["length"] % limit.soonest == 0:
            self._cut_if_endless()

    def _take_note(self, report: Report) -> None:
        now, tries = self.rollout.now, self.learner.tries
        for name, value in (report.episode._asdict() | report.latest._asdict()).items():
            now[name] = value
        now["a"] = UNDECIDED
        now["steps"] += len(report.taken)
        np.add.at(tries.reshape(-1), report.taken, 1)
        if report.finished:
            *logged, payments, last, ended = np.array(report.finished).T
            np.add.at(tries[:, EXIT], last[ended > 0].astype(int), 1)
            self.rollout.log[:, : len(last)] = logged
            now["logged"], now["episodes"] = len(last), now["episodes"] + len(last)
            now["rewarded"] |= payments.any()
            cuts = 0 if now["given"] else np.count_nonzero(ended == 0)
            now["cuts"], now["outlasted"] = now["cuts"] + cuts, now["outlasted"] + cuts

    def _cut_if_endless(self) -> None:
        self.rollout.find_ways_to_end(None)
        now, limit = self.rollout.now, self.rollout.environment.limit
        length, payments = int(now["length"]), int(now["payments"])
        if is_cut(limit, now["s"], length, payments, now["episodes"], now["outlasted"]):
            now["cuts"] += 1
            now["stayed"] += is_paid_to_stay(limit, length, payments)
            self.rollout.break_off()
            now["s"], now["over"] = self._host("next_episode")[0], True

    def retune(self, settings: Settings) -> bool:
        """The agent has taken its own settings in at birth."""
        own = self._agent.arguments & settings.keys()
        return all(settings[n] == self.settings[n] for n in own) and super().retune(settings)

    def state(self) -> NoReturn:
        raise GridlabError(
            f"What {self.method} has learned is in its own code, and cannot be saved."
        )

    # What there is to see.

    @property
    def notice(self) -> str:
        if self._gamma != self.world.discount and self._agent.arguments & {"gamma", "discount"}:
            return f"{self.method} was made for discount {self._gamma}. Reset to tell it anew."
        return super().notice

    def _estimates(self, states: Ints) -> Floats:
        """The agent's answers, which are kept until it takes a step."""
        estimates, asked_at = self.memory
        stale = (asked_at.take(states) != self.steps) & (roles(self.mdp, states) <= EXITS)
        if self.mdp.n_states > _ALL_ASKED:
            stale &= self.visits_at(states) > 0
        left = np.asarray(states)[stale].tolist()
        while left:
            answers = self._host("estimates", "q_values" if self._agent.has_q else "utility", left)
            asked, left = left[: len(answers)], left[len(answers) :]
            estimates[asked], asked_at[asked] = answers, self.steps
        answered: Floats = estimates.take(states, axis=0)
        return answered

    def _utilities(self, states: Ints) -> Floats:
        if self._agent.has_q or self._agent.has_utility:
            return highest(self._estimates(states))
        return np.full(np.shape(states), np.nan)

    def q_at(self, states: Ints) -> Floats | None:
        return self._of_choices(self._estimates(states), states) if self._agent.has_q else None

    def arrows_at(self, states: Ints) -> Arrows:
        q = self.q_at(states)
        if q is None:  # with no values to go by, its policy is what it has most often done
            q = self._of_choices(self.learner.tries.take(states, axis=0), states)
        return greedy_arrows(q, tie=0.0)

    def _of_choices(self, values: Floats | Ints, states: Ints) -> Floats:
        """nan for each action that cannot be chosen."""
        counts = action_counts(self.mdp, states) * (roles(self.mdp, states) == CHOOSES)
        return np.where(np.arange(self.mdp.n_actions) < np.expand_dims(counts, -1), values, np.nan)
