"""One run of a comparison. Its numbers depend only on its arguments, wherever it is carried out."""

from __future__ import annotations

import threading
import time
from concurrent.futures import CancelledError
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from gridlab.core.api import practise
from gridlab.core.experiment.design import Design
from gridlab.core.experiment.policy_scoring import Judge
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.mdp.snapshot import WHOLE, Snapshot
from gridlab.core.registry import LEARNERS
from gridlab.core.support.arrays import Floats

KEPT_CELLS = 1_000_000
"""Every run keeps its final policy if they have no more cells than this between them."""
JUDGED_CELLS = 1_000_000
"""Policies wait to be judged together, until they have this many cells."""
BATCH = 1 << 18
"""Episodes are summed in fixed batches, since sums over timed slices differ in the last digit."""

_one_agent = threading.Lock()
"""Users' agents take turns: they hold the GIL anyway, and may share Python's global generator."""


class Stop(Protocol):
    def is_set(self) -> bool: ...


@dataclass(frozen=True, eq=False)
class Trial:
    """Each array has an entry for each checkpoint."""

    variant: int
    seed: int
    returns: Floats
    """The mean over the episodes since the checkpoint before."""
    undiscounted_returns: Floats
    lengths: Floats
    losses: Floats
    """How much less than the best policy the run's own earns from the start."""
    errors: Floats
    """How far its estimate of the start utility is from the one that the method is after."""
    steps: int
    seconds: float
    """Processor time spent learning, without the measuring."""
    final: Snapshot | None
    notice: str


def run_trial(design: Design, best: Floats, stop: Stop, variant: int, seed: int) -> Trial:
    """`best` holds the best utilities of the world's starts."""
    with nullcontext() if design.variants[variant].method.name in LEARNERS else _one_agent:
        return _run(design, best, stop, variant, seed)


def _run(design: Design, best: Floats, stop: Stop, variant: int, seed: int) -> Trial:
    def check(*_: object) -> None:
        if stop.is_set():
            raise CancelledError

    check()
    world, (_, method, given) = design.world, design.variants[variant]
    run = method.start(world, {**given, "seed": seed})
    meter = _Meter(design, run, Judge(world, run.mdp, best, check))

    def on_slice(_: LearnerRun) -> None:
        check()
        meter.read()

    meter.read()
    practise(run, design.episodes - run.episodes, None, on_slice, meter.most)
    means = meter.totals / design.spans
    earned, losses = np.hstack(meter.judged)
    target = earned if method.kind == "passive" else best.mean()
    errors = np.abs(target - np.array(meter.estimates))
    keep = seed == design.seeds[0] or design.runs * world.tiles.size <= KEPT_CELLS
    final = run.snapshot() if keep else None
    return Trial(
        variant, seed, means[0], means[1], means[2], losses, errors,
        run.steps, meter.seconds, final, run.notice,
    )  # fmt: skip


class _Meter:
    """Measures a run at each checkpoint. Threads take turns at this, so it is kept brief.

    Checkpoints come in groups. The run stops only at the last of each, and notes the others.
    """

    def __init__(self, design: Design, run: LearnerRun, judge: Judge) -> None:
        self._run, self._judge = run, judge
        self._checkpoints, self._cells = design.checkpoints, WHOLE.cells(run.world).ravel()
        self._group = 1 + JUDGED_CELLS // self._cells.size * run.tables_are_current
        self._summed = 0
        self.totals = np.zeros((3, len(self._checkpoints)))
        self.estimates: list[float] = []
        self.judged: list[tuple[Floats, Floats]] = []
        self._open_group()
        run.advance(1, 1)  # untimed, since the first call may have to compile
        self.seconds, self._resumed = 0.0, time.thread_time()

    def _open_group(self) -> None:
        group = self._checkpoints[len(self.estimates) :][: self._group]
        self._album, self._stop = self._run.open_album(group[:-1]), int(group[-1])

    def most(self) -> int:
        return min(self._stop, self._summed + BATCH) - self._run.episodes

    def read(self) -> None:
        run, last = self._run, self._checkpoints[-1]
        if self.most():
            return
        self.seconds += time.thread_time() - self._resumed
        if run.episodes == self._stop:
            self._read_group()
            if run.episodes < last:
                self._open_group()
        if run.episodes in (last, self._summed + BATCH):
            self._sum_episodes()
        self._resumed = time.thread_time()

    def _read_group(self) -> None:
        run, album = self._run, self._album
        self.estimates += [*album.estimates.tolist(), run.utilities_at(run.world.starts).mean()]
        arrows = np.vstack([album.arrows, run.arrows_at(self._cells)])
        # A learner's policy takes the first of tied actions, as in its result.
        self.judged.append(self._judge(arrows if run.followed else arrows & -arrows))

    def _sum_episodes(self) -> None:
        ends = self._checkpoints.clip(self._summed, self._run.episodes) - self._summed
        begins = np.append(0, ends[:-1])
        some = begins < ends
        for totals, values in zip(self.totals, self._run.take_episodes(), strict=True):
            totals[some] += np.add.reduceat(values, begins[some])
        self._summed = self._run.episodes
