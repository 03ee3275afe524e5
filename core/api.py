"""Run a method to its end."""

import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from gridlab.core.analysis.score import LEARNED, scorer_for
from gridlab.core.formats.episodes.given import Given, as_rows
from gridlab.core.formats.workspaces.files import Workspace, read_workspace, write_workspace
from gridlab.core.learners.agents.agent import agent_method
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.mdp.method import Method
from gridlab.core.mdp.policy import PolicyLike
from gridlab.core.mdp.problem import Problem, checked_problem
from gridlab.core.mdp.results import Learned, Solution
from gridlab.core.planners.auto import start_exact
from gridlab.core.planners.machinery.options import TOLERANCE
from gridlab.core.planners.machinery.run import PlannerRun, solution_of
from gridlab.core.registry import LEARNERS, PLANNERS
from gridlab.core.support.errors import unknown
from gridlab.core.support.files import PathLike, check_writable
from gridlab.core.support.numbers import checked_integer, counted
from gridlab.core.support.work import OnSlice, complete

SLICE_SECONDS = 0.01
DEFAULT_EPISODES = 1000
"""A run that is given no length has so many before it is first scored."""
STEP_BUDGET, EPISODE_BUDGET = 10**8, 10**6
"""It then gives up after a few seconds' steps (fewer, of a method whose steps cost more), or after
as many episodes as are light to keep."""
MAX_EPISODES = 10**9
MAX_STEPS = 10**15


class Pace:
    """Sizes the slices of a run so that each takes about `SLICE_SECONDS`.

    A kernel cannot be interrupted, so this is how soon Ctrl-C, cancel and pause take effect.
    """

    def __init__(self, most_growth: float = 4.0) -> None:
        self.budget, self._most_growth = 1, most_growth

    def slice(self, advance: Callable[[int], object]) -> None:
        began = time.perf_counter()
        advance(self.budget)
        growth = SLICE_SECONDS / max(time.perf_counter() - began, 1e-9)
        self.budget = max(1, min(round(self.budget * min(growth, self._most_growth)), 1 << 22))


def finish(
    run: PlannerRun,
    on_slice: Callable[[PlannerRun], None] | None = None,
    most: Callable[[], int] = lambda: MAX_STEPS,
) -> Solution:
    """Advance a planner to its verdict. `on_slice` can report progress, or raise to cancel.

    `most` gives the steps that the next slice may take.
    """
    pace = Pace()
    while run.verdict is None:
        pace.budget = min(pace.budget, most())
        pace.slice(run.advance)
        if on_slice:
            on_slice(run)
    return run.result()


def solve(world: Problem, method: str = "auto", **settings: Any) -> Solution:
    """The best policy and its utilities, within `tolerance` × max(1, |U|)."""
    if method not in PLANNERS:
        raise unknown("planner", method, PLANNERS)
    return finish(PLANNERS[method].start(world, settings))


def evaluate(world: Problem, policy: PolicyLike, tolerance: float = TOLERANCE.default) -> Solution:
    """The utilities of following `policy`, within `tolerance` × max(1, |U|)."""
    return finish(start_exact(checked_problem(world), policy=policy, tolerance=tolerance))


def practise(
    run: LearnerRun,
    episodes: int | None = None,
    steps: int | None = None,
    on_slice: Callable[[LearnerRun], None] | None = None,
    most: Callable[[], int] = lambda: MAX_EPISODES,
) -> None:
    """Advance a learner by so many more episodes or steps, whichever comes first.

    With neither, go on until it has learned or its budget is spent, and say which in its result.
    `on_slice` can report progress, or raise to cancel. `most` gives the episodes that the next
    slice may finish.
    """
    if episodes is None and steps is None:
        _practise_until_learned(run, on_slice, most)
        return
    episodes = MAX_EPISODES if episodes is None else episodes
    last_episode = run.episodes + checked_integer("episodes", episodes, 0, MAX_EPISODES)
    last_step = run.steps + checked_integer(
        "steps", MAX_STEPS if steps is None else steps, 0, MAX_STEPS
    )

    def advance(budget: int) -> None:
        before = run.steps
        run.advance(min(budget, last_step - before), min(last_episode - run.episodes, most()))
        # A slice that was cut short says nothing of how long a full one would take.
        pace.budget = run.steps - before

    pace = Pace(most_growth=16)  # or a short run would spend its time on many tiny slices
    while run.steps < last_step and run.episodes < last_episode:
        pace.slice(advance)
        if on_slice:
            on_slice(run)


