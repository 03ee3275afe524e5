"""Carry out a comparison."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, Executor, Future, wait
from contextlib import suppress
from itertools import islice
from typing import Any

from gridlab.core.experiment.batch import run_batch
from gridlab.core.experiment.comparison import Comparison
from gridlab.core.experiment.design import METHODS, SEEDS, Design, design
from gridlab.core.experiment.executors import workers
from gridlab.core.experiment.measures import Failure, Trial
from gridlab.core.experiment.policy_scoring import optimum_of
from gridlab.core.experiment.variants import MethodChoice
from gridlab.core.mdp.problem import Problem
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.work import OnSlice, complete

REPORT_SECONDS = 0.05
QUEUED = 256
"""Batches are handed over a few at a time, so that a huge comparison starts and stops at once."""
BATCH_WORK, BATCH_SEEDS = 6_000_000, 250
"""The most episodes or steps times states, and seeds, in a batch: about a tenth of a second."""
MANY_AGENTS = 8
"""Enough to keep a laptop's cores busy with one agent each."""


def compare(
    world: Problem | Sequence[Problem],
    methods: MethodChoice | Iterable[MethodChoice] = METHODS,
    seeds: int = SEEDS,
    episodes: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    on_progress: Callable[[Comparison], object] | None = None,
    *,
    steps: int | None = None,
    change: tuple[int, Problem] | None = None,
    **settings: Any,
) -> Comparison:
    """Run each method with each seed, for 500 `episodes` or for so many `steps`.

    A method is a learner's name, an agent, or a pair of one and its own settings. A setting that
    is a list is swept. `change` is a step, and the world that the runs find themselves in after it.
    Given a list of worlds, each method runs on each.

    The runs use a thread for each core, or `executor`, or the Dask cluster at `scheduler`; the
    numbers are the same. `on_progress` gets the comparison so far many times a second. If it raises
    `concurrent.futures.CancelledError`, the runs that have finished are returned.
    """
    plan = design(world, methods, seeds, episodes, settings, steps, change)
    return run_design(plan, executor, scheduler, on_progress)


def run_design(
    plan: Design,
    executor: Executor | None = None,
    scheduler: str | None = None,
    on_progress: Callable[[Comparison], object] | None = None,
    on_slice: OnSlice | None = None,
) -> Comparison:
    """`on_slice` is called while the world is solved, before there is anything to report."""
    optima = tuple(complete(optimum_of(world), on_slice) for world in plan.worlds)
    trials: list[Trial] = []
    failures: dict[int, Failure] = {}
    pending: dict[Future[list[Trial] | Failure], tuple[int, range]] = {}
    waiting = (batch for batch in _batches(plan) if batch[0] not in failures)

    def so_far() -> Comparison:
        solutions = tuple(optimum.best for optimum in optima)
        return Comparison(plan, solutions, tuple(trials), tuple(failures.values()))

    def take(future: Future[list[Trial] | Failure]) -> None:
        variant, _ = pending.pop(future)
        if future.cancelled() and variant not in failures:
            raise GridlabError(
                f"{plan.variants[variant].label}: the executor dropped a run. Check that it is "
                "still up, and run again."
            )
        if variant in failures:
            return
        if not isinstance(outcome := future.result(), Failure):
            trials.extend(outcome)
            return
        failures[variant] = outcome
        trials[:] = [trial for trial in trials if trial.variant != variant]
        for other in [other for other in pending if pending[other][0] == variant]:
            other.cancel()

    with workers(plan, optima, executor, scheduler) as pool, suppress(CancelledError):
        try:
            while not so_far().complete:
                with pool.explained():
                    for batch in islice(waiting, QUEUED - len(pending)):
                        pending[pool.executor.submit(run_batch, pool.job, *batch)] = batch
                    done = wait(pending, REPORT_SECONDS, FIRST_EXCEPTION).done
                    for future in [future for future in pending if future in done]:
                        take(future)
                if on_progress:
                    on_progress(so_far())
        finally:
            for future in pending:
                future.cancel()
    return so_far()


def _batches(plan: Design) -> Iterator[tuple[int, range]]:
    """A variant and some seeds. They go by seed, so that all the curves fill in together."""
    agents, size = sum(bool(variant.file) for variant in plan.variants), len(plan.seeds)
    # Among many agents, each has one process for all its runs, and fails only once.
    if agents < MANY_AGENTS:
        fewest = 2 * MANY_AGENTS if agents else 4  # an agent's runs are far the slower
        work = plan.length * plan.world.mdp.n_states
        size = min(plan.runs // fewest, BATCH_WORK // work, BATCH_SEEDS) or 1
    for first in range(0, len(plan.seeds), size):
        for variant in range(len(plan.variants)):
            yield variant, plan.seeds[first : first + size]
