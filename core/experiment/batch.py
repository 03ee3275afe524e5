"""Makes the runs of a comparison. Their numbers depend on the design alone, wherever they run."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import nullcontext
from typing import NamedTuple, Protocol

import numpy as np

from gridlab.core.api import MAX_STEPS, Pace
from gridlab.core.experiment import short_runs
from gridlab.core.experiment.design import Design
from gridlab.core.experiment.measures import MEASURES, Failure, Trial
from gridlab.core.experiment.meter import MOST_WAITING, Meter
from gridlab.core.experiment.policy_scoring import Optimum
from gridlab.core.experiment.short_runs import add_up
from gridlab.core.learners.agents.agent import AgentError
from gridlab.core.learners.machinery.episodes.rollout import LOG_CAPACITY
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.errors import GridlabError

KEPT_STATES = 1_000_000
"""Every run keeps its final policy if they have no more states than this between them."""

_one_agent = threading.Lock()
"""Agent classes take turns: they hold the GIL anyway, and may share Python's global generator."""


class Stop(Protocol):
    def is_set(self) -> bool: ...


class Job(NamedTuple):
    """All that any run of a comparison needs."""

    design: Design
    optima: tuple[Optimum, ...]
    """One for each of the design's `worlds`."""
    stop: Stop

    def check(self, *_: object) -> None:
        if self.stop.is_set():
            raise CancelledError


def run_batch(job: Job, variant: int, seeds: range) -> list[Trial] | Failure:
    """One variant's runs for some seeds, which are measured together."""
    chosen = job.design.variants[variant]
    batch = _Batch(job, variant)
    with _one_agent if chosen.is_class else nullcontext():
        try:
            return batch.run(seeds)
        except GridlabError as error:
            job.check()
            # A class is the caller's own code, and a run that cannot start was asked for wrongly.
            if chosen.is_class or not (batch.meters or isinstance(error, AgentError)):
                raise type(error)(f"{chosen.label}, seed {batch.seed}: {error}") from None
            return Failure(variant, batch.seed, str(error))


