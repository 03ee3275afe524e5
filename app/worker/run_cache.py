"""Keeps runs: from one setup to the next and, in a workspace, from one launch to the next."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from gridlab.app.worker.activity import Activity
from gridlab.app.worker.learning import Learning
from gridlab.app.worker.messages import RunSetup
from gridlab.app.worker.planning import Solving, Sweeping
from gridlab.app.worker.reference import References
from gridlab.app.worker.walker import Driver
from gridlab.core.formats.workspaces.files import Workspace
from gridlab.core.formats.workspaces.parts import Arrays
from gridlab.core.learners.agents.agent import AgentError
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.mdp.policy import Policy
from gridlab.core.planners.auto import AUTO
from gridlab.core.planners.machinery.options import TOLERANCE
from gridlab.core.planners.policy_evaluation import is_exact
from gridlab.core.series import RunHistory
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import MEGABYTE
from gridlab.core.world.world import World

KEPT_LEARNERS, KEPT_BYTES = 24, 300 * MEGABYTE
"""How much is kept of the learners that the user has left. The oldest go first."""
PLOTS = "history-"
"""Begins the names of the plots' arrays, which the command line drops when it learns further."""


class RunCache:
    """A learner is never dropped by one action. It comes back when its method, world and starting
    settings do or, if it was reset, when that is undone."""

    def __init__(self) -> None:
        self.references = References()
        self.activity: Activity | None = None
        """For the last setup that could be taken up."""
        self.driver: Driver | None = None
        self._kept: dict[Learning, object] = {}
        """Each with the reset that put it here, if one did."""
        self._learned: Policy | None = None
        self._opened = 0

    def must_solve_first(self, setup: RunSetup) -> bool:
        """Left to itself, a learner finds the best policy in one piece that nothing can stop."""
        if not setup.learns_best_policy:
            return False
        self._ask_for_best(setup)
        return self.references.best.pending

    def take_up(self, setup: RunSetup) -> Activity:
        if self.activity and self.activity.setup is setup:
            return self.activity
        before, kind = self.activity.setup if self.activity else None, _kind_of(setup)
        references, tolerance = self.references, self._ask_for_best(setup)
        if self.activity is None or not _carries_on(self.activity, setup):
            self._put_aside()
            self.activity = self._bring_back(setup) or kind(setup, references)
        self._ask_about_policy(self.activity, tolerance)
        self._update_driver(setup, before)
        return self.activity

    def swap_reset(self, reset: object) -> None:
        """Reset the run or, called again with the same `reset`, undo or redo that."""
        back = next((learning for learning, by in self._kept.items() if by is reset), None)
        if back:
            del self._kept[back]
        self._put_aside(reset)
        self.driver = None
        if back:
            self._kept[back] = None

    def keep(self, learning: Learning) -> None:
        self._kept[learning] = None

    def latest_learner(self, setup: RunSetup) -> Learning | None:
        """The one that ran last in the open world, if it has learned anything."""
        waiting = [learning for learning, reset in self._kept.items() if reset is None]
        for each in reversed([*waiting, self.activity]):
            here = each is not None and each.setup.opened == setup.opened
            if here and isinstance(each, Learning) and each.has_learned:
                return each
        return None

    def learned_policy(self) -> Policy:
        """The greedy policy of the active learner that ran last."""
        self._keep_learned()
        if self._learned is None:
            raise GridlabError("Nothing has been learned yet. Run an active learner first.")
        return self._learned

    def _update_driver(self, setup: RunSetup, before: RunSetup | None) -> None:
        activity, driver, self.driver = self.activity, self.driver, None
        if setup.driving == "no":
            return
        teaching = setup.driving == "teaching"
        learner = activity.walker if teaching and isinstance(activity, Learning) else None
        if not (driver and before and driver.learner is learner and before.opened == setup.opened):
            driver = Driver(setup.world, learner)
        elif before.world is not setup.world:
            driver.change_world(setup.world)
        self.driver = driver

    def _ask_for_best(self, setup: RunSetup) -> float:
        """Returns the tolerance."""
        references, solving = self.references, _kind_of(setup) is Solving
        if setup.world.layout.refusal:
            references.best.drop()
            raise GridlabError(f"{setup.method.title} cannot run. {setup.world.layout.refusal}")
        tolerance: float = setup.settings["tolerance"] if solving else TOLERANCE.default
        if self._opened != setup.opened:
            self._opened = setup.opened
            references.best.drop()
        references.wants_scorer = not solving
        references.best.ask(setup.world, None, tolerance)
        return tolerance

    def _ask_about_policy(self, activity: Activity, tolerance: float) -> None:
        if activity.followed is None:
            self.references.followed.drop()
        else:
            self.references.followed.ask(activity.setup.world, activity.followed, tolerance)

    def _put_aside(self, reset: object = None) -> None:
        self._keep_learned()
        activity, kept = self.activity, self._kept
        self.activity = None
        if isinstance(activity, Learning) and activity.has_learned:
            activity.pause()
            kept[activity] = reset
            while len(kept) > 1 and (
                len(kept) > KEPT_LEARNERS or sum(each.nbytes for each in kept) > KEPT_BYTES
            ):
                del kept[next(iter(kept))]

    def _bring_back(self, setup: RunSetup) -> Learning | None:
        for learning, reset in reversed(self._kept.items()):
            if reset is None and _carries_on(learning, setup):
                del self._kept[learning]
                return learning
        return None

    def _keep_learned(self) -> None:
        activity = self.activity
        if isinstance(activity, Learning) and activity.run.steps and not activity.followed:
            with suppress(AgentError):  # the user has been told, and is moving on
                self._learned = activity.run.policy()


def _carries_on(activity: Activity, setup: RunSetup) -> bool:
    old = activity.setup
    same_world = old.opened == setup.opened or (
        isinstance(activity, Learning) and old.world.same_problem(setup.world)
    )
    fits = isinstance(activity, _kind_of(setup)) and old.method is setup.method and same_world
    return fits and activity.adapt(setup)


def _kind_of(setup: RunSetup) -> type[Activity]:
    if setup.method.kind != "planner":
        return Learning
    return Solving if setup.method is AUTO or is_exact(setup.settings) else Sweeping


class ResumedLearner(NamedTuple):
    run: LearnerRun
    history: RunHistory
    obstacle: str


def workspace_of(learning: Learning | None, setup: RunSetup) -> Workspace | None:
    """None unless there is a learner that can be saved, and can go on in the present world."""
    if learning is None or not learning.walker.run.can_copy:
        return None
    run, obstacle = learning.walker.run, learning.obstacle
    arrays = {PLOTS + name: array for name, array in learning.episodes.to_arrays().items()}
    if not run.world.same_problem(setup.world):
        run, obstacle = run.copy(), "The world was changed midway."
        try:
            run.change_world(setup.world)
        except GridlabError:
            return None
    saved = Workspace.of(run)
    return replace(saved, problem=setup.world, window={"obstacle": obstacle}, arrays=arrays)


def arrays_named(prefix: str, workspace: Workspace) -> Arrays:
    named = workspace.arrays.items()
    return {name.removeprefix(prefix): array for name, array in named if name.startswith(prefix)}


def resumed_learner(workspace: Workspace, world: World) -> ResumedLearner | None:
    if workspace.state is None:
        return None
    run, history = workspace.resume(), RunHistory(world)
    with suppress(GridlabError):  # it has none, or they are of the world before it was resized
        history = RunHistory.from_arrays(world, arrays_named(PLOTS, workspace))
    history.add_episodes(run.take_episodes())
    return ResumedLearner(run, history, str(workspace.window.get("obstacle", "")))
