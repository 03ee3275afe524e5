"""What a workspace keeps of the worker's runs, and how a learner comes back from one."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from gridlab.app.worker.learning import Learning
from gridlab.app.worker.messages import RunSetup
from gridlab.core.formats.workspaces.files import Workspace
from gridlab.core.formats.workspaces.parts import Arrays
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.series import RunHistory
from gridlab.core.support.errors import GridlabError
from gridlab.core.world.world import World

PLOTS = "history-"
"""Begins the names of the plots' arrays, which the command line drops when it learns further."""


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
