"""What the passive and the active ADP runs have in common."""

from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np

from gridlab.core.learners.machinery.experience import Change
from gridlab.core.learners.machinery.model import Model, new_model
from gridlab.core.learners.machinery.modelling import ModellingRun
from gridlab.core.learners.machinery.priority_queue import new_agenda
from gridlab.core.learners.machinery.row import Row
from gridlab.core.learners.machinery.state_remapping import Relocation
from gridlab.core.learners.machinery.sweeping import Sweeper
from gridlab.core.learners.machinery.update import figure, u_name
from gridlab.core.support.arrays import Ints
from gridlab.core.support.numbers import counted
from gridlab.core.world.cell import XY, show_cell
from gridlab.core.world.move import Move

_MOST_BACKUPS = 20_000_000
_LAST_DIGITS = 1e-13
_TERMS_SHOWN = 6


class AdpRun(ModellingRun):
    """A run whose memory is a `Sweeper`."""

    settle: ClassVar[Any]
    """The method's kernel for `spread` alone."""
    _trapped: XY | None = None

    def _new_memory(self) -> Sweeper:
        states = len(self.learner.u)
        return Sweeper(new_model(states), new_agenda(states), np.zeros(1, np.int64))

    def _carry_memory(self, relocation: Relocation) -> None:
        super()._carry_memory(relocation)
        self._trapped = None
        self._review(np.unique(self._links()[0]))

    def _links(self) -> tuple[Ints, Ints]:
        """s and s′ of every outcome in the model."""
        model: Model = self.memory.model
        seen = model.outcomes[1 : model.size[0]]
        return seen["s"], seen["s_next"]

    def _review(self, cells: Ints) -> None:
        """Work out the Q of these cells again, and make them the agenda."""
        self._weigh(cells)
        self.memory = self.memory._replace(agenda=new_agenda(len(self.learner.u), cells))

    def feed_all(self, rows: Iterable[Row]) -> None:
        """People check given episodes against a model solved exactly, so this solves it anew."""
        usual = self.learner
        only_counting = usual.knobs._replace(backups=0, idle_gamma=self.world.discount)
        self.learner = usual._replace(knobs=only_counting)
        try:
            super().feed_all(rows)
            backups = self._solve_afresh()
        finally:
            self.learner = usual
        if self._change is not None:
            s, a = self._walk.now["from_s"], self._walk.now["by_a"]
            target, after = float(usual.q[s, a]), float(usual.u[s])
            self._change = self._change._replace(target=target, after=after, others=backups)

    def _solve_afresh(self) -> int:
        """Cells that the model traps keep their initial value, as cells not yet left do."""
        s, s_next = self._links()
        self.learner.u[s] = self.settings["initial"]
        cells = np.union1d(s, s_next[s_next < self.world.tiles.size])
        trapped = cells[:0] if self.world.discount < 1 else self._without_way_out(cells)
        self._trapped = self.world.xy(trapped[0]) if trapped.size else None
        self._weigh(trapped)
        self._review(np.setdiff1d(cells, trapped))
        return int(self.settle(self.learner, self.memory, _MOST_BACKUPS, _LAST_DIGITS))

    def _without_way_out(self, cells: Ints) -> Ints:
        """Those from which the model leads neither to an ending nor to anything not yet tried."""
        s, s_next = self._links()
        tried = np.count_nonzero(self.memory.model.counts[cells], axis=1)
        trapped = np.zeros(len(self.learner.u), bool)
        trapped[cells] = tried >= (1 if self.followed else 4)
        while (freed := s[trapped[s] & ~trapped[s_next]]).size:
            trapped[freed] = False
        return cells[trapped[cells]]

    @property
    def notice(self) -> str:
        if self._walk.now["given"] and self.memory.agenda.size[0]:
            return (
                "These utilities have not settled: a loop in the model so far gains for ever, or "
                "almost never ends. More episodes, or a lower discount, would settle them."
            )
        if self._walk.now["given"] and self._trapped:
            return (
                f"In the model so far there is no way out from {show_cell(self._trapped)}, so at "
                "discount 1 it has no utility yet and keeps its initial value."
            )
        return super().notice

    def _arithmetic(self, move: Move, change: Change) -> tuple[str, ...]:
        lines = [line for line in self.transitions(move.origin) if line.a == move.action]
        total = figure(sum(line.count for line in lines))
        shares = [
            f"{show_cell(line.s_next) if line.s_next else 'end'} {figure(line.count)}/{total}"
            for line in lines[:_TERMS_SHOWN]
        ] + ["…"] * (len(lines) > _TERMS_SHOWN)
        return (
            f"P(s′|s,a) is now: {', '.join(shares)}",
            f"Σ P(s′|s,a) [r + γ U(s′)] = {figure(change.target)}",
            f"{u_name(move.origin)} goes from {figure(change.before)} to {figure(change.after)}, "
            f"after {counted(change.others, 'backup')}",
        )
