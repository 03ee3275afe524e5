"""Taking results out of the window. Pictures are imported when wanted, to keep the launch quick."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from gridlab.app.state.app_state import AppState
from gridlab.app.widgets.dialogs import ask_to_save
from gridlab.app.window.board_panel import BoardPanel
from gridlab.app.window.import_commands import ImportCommands
from gridlab.app.worker.activity import Exportable
from gridlab.app.worker.messages import RunFrame
from gridlab.app.worker.session import Session
from gridlab.core.formats.exports.files import POLICY_FORMATS, export_policy
from gridlab.core.formats.exports.recipe import Recipe, file_word
from gridlab.core.mdp.results import Result
from gridlab.core.series import Chart

if TYPE_CHECKING:
    from gridlab.app.figures.animation import Animation
    from gridlab.app.figures.figure import Figure


class _Gathered(NamedTuple):
    result: Result
    recipe: Recipe
    frame: RunFrame


class ExportCommands(QObject):
    def __init__(
        self, app_state: AppState, board_panel: BoardPanel, imports: ImportCommands, window: QWidget
    ) -> None:
        super().__init__(window)
        self._app_state, self._board_panel = app_state, board_panel
        self._imports, self._window = imports, window
        self._gathering = app_state.queue("Gathering the result")
        self._writing = app_state.queue("Exporting")

    def policy(self) -> None:
        def ask(gathered: _Gathered) -> None:
            name = f"{gathered.result.world.name} policy"
            if path := ask_to_save(self._window, "Export the policy", name, POLICY_FORMATS):
                self._writing.finish()
                self._writing.start(
                    lambda check: export_policy(gathered.result, path, gathered.recipe, check),
                    lambda _: self._app_state.told.emit(f"Exported {path}"),
                )

        self._gather(ask)

    def command(self) -> None:
        def copy(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            self._app_state.told.emit(f"Copied: {text}")

        self._gather(
            lambda gathered: self._gathering.start(lambda _: gathered.recipe.command(), copy)
        )

    def plot(self, name: str) -> None:
        from gridlab.app.figures.figure import chart_figure

        lab = self._board_panel.lab
        own = lab.chart if lab and name == "episodes" else None

        def show(gathered: _Gathered) -> None:
            chart = own or gathered.frame.charts.get(name)
            if chart is None or chart.empty:
                self._app_state.failed.emit("That plot has nothing in it yet. Press Play first.")
            else:
                self._open_dialog(chart_figure(chart), gathered, chart.title, chart)

        self._gather(show)

    def board(self) -> None:
        from gridlab.app.figures.board_dialog import export_board

        scene = replace(self._board_panel.board.scene, picks=(), selected=None, flagged=None)

        def show(gathered: _Gathered) -> None:
            situation = scene.snapshot.view.situation if scene.snapshot else 0
            whole = gathered.result.snapshot(situation) if scene.chances is None else None
            result, recipe = gathered.result, gathered.recipe
            shown, name = replace(scene, snapshot=whole), f"{result.world.name} board"
            dialog = export_board(self._window, shown, result, recipe, name)
            dialog.exported.connect(self._app_state.told)

        self._gather(show)

    def episode(self) -> None:
        from gridlab.app.figures.animation import episode_animation

        self._gather(lambda it: self._open_dialog(episode_animation(it.result), it, "episode"))

    def sweeps(self) -> None:
        from gridlab.app.figures.animation import sweeps_animation

        def show(gathered: _Gathered) -> None:
            # The animation runs to the end, however far the window has got.
            result = replace(gathered.result, settings=gathered.frame.setup.settings)
            gathered = gathered._replace(recipe=replace(gathered.recipe, settings=result.settings))
            self._open_dialog(sweeps_animation(result), gathered, "sweeps")

        if (frame := self._app_state.simulation.frame) and frame.progress.sweeps is not None:
            self._gather(show, of_lab=False)
        else:
            self._app_state.failed.emit(
                "Pick a planner that sweeps, such as value iteration, first."
            )

    def finish(self) -> None:
        """Wait for a file that is being written."""
        self._gathering.cancel()
        self._writing.finish()

    def _open_dialog(
        self,
        subject: "Figure | Animation",
        gathered: _Gathered,
        what: str,
        chart: Chart | None = None,
    ) -> None:
        from gridlab.app.figures.dialog import export_figure

        name = f"{gathered.result.world.name} {what}"
        dialog = export_figure(self._window, subject, chart, gathered.recipe, name)
        dialog.exported.connect(self._app_state.told)

    def _gather(self, then: Callable[[_Gathered], object], of_lab: bool = True) -> None:
        """Fetch the run as it stands from the worker, and go on with it."""
        source, lab = self._app_state.document.source, self._board_panel.lab
        own = lab.result if lab and of_lab else None
        agents = dict(self._imports.agent_files)
        answer = self._app_state.simulation.worker.ask(Session.exportable_and_frame)

        def gather(_: object) -> _Gathered:
            outcome, frame = answer.result()
            result, obstacle = Exportable(own) if own else outcome
            recipe = Recipe.of(result, source)
            if agent := agents.get(result.method):
                recipe = replace(recipe, options=("--agent", file_word(agent)))
            return _Gathered(result, replace(recipe, obstacle=obstacle or recipe.obstacle), frame)

        self._gathering.start(gather, then)