class _Batch:
    def __init__(self, job: Job, variant: int) -> None:
        self._job, self._design, self._variant = job, job.design, variant
        self.seed = 0
        self.meters: list[Meter] = []
        """One for each world that a run has been in."""
        self._pace = Pace(most_growth=16)  # shared, so that a short run takes a single slice
        # An agent from a file spends its time in another process.
        elsewhere = job.design.variants[variant].file
        self._clock = time.perf_counter if elsewhere else time.thread_time

    def run(self, seeds: range) -> list[Trial]:
        design = self._design
        shape = len(seeds), len(design.checkpoints)
        sums, ends = np.zeros((*shape, 3)), np.full(shape, MAX_STEPS)
        unfinished, in_world = np.zeros(shape), np.zeros(shape, np.int8)
        if design.unit == "episode":
            ends[:] = design.checkpoints
        values = np.empty((len(seeds), len(MEASURES), shape[1]))
        trials: list[Trial] = []

        def one_by_one(some: range) -> None:
            runs = self._runs(some)
            for n, self.seed in enumerate(some, len(trials)):
                self._job.check()
                arrays = values[n], sums[n], ends[n], unfinished[n], in_world[n]
                trials.append(self._watch(next(runs), *arrays))

        if len(design.seeds) >= short_runs.FEWEST_SEEDS and len(seeds) > 1:
            one_by_one(seeds[:1])
            trials += self._together(seeds[1:], trials[0], values[1:], sums[1:])
        one_by_one(seeds[len(trials) :])
        with np.errstate(invalid="ignore"):  # nan where no episode has finished
            values[:, :3] = (sums / np.diff(ends, prepend=0)[..., None]).transpose(0, 2, 1)
        values[:, 3], values[:, 4] = sums[..., 1].cumsum(axis=1) + unfinished, ends
        for world, meter in enumerate(self.meters):
            values[:, 5:].transpose(1, 0, 2)[:, in_world == world] = meter.measures()
        return trials

    def _together(self, seeds: range, first: Trial, values: Floats, sums: Floats) -> list[Trial]:
        """As many as are short, to judge by the `first`."""
        design, meter, run = self._design, self.meters[0], self._start(seeds[0])
        checkpoints, states = design.checkpoints, run.mdp.n_states
        plain = self._in_passing(run) and not run.growing and not first.cuts
        is_short = 2 * first.steps * run.step_cost <= short_runs.MOST_STEPS
        if not (plain and is_short and design.length <= LOG_CAPACITY):
            return []
        began = self._clock()
        count, runs = short_runs.run_short(run, seeds, checkpoints, meter.truth, sums)
        like = first._replace(seconds=(self._clock() - began) / max(count, 1), notice="")
        meter.add(runs.errors[:count].reshape(-1, 2), runs.actions[:count].reshape(-1, states))
        finals = map(meter.reading, runs.last_utilities, runs.actions[:, -1].copy())
        keeps = design.runs * states <= KEPT_STATES
        return [
            like._replace(seed=seed, values=row, steps=steps, final=final if keeps else None)
            for seed, row, steps, final in zip(
                seeds[:count], values, runs.steps.tolist(), finals, strict=False
            )
        ]

    def _start(self, seed: int) -> LearnerRun:
        _, method, given, world = self._design.variants[self._variant]
        run = method.start(self._design.worlds[world], {**given, "seed": seed})
        if not self.meters:
            self.meters.append(Meter(self._job.optima[world], run, self._job.check))
            self._first_rms = self.meters[0].rms_error(run)
        return run

    def _in_passing(self, run: LearnerRun) -> bool:
        """Whether its loop can take the readings. Stopping for them would be slow."""
        return run.has_checkpoints and self._design.unit == "episode" and not self._design.change_at

    def _runs(self, seeds: range) -> Iterator[LearnerRun]:
        for seed in seeds:
            run = self._start(seed)
            if run.has_checkpoints and not self._design.change_at:
                yield from run.for_each_seed(seeds)
                return
            yield run
            del run  # or an agent's process would not be free for the next

    def _watch(
        self, run: LearnerRun, values: Floats, sums: Floats, ends: Ints, unfinished: Floats,
        in_world: Ints,
    ) -> Trial:  # fmt: skip
        """Take `run` to its end, and fill in the arrays, which are by checkpoint.

        `sums` are over the episodes since the checkpoint before, and `ends` counts the episodes.
        `unfinished` is what the episode under way has earned.
        """
        design, world, self._seconds = self._design, 0, 0.0
        checkpoints, change, states = design.checkpoints, design.change_at, run.mdp.n_states
        by_episode = design.unit == "episode"
        in_passing = self._in_passing(run)
        group = 1 + MOST_WAITING // states * in_passing
        for first in range(0, len(checkpoints), group):
            last = min(first + group, len(checkpoints)) - 1
            due = int(checkpoints[last])
            episodes, steps = (due, MAX_STEPS) if by_episode else (MAX_STEPS, due)
            if in_passing:
                run.take_checkpoints(checkpoints[first:last])
            if change and not world and change < steps:
                self._advance(run, episodes, change, ends, sums)
                if run.episodes < episodes:
                    world = self._change_world(run, ends, sums)
            self._advance(run, episodes, steps, ends, sums)
            final = self.meters[world].read(run)
            if not in_passing:
                in_world[last], unfinished[last] = world, run.rollout.now["undiscounted"]
                ends[last] = due if by_episode else run.episodes
        keeps = self.seed == design.seeds[0] or design.runs * states <= KEPT_STATES
        keeps = keeps and world == bool(change)  # it may have ended before the change
        # Finding a notice can take as long as a short run, and a variant's runs have much the same.
        notice = run.notice if self.seed == design.seeds[0] or run.cuts else ""
        return Trial(
            self._variant, self.seed, values, self._first_rms, run.steps, run.cuts,
            self._seconds, notice, final if keeps else None,
        )  # fmt: skip

    def _change_world(self, run: LearnerRun, ends: Ints, sums: Floats) -> int:
        before = run.episodes
        run.change_world(self._design.worlds[1])
        add_up(
            run.rollout.finished(forget=True), before, ends, sums
        )  # the robot's cell may have been walled in
        if len(self.meters) == 1:
            self.meters.append(Meter(self._job.optima[1], run, self._job.check))
        return 1

    def _advance(
        self, run: LearnerRun, episodes: int, steps: int, ends: Ints, sums: Floats
    ) -> None:
        """Until the run has had so many episodes or steps in all."""

        def advance(budget: int) -> None:
            began = self._clock()
            run.advance(min(budget, steps - steps_before), episodes - before)
            self._seconds += self._clock() - began
            # A slice that was cut short says nothing of how long a full one would take.
            self._pace.budget = run.steps - steps_before

        while (before := run.episodes) < episodes and (steps_before := run.steps) < steps:
            self._job.check()
            self._pace.slice(advance)
            add_up(run.rollout.finished(forget=True), before, ends, sums)
