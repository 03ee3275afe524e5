"""Utilities in blocks, with their queue: what the general sweeps and the grid's have in common."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from gridlab.core.exact.sweeps.extrapolation import LOOKS, extrapolate
from gridlab.core.exact.sweeps.horizon import Horizon
from gridlab.core.exact.sweeps.queue import (
    TURNS,
    empty_queue,
    is_empty,
    is_serving_evenly,
    serve_evenly,
    wake,
    wake_all,
)
from gridlab.core.exact.sweeps.rules import LOST, SweepRules
from gridlab.core.exact.sweeps.stages import find_stages
from gridlab.core.exact.task import Task
from gridlab.core.mdp.results import StateValues
from gridlab.core.mdp.tables import Mdp
from gridlab.core.support.arrays import Floats, Ints, Mask, parts
from gridlab.core.support.work import Work

STEP, LAST_STEP, EXIT, SIZE = range(4)
"""The most paid by a step that goes on, by a step onto a terminal and by an exit; and the largest
absolute reward of a step."""
RISE, FALL, LEAST, GAVE_UP, TORN, LAG, LEVEL = range(7)
"""The fields of `Residuals`, for kernels."""
_FIRST_TRY, _REST = 400, 32
"""Sweeps of everything before extrapolation is tried, and of the waiting blocks between tries."""
_SOONER = 6
"""It is tried so many times sooner where a loop is likely: under a given policy, or if some steps
pay more than most. With up to eight blocks, elimination is quicker."""
_SAME_BLOCKS = 0.8
"""Unless this share of the waiting blocks waited last time too, the news is still travelling."""
_SLOWER = 200
"""After each so many sweeps of everything, looks are further apart: brief changes must die down."""


class Residuals(NamedTuple):
    """How far utilities are from Bellman's equation, allowing for rounding. Each is a maximum."""

    rise: float
    """By how much a backup could raise a state's utility."""
    fall: float
    """By how much it could lower one that is above the floor."""
    least: float
    """−|U|"""
    gave_up: float
    """One more than the number of a state that is on the floor; else at most 0."""
    torn: float
    """Above 0 if a move joins a node on the floor to one that is not."""
    lag: float
    """How far a chance node is from the mean of its outcomes."""
    level: float
    """Above 0 if actions may tie only because a goal is far away."""


def nothing_paid() -> Floats:
    return np.array([LOST, 0.0, 0.0, 0.0])


