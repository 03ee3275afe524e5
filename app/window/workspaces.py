"""The whole window as a `Workspace`, and back. Nothing in a file is taken on trust."""

import math
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gridlab.app.state.app_state import AppState
from gridlab.app.window.commands import Commands
from gridlab.app.window.compare_host import CompareHost
from gridlab.app.window.workbench import Workbench
from gridlab.app.worker.run_cache import ResumedLearner, arrays_named, resumed_learner
from gridlab.app.worker.session import Session
from gridlab.core.formats.exports.recipe import is_plain
from gridlab.core.formats.workspaces.files import Workspace
from gridlab.core.formats.worlds.files import grid_only
from gridlab.core.mdp.policy import Policy
from gridlab.core.planners.auto import AUTO
from gridlab.core.registry import METHODS
from gridlab.core.support.errors import GridlabError
from gridlab.core.world.world import World

COMPARISON = "comparison-"
"""Begins the names of its arrays."""
SWITCHES = ("mistakes", "error-plot", "hide-answers", "tools", "side", "present")
"""Presentation mode comes last, as it folds the panels."""


class Loaded(NamedTuple):
    workspace: Workspace
    world: World
    learner: ResumedLearner | None


def prepared(workspace: Workspace, source: Path) -> Loaded:
    """The slow part of restoring, for a background job."""
    world = grid_only(workspace.problem, source)
    return Loaded(workspace, world, resumed_learner(workspace, world))


class Capture(NamedTuple):
    """The window at one moment. The worker has yet to hand over the learner."""

    without_learner: Workspace
    learner: Future[Workspace | None]

    def whole(self, patience: float | None = None) -> Workspace:
        """For a background job. After `patience` seconds it raises `TimeoutError`."""
        rest = self.without_learner
        saved = self.learner.result(patience) or rest
        window, arrays = {**saved.window, **rest.window}, {**saved.arrays, **rest.arrays}
        return replace(saved, source=rest.source, window=window, arrays=arrays)


class Workspaces:
    def __init__(
        self,
        app_state: AppState,
        workbench: Workbench,
        commands: Commands,
        compare_host: CompareHost,
    ) -> None:
        self._compare_host = compare_host
        self._app_state, self._workbench, self._commands = app_state, workbench, commands

    def capture(self) -> Capture:
        app_state, document = self._app_state, self._app_state.document
        method, settings = app_state.choices.method.name, app_state.choices.settings
        if method not in METHODS:  # a workspace holds no code
            method, settings = AUTO.name, {}
        painted = app_state.arrows.painted.arrows
        arrays = {"painted": painted} if painted.any() else {}
        view = self._view()
        if comparison := self._compare_host.saved():
            view["comparison"] = comparison[0]
            arrays |= {COMPARISON + name: array for name, array in comparison[1].items()}
        return Capture(
            Workspace(document.world, method, settings, None, document.source, view, arrays),
            app_state.simulation.worker.ask(Session.saved_learner),
        )

    def restore(self, loaded: Loaded) -> None:
        """Everything but the world, which must be open by now."""
        (workspace, world, learner), app_state = loaded, self._app_state
        view = workspace.window
        app_state.choices.choose(workspace.method, workspace.settings)
        app_state.simulation.resume(learner)
        match view.get("method"), view.get("settings"):
            case str(name), dict(settings) if name in METHODS and name != workspace.method:
                with suppress(GridlabError):
                    app_state.choices.choose(name, settings)
        painted = workspace.arrays.get("painted", np.empty(0))
        if painted.shape == world.shape and painted.dtype.kind == "u":
            app_state.arrows.replace(Policy(painted.astype(np.uint16) % (1 << len(world.actions))))
        if isinstance(comparison := view.get("comparison"), dict):
            self._compare_host.restore((comparison, arrays_named(COMPARISON, workspace)))
        self._restore_view(view)
        app_state.document.undo_stack.clear()

    def _view(self) -> dict[str, Any]:
        app_state, workbench = self._app_state, self._workbench
        frame, speed = app_state.simulation.frame, workbench.speed.speed
        switches = {name: self._commands[name].isChecked() for name in SWITCHES}
        if switches["present"]:
            switches |= {"tools": True, "side": True}
        return {
            "method": app_state.choices.method.name,
            "settings": {k: v for k, v in app_state.choices.settings.items() if is_plain(v)},
            "sweep": frame.progress.shown_sweep if frame else 0,
            "speed": "full" if speed == math.inf else speed,
            "stop-after": workbench.timeline.stop_after.value(),
            "board": workbench.board_panel.view_state(),
            "picks": app_state.picks.chosen,
            "episode-plot": workbench.plots.kind.currentData(),
            "switches": switches,
            "sections": {k: s.heading.isChecked() for k, s in workbench.side.sections.items()},
        }

    def _restore_view(self, view: Mapping[str, Any]) -> None:
        workbench, app_state = self._workbench, self._app_state
        sections = {name: section.heading for name, section in workbench.side.sections.items()}
        switches = {name: self._commands[name] for name in SWITCHES}
        for key, value in view.items():
            match key, value:
                case "sweep", int() if value > 0 and app_state.choices.method.kind == "planner":
                    app_state.simulation.seek(value)
                case "speed", "full":
                    workbench.speed.set_speed(math.inf)
                case "speed", int() | float() | None:
                    workbench.speed.set_speed(value)
                case "stop-after", int() if 0 <= value <= workbench.timeline.stop_after.maximum():
                    workbench.timeline.stop_after.setValue(value)
                case "board", dict():
                    workbench.board_panel.restore_view(value)
                case "picks", list():
                    app_state.picks.restore(value)
                case "episode-plot", str() if workbench.plots.kind.findData(value) >= 0:
                    workbench.plots.kind.show_value(value)
                case "switches" | "sections", dict():
                    for name, control in (switches if key == "switches" else sections).items():
                        control.setChecked(bool(value.get(name, control.isChecked())))
