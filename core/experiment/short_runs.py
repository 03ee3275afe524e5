"""Many short runs in one call of a kernel. An accelerator: `batch.py` gives the same numbers.

The Python around a run of ten thousand steps takes nearly as long as its learning, and holds the
GIL. Here a kernel winds the learner back, runs its loop and takes its readings, seed after seed.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.experiment.meter import Truth, find_errors
from gridlab.core.learners.machinery.episodes.loop import Environment
from gridlab.core.learners.machinery.learner import Learner
from gridlab.core.learners.machinery.readings import read_tables
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.support.arrays import Bytes, Floats, Ints
from gridlab.core.support.kernels import Kernel, always_compile, brief_kernel, kernel_factory

FEWEST_SEEDS = 500
"""With fewer, it would never make up for the seconds that it takes to compile."""
MOST_STEPS = 1 << 16
"""Of a short run. A batch of such runs can be waited for."""


class ShortRuns(NamedTuple):
    """By run."""

    rng: NDArray[np.uint64]
    start: Ints
    """These two are all that a seed decides."""
    sums: Floats
    errors: Floats
    actions: NDArray[np.int32]
    """These three are by checkpoint too."""
    last_utilities: Floats
    steps: Ints


def run_short(
    run: LearnerRun, seeds: range, checkpoints: Ints, truth: Truth, sums: Floats
) -> tuple[int, ShortRuns]:
    """Fill in `sums`, and count the runs before the first that is long, is cut or diverges.

    `run` is new, has checkpoints, and has no memory that grows.
    """
    rng, start = zip(
        *((each.learner.rng[0], each.current_state) for each in run.for_each_seed(seeds)),
        strict=True,
    )
    shape, states = (len(seeds), len(checkpoints)), run.mdp.n_states
    arrays = np.empty((*shape, 2)), np.empty((*shape, states), np.int32)
    ending = np.empty((len(seeds), states)), np.empty(len(seeds), np.int64)
    runs = ShortRuns(np.array(rng), np.array(start), sums, *arrays, *ending)
    run.take_checkpoints(checkpoints[:-1])
    run.rollout.prepare(run.followed, int(checkpoints[-1]))
    run.rollout.find_ways_to_end(run.followed)
    memory = run.state_bytes()
    parts = run.rollout.environment, run.learner, run.memory, run.memory[0].reshape(states + 1, -1)
    blank, scratch = tuple(map(np.copy, memory)), np.empty((len(checkpoints), states))
    always_compile()  # one call would take minutes as Python
    return _kernel_for(run.loop)(*parts, memory, blank, checkpoints, truth, scratch, runs), runs


@kernel_factory
def _kernel_for(loop: Kernel) -> Callable[..., int]:
    def run_each(
        environment: Environment,
        learner: Learner,
        memory: Any,
        table: Floats,
        state: tuple[Bytes, ...],
        blank: tuple[Bytes, ...],
        checkpoints: Ints,
        truth: Truth,
        utilities: Floats,
        runs: ShortRuns,
    ) -> int:
        now, episodes = environment.state[0], checkpoints[-1]
        for n in range(len(runs.rng)):
            for part in range(len(state)):
                array, at_first = state[part], blank[part]
                for i in range(len(array)):
                    array[i] = at_first[i]
            learner.rng[0], now["s"] = runs.rng[n], runs.start[n]
            loop(environment, learner, memory, (MOST_STEPS, episodes))
            if (
                now["episodes"] < episodes
                or now["cuts"]
                or not math.isfinite(environment.terms.sum())
            ):
                return n
            add_up(environment.log[:, :episodes], 0, checkpoints, runs.sums[n])
            read_tables(environment.checkpoints.copies, table, utilities, runs.actions[n])
            find_errors(truth, utilities, runs.errors[n])
            runs.steps[n] = now["steps"]
            for s, utility in enumerate(utilities[-1]):
                runs.last_utilities[n, s] = utility
        return len(runs.rng)

    return run_each


@brief_kernel
def add_up(log: Floats, before: int, ends: Ints, sums: Floats) -> None:
    """One by one, so that the sums are the same however the run was sliced."""
    place = 0
    for i in range(log.shape[1]):
        while before + i >= ends[place]:
            place += 1
        for measure in range(3):
            sums[place, measure] += log[measure, i]
