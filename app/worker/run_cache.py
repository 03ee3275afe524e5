"""Finds the activity for each setup, and keeps as much of the runs so far as the setup allows."""

from contextlib import suppress

from gridlab.app.worker.activity import Activity
from gridlab.app.worker.driver import Driver
from gridlab.app.worker.learning import Learning
from gridlab.app.worker.measuring import policy_of
from gridlab.app.worker.messages import RunSetup
from gridlab.app.worker.planning import Solving, Sweeping
from gridlab.app.worker.reference import References
from gridlab.core.learners.agents.agent import AgentError
from gridlab.core.mdp.policy import Policy
from gridlab.core.planners.auto import AUTO
from gridlab.core.planners.machinery.options import TOLERANCE
from gridlab.core.planners.policy_evaluation import is_exact
from gridlab.core.support.errors import GridlabError

RESTING_CELLS = 1024 * 1024
"""The learners that are kept while another method is chosen have this many cells in all."""


class RunCache:
    def __init__(self) -> None:
        self.references = References()
        self.activity: Activity | None = None
        """For the last setup that could be taken up."""
        self.driver: Driver | None = None
        self._resting: dict[tuple[str, bool], Learning] = {}
        self._learned: Policy | None = None
        self._opened = 0

    def take_up(self, setup: RunSetup) -> Activity:
        if self.activity and self.activity.setup is setup:
            return self.activity
        before, kind = self.activity.setup if self.activity else None, _kind_of(setup)
        references = self.references
        tolerance = setup.settings["tolerance"] if kind is Solving else TOLERANCE.default
        if self._opened != setup.opened:
            self._opened = setup.opened
            references.best.drop()
            self._resting.clear()
        references.wants_scorer = kind is not Solving
        references.best.ask(setup.world, None, tolerance)
        if not (before and _alike(before, setup)):
            self._put_to_rest()
            self.activity = self._resting.pop(_key(setup), None)
        if self.activity is None or not _carries_on(self.activity, setup):
            self.reset()  # which frees the old run before the new one takes its memory
            self.activity = kind(setup, references)
        if (followed := self.activity.followed) is None:
            references.followed.drop()
        else:
            references.followed.ask(setup.world, followed, tolerance)
        self._seat_driver(setup, before)
        return self.activity

    def reset(self) -> None:
        self._keep_learned()
        self.activity = self.driver = None

    def learned_policy(self) -> Policy:
        """The greedy policy of the active learner that ran last."""
        self._keep_learned()
        if self._learned is None:
            raise GridlabError("Nothing has been learned yet. Run an active learner first.")
        return self._learned

    def _seat_driver(self, setup: RunSetup, before: RunSetup | None) -> None:
        activity, driver, self.driver = self.activity, self.driver, None
        if setup.driving == "no":
            return
        teaching = setup.driving == "teaching"
        pupil = activity.walker if teaching and isinstance(activity, Learning) else None
        if not (driver and before) or driver.pupil is not pupil or before.opened != setup.opened:
            driver = Driver(setup.world, pupil)
        elif before.world is not setup.world:
            driver.change_world(setup.world)
        self.driver = driver

    def _put_to_rest(self) -> None:
        """Keep the learner that is being left, so that the user can come back to it."""
        self._keep_learned()
        activity, resting = self.activity, self._resting
        if isinstance(activity, Learning) and activity.setup.opened == self._opened:
            resting[_key(activity.setup)] = activity
            while sum(each.run.world.tiles.size for each in resting.values()) > RESTING_CELLS:
                del resting[next(iter(resting))]

    def _keep_learned(self) -> None:
        activity = self.activity
        if isinstance(activity, Learning) and activity.run.steps and not activity.followed:
            with suppress(AgentError):  # the user has been told, and is moving on
                self._learned = policy_of(activity.run)


def _key(setup: RunSetup) -> tuple[str, bool]:
    return setup.method.name, setup.given is None


def _alike(one: RunSetup, other: RunSetup) -> bool:
    return (one.opened, one.method, _key(one)) == (other.opened, other.method, _key(other))


def _carries_on(activity: Activity, setup: RunSetup) -> bool:
    fits = isinstance(activity, _kind_of(setup)) and _alike(activity.setup, setup)
    return fits and activity.adapt(setup)


def _kind_of(setup: RunSetup) -> type[Activity]:
    if setup.method.kind != "planner":
        return Learning
    return Solving if setup.method is AUTO or is_exact(setup.settings) else Sweeping
