"""What the passive and the active ADP runs have in common."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from gridlab.core.learners.machinery.episodes.given_step import GivenStep
from gridlab.core.learners.machinery.experience import Terms
from gridlab.core.learners.machinery.learner import Learner
from gridlab.core.learners.machinery.models.modelling import ModellingRun
from gridlab.core.learners.machinery.models.priority_queue import new_queue
from gridlab.core.learners.machinery.models.sweeping import AdpMemory, Utility, spread
from gridlab.core.learners.machinery.state_remapping import StateRemapping
from gridlab.core.learners.machinery.update import Arithmetic, figure
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import kernel_factory
from gridlab.core.support.numbers import counted

_MOST_BACKUPS = 20_000_000
"""For solving the model of given episodes: about a second's worth."""
_BACKUPS_A_CALL = 20_000
_LAST_DIGITS = 1e-13
_TERMS_SHOWN = 6


@kernel_factory
def _settler(utility: Utility) -> Callable[[Learner, AdpMemory], int]:
    def settle(learner: Learner, memory: AdpMemory) -> int:
        return spread(utility, learner, memory, _BACKUPS_A_CALL, _LAST_DIGITS)

    return settle


class AdpRun(ModellingRun):
    """A run whose memory is an `AdpMemory`."""

    utility: Any
    """The method's `Utility`."""
    has_checkpoints = False
    _trapped: int | None = None

    @property
    def step_cost(self) -> int:
        return 1 + int(self.settings["backups"])

    def _adp_memory(self, q: Floats) -> AdpMemory:
        u, queue, overspent = self._initial_u(), new_queue(len(q)), np.zeros(1, np.int64)
        backups = self.settings["backups"]
        return AdpMemory(q, u, self._new_model(), queue, backups, overspent)

    def _carry_memory(self, old: AdpMemory, remapping: StateRemapping) -> None:
        super()._carry_memory(old, remapping)
        self._trapped = None
        self._review(np.unique(self.memory.model.seen["s"]))

    def _review(self, states: Ints) -> None:
        """Work out the Q of these states again, and queue them alone."""
        self._weigh(states)
        self.memory = self.memory._replace(queue=new_queue(len(self.memory.u), states))

    def feed_all(self, steps: Iterable[GivenStep]) -> None:
        """People check given episodes against a model solved exactly, so this solves it anew."""
        self.memory = self.memory._replace(backups=0)
        try:
            super().feed_all(steps)
        finally:
            self.memory = self.memory._replace(backups=self.settings["backups"])
        if step := self.rollout.latest:
            backups, memory = self._solve_afresh(), self.memory
            made = {
                "target": memory.q[step.s, step.a],
                "after": memory.u[step.s],
                "others": backups,
            }
            self.rollout.terms[:] = Terms(*self.rollout.terms)._replace(**made)

    def _solve_afresh(self) -> int:
        """States that the model traps keep their initial value, as those not yet left do."""
        seen, mdp = self.memory.model.seen, self.mdp
        self.memory.u[seen["s"]] = self._initial_u()[seen["s"]]
        states = np.union1d(seen["s"], seen["s_next"][seen["s_next"] < mdp.n_states])
        trapped = states[:0] if mdp.gamma < 1 else self._without_way_out(states)
        self._trapped = int(trapped[0]) if trapped.size else None
        self._weigh(trapped)
        self._review(np.setdiff1d(states, trapped))
        settle, backups = _settler(self.utility), 0
        while self.memory.queue.size[0] and backups < _MOST_BACKUPS:
            backups += settle(self.learner, self.memory)
        return backups

    def _without_way_out(self, states: Ints) -> Ints:
        """Those from which the model leads neither to an ending nor to anything not yet tried."""
        model, counts = self.memory.model, self.learner.action_counts
        s, s_next = model.seen["s"], model.seen["s_next"]
        tried = np.count_nonzero(model.counts[states], axis=1)
        trapped = np.zeros(len(counts), bool)
        trapped[states] = tried >= (1 if self.followed else np.maximum(counts[states], 1))
        while (freed := s[trapped[s] & ~trapped[s_next]]).size:
            trapped[freed] = False
        return states[trapped[states]]

    @property
    def notice(self) -> str:
        if self.rollout.now["given"] and self.memory.queue.size[0]:
            return (
                "These utilities have not settled: a loop in the model so far gains for ever, or "
                "almost never ends. More episodes, or a lower discount, would settle them."
            )
        if self.rollout.now["given"] and self._trapped is not None:
            return (
                f"In the model so far there is no way out from "
                f"{self.world.layout.show(self._trapped)}, so at discount 1 it has no utility yet "
                "and keeps its initial value."
            )
        return super().notice

    def _arithmetic(self, told: Arithmetic) -> tuple[str, ...]:
        layout, (before, _, target, _, after, backups, _) = told.layout, told.terms
        action = told.action(told.step.s, told.step.a)
        lines = [t for t in self.transitions(layout.name(told.step.s)) if t.action == action]
        total = figure(sum(line.count for line in lines))
        shares = [
            f"{'end' if line.s_next is None else layout.show(layout.state(line.s_next))} "
            f"{figure(line.count)}/{total}"
            for line in lines[:_TERMS_SHOWN]
        ] + ["…"] * (len(lines) > _TERMS_SHOWN)
        return (
            f"P(s′|s,a) is now: {', '.join(shares)}",
            f"Σ P(s′|s,a) [r + γ U(s′)] = {figure(target)}",
            f"{told.u_name} goes from {figure(before)} to {figure(after)}, "
            f"after {counted(backups, 'backup')}",
        )