class Sweeps(ABC):
    between_pauses: int
    """Sweeps of a block that take a few milliseconds."""
    speed = 1.0
    """Against elimination, if the grid's sweeps have 1."""
    draws = 1
    """The most chance nodes in one step."""

    def __init__(self, task: Task, rules: SweepRules, u: Floats, count: int, most: Floats) -> None:
        self.task, self.rules = task, rules
        self.u = u
        """In the subclass's own order."""
        self.count = count
        """Of blocks."""
        self.most = most
        """At least the rewards `STEP` to `SIZE`, once the blocks are laid out."""
        self.queue = empty_queue(self.count)
        self.spent = 0
        """Sweeps of a block so far."""
        self.threshold = 0.0
        """The change below which the last sweeps took no notice."""
        self.tie = 0.0
        """Actions this close to the best are read as tied with it."""
        self.on_floor = 0.0
        """What the utility of a state on the floor is read as."""
        self.level = False
        """Whether, in the answer, actions may tie only because a goal is far away."""
        self.trap: int | None = None
        """A state with no way out, if searches of the graph found any."""
        self._findings = np.empty((len(Residuals._fields), self.count))
        self._next_try, self._waited = 0, np.zeros(self.count, bool)

    @abstractmethod
    def lay_out(self) -> Work[None]:
        """Fill in the blocks and `most`, and wake them all."""

    @abstractmethod
    def fix(self, nodes: Mask, utility: float) -> None:
        """Give `nodes` a utility for good, such as `LOST`."""

    @abstractmethod
    def by_node(self) -> Floats:
        """The utilities, which are not to be changed."""

    @abstractmethod
    def read(self, states: Ints | None) -> StateValues: ...

    def _relax(self, budget: int) -> int:
        """Visit blocks until none has news, or for about `budget` sweeps. Return how many.

        A subclass has either this or a `settle` of its own.
        """
        raise NotImplementedError

    @abstractmethod
    def _slots(self, blocks: Ints) -> tuple[Floats, Ints]:
        """The array that `_relax` works on, and where the utilities of `blocks` are in it."""

    @abstractmethod
    def _measure(self, blocks: Ints, findings: Floats) -> None:
        """Put the residuals of `blocks` in their columns of `findings`."""

    def _catch_up(self) -> bool:
        """Update whatever is held still while the blocks settle. Say if that woke any."""
        return False

    def _begin(self, mdp: Mdp, band: int, across: int) -> Work[None]:
        """Wake all the blocks, of which each `across` hold a `band` of nodes, stage by stage."""
        group = (self.task.board or mdp.n_states) if mdp.width else band
        stage = yield from find_stages(mdp, group)
        if stage is not None:
            order = np.argsort(stage, kind="stable")
            first, last = order * group // band, -((order + 1) * -group // band)
            schedule = np.column_stack(
                [stage[order], first * across, (last * across).clip(max=self.count)]
            )
            self.queue = self.queue._replace(schedule=schedule)
        self.wake_all(self.rules.start)

    def wake_all(self, news: float = 0.0) -> None:
        wake_all(self.queue, news)

    def wake(self, blocks: Ints, news: float = 0.0) -> None:
        wake(self.queue, blocks, news)

    def wake_laggards(self, threshold: float) -> bool:
        """Say if there were any. Changes too small to be news can add up along an edge."""
        behind = np.flatnonzero(self._findings[[RISE, FALL, LAG]].max(axis=0) > threshold)
        self.wake(behind)
        return len(behind) > 0

    def horizon(self) -> Horizon:
        step, last_step, exit_, _ = self.most.tolist()
        # With no step at all, any cost is a true bound.
        return Horizon(1 - self.rules.gamma, max(0.0, -max(step, -1e12)), last_step + exit_)

    def settle(self, threshold: float, limit: float) -> Work[bool]:
        """Sweep until nothing changes by `threshold`. Give up when `spent` reaches `limit`."""
        self.threshold, self._next_try = threshold, self._next_try or self._first_try()
        while self.spent < limit:
            if is_empty(self.queue) and not self._catch_up():
                return True
            budget = min(self.between_pauses, min(limit, self._next_try) - self.spent)
            if budget > 0:
                self.spent += 1 + self._relax(math.ceil(budget))
                yield "sweeping where utilities still change"
            else:
                yield from self._extrapolate()
        return False

    def _first_try(self) -> int:
        usual = self.rules.start * (1 - self.rules.gamma) - self.rules.toll
        may_loop = self.task.policy is not None or self.most[STEP] > usual + 1e-9 * abs(usual)
        return _FIRST_TRY * self.count // (_SOONER if may_loop and self.count > 8 else 1)

    def _extrapolate(self) -> Work[None]:
        waited, self._waited = self._waited, self.queue.is_listed.copy()
        blocks, is_free = np.flatnonzero(self._waited), self.task.policy is None
        # Without a discount, a robot that may linger gives up a false hope only step by step.
        most = 100 * self.horizon().cost if is_free and self.rules.gamma == 1 else math.inf
        if most and np.count_nonzero(waited[blocks]) > _SAME_BLOCKS * len(blocks):
            (u, slots), rounds = self._slots(blocks), 1 + self.spent // (_SLOWER * self.count)
            looks = np.empty((LOOKS, len(slots)))
            for look in looks:
                for _ in range(rounds):
                    yield from self._sweep_evenly(blocks)
                u.take(slots, out=look, mode="clip")
            extrapolate(u, slots, looks, self.rules, TURNS * rounds, most)
        self._next_try = self.spent + _REST * (len(blocks) + 8)

    def _sweep_evenly(self, blocks: Ints) -> Work[None]:
        serve_evenly(self.queue, blocks)
        while is_serving_evenly(self.queue):
            self.spent += self._relax(self.between_pauses)
            yield "sweeping where utilities still change"

    def residuals(self) -> Work[Residuals]:
        stale = np.flatnonzero(self.queue.stale)
        for part in parts(len(stale), self.between_pauses // 4 + 1):
            self._measure(stale[part], self._findings)
            self.queue.stale[stale[part]] = False
            yield "checking the answer"
        return Residuals(*self._findings.max(axis=1).tolist())