def _practise_until_learned(
    run: LearnerRun, on_slice: Callable[[LearnerRun], None] | None, most: Callable[[], int]
) -> None:
    """It is scored at points that depend only on the run, so a seed always gives one result."""

    def wait(_: str) -> None:
        if on_slice:
            on_slice(run)

    budget = int(float(f"{STEP_BUDGET / run.step_cost:.0e}"))
    last_step, last_episode = run.steps + budget, run.episodes + EPISODE_BUDGET
    practise(run, DEFAULT_EPISODES, budget, on_slice, most)
    score_of, what = _scoring(run, wait)
    while (score := score_of()) < LEARNED and run.steps < last_step and run.episodes < last_episode:
        steps = min(1 + run.steps // 2, last_step - run.steps)
        practise(run, last_episode - run.episodes, steps, on_slice, most)
    if math.isnan(score):
        run.conclusion = "Its policy's true utilities are infinite, so no estimate can reach them."
        return
    run.score, told = score, f"{what} {math.floor(100 * score + 1e-9)}%"
    if score >= LEARNED:
        run.conclusion = f"Learned after {counted(run.episodes, 'episode')}: {told}."
    else:
        spent = f"{budget:,} steps" if run.steps == last_step else f"{EPISODE_BUDGET:,} episodes"
        run.conclusion = (
            f"Not learned within the budget of {spent}: {told}, and {LEARNED:.0%} counts as "
            "learned. Ask for more steps, or change the settings."
        )


def _scoring(run: LearnerRun, wait: OnSlice) -> tuple[Callable[[], float], str]:
    """An active learner is judged by its policy; a passive one by its estimates, where it goes."""
    if run.followed is None:
        scorer = complete(scorer_for(run.world), wait)
        return lambda: complete(scorer.score(run.policy()), wait), "its policy scores"
    exact = complete(solution_of(start_exact(run.world, policy=run.followed)), wait).by_state

    def accuracy() -> float:
        visits = run.visits_at(np.arange(len(exact.utilities)))
        seen = np.flatnonzero(visits)
        size = float(visits[seen] @ np.abs(exact.utilities[seen]))
        if math.isinf(size):
            return math.nan
        error = float(visits[seen] @ np.abs(run.utilities_at(seen) - exact.utilities[seen]))
        return 1 - error / max(size, error) if error else 1.0

    return accuracy, "its estimates score"


def train(run: LearnerRun, episodes: int | None = None, steps: int | None = None) -> Learned:
    """`practise` unwatched, and return the result."""
    practise(run, episodes, steps)
    return run.result()


def find_learner(method: str | type | Method[LearnerRun]) -> Method[LearnerRun]:
    """The method for a learner's name or a user's agent class."""
    if isinstance(method, Method):
        return method
    if not isinstance(method, str):
        return agent_method(method)
    if method not in LEARNERS:
        raise unknown("learner", method, LEARNERS)
    return LEARNERS[method]


def learn(
    world: Problem,
    method: str | type | Method[LearnerRun] = "q-learning",
    episodes: int | None = None,
    steps: int | None = None,
    seed: int = 0,
    given: Given | None = None,
    numbering: str | None = None,
    save: PathLike | None = None,
    **settings: Any,
) -> Learned:
    """Run a learner for so many `episodes` or `steps`; by default, until it has learned.

    `given` episodes are learned from first, and unless more are asked for they are all it sees.
    `save` names a workspace file to write, from which `resume` can go on.
    """
    run = find_learner(method).start(world, {**settings, "seed": seed})
    if given is not None:
        run.feed_all(as_rows(given, world, numbering))
        if episodes is None and steps is None:
            steps = 0
    return _train_and_save(run, episodes, steps, save)


def resume(
    workspace: Workspace | PathLike,
    episodes: int | None = None,
    steps: int | None = None,
    save: PathLike | None = None,
) -> Learned:
    """Go on, bit for bit, with a saved run. `save` names a workspace file to write afterwards."""
    saved = workspace if isinstance(workspace, Workspace) else read_workspace(workspace)
    return _train_and_save(saved.resume(), episodes, steps, save, saved.source)


def _train_and_save(
    run: LearnerRun,
    episodes: int | None,
    steps: int | None,
    save: PathLike | None,
    source: str | None = None,
) -> Learned:
    if save is None:
        return train(run, episodes, steps)
    check_writable(save)  # before the work, which would otherwise be lost
    result = train(run, episodes, steps)
    write_workspace(Workspace.of(run, source), save)
    return result
