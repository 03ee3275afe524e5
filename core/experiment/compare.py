"""Carry out a comparison."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, Executor, Future, wait
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from gridlab.core.api import finish
from gridlab.core.experiment.comparison import Comparison
from gridlab.core.experiment.design import EPISODES, METHODS, SEEDS, Design, Entrant, design
from gridlab.core.experiment.executors import workers
from gridlab.core.experiment.trial import Trial, run_trial
from gridlab.core.planners.auto import start_exact
from gridlab.core.support.errors import GridlabError
from gridlab.core.world.world import World

REPORT_SECONDS = 0.05
QUEUED = 256
"""Runs are handed over a few at a time, so that a huge comparison starts and stops at once."""


def compare(
    world: World,
    methods: Entrant | Iterable[Entrant] = METHODS,
    seeds: int = SEEDS,
    episodes: int = EPISODES,
    executor: Executor | None = None,
    scheduler: str | None = None,
    on_progress: Callable[[Comparison], object] | None = None,
    **settings: Any,
) -> Comparison:
    """Run each method with each seed. A setting that is a list is swept.

    A method is a learner's name, an agent class, or a pair of one and its own settings. The runs
    use a thread for each core, or `executor`, or the Dask cluster at `scheduler`; the numbers are
    the same. `on_progress` gets the comparison so far many times a second. If it raises
    `concurrent.futures.CancelledError`, the runs that have finished are returned.
    """
    plan = design(world, methods, seeds, episodes, settings)
    return carry_out(plan, executor, scheduler, on_progress)


def carry_out(
    plan: Design,
    executor: Executor | None = None,
    scheduler: str | None = None,
    on_progress: Callable[[Comparison], object] | None = None,
    on_slice: Callable[..., None] | None = None,
) -> Comparison:
    """`on_slice` is called while the world is solved, before there is anything to report."""
    best = finish(start_exact(plan.world), on_slice)
    trials: list[Trial] = []
    pending: dict[Future[Trial], tuple[int, int]] = {}
    # Seed by seed, so that all the curves fill in together.
    waiting = ((variant, seed) for seed in plan.seeds for variant in range(len(plan.variants)))
    with workers(executor, scheduler) as (pool, stop, explained), suppress(CancelledError):
        task = partial(run_trial, plan, best.utilities.take(plan.world.starts), stop)
        try:
            while len(trials) < plan.runs:
                with explained():
                    for job in islice(waiting, QUEUED - len(pending)):
                        pending[pool.submit(task, *job)] = job
                    done = wait(pending, REPORT_SECONDS).done
                    for future in sorted(done, key=lambda future: pending[future][::-1]):
                        trials.append(_outcome(plan, future, *pending.pop(future)))
                if on_progress:
                    on_progress(Comparison(plan, best, tuple(trials)))
        finally:
            for future in pending:
                future.cancel()
    return Comparison(plan, best, tuple(trials))


def _outcome(plan: Design, future: Future[Trial], variant: int, seed: int) -> Trial:
    run = f"{plan.variants[variant].label}, seed {seed}"
    try:
        trial = future.result()
    except GridlabError as error:
        raise type(error)(f"{run}: {error}") from None
    except CancelledError:
        raise GridlabError(
            f"{run}: the executor dropped the run. Check that it is still up, and run again."
        ) from None
    if trial.final is None or trial.final.world is plan.world:
        return trial
    # A run from another process brings its own copy of the world.
    return replace(trial, final=replace(trial.final, world=plan.world))
