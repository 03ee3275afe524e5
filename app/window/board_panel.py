"""The board with its tools and overlays, kept in step with the document and the worker."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QButtonGroup, QWidget

from gridlab.app.board.board import Board
from gridlab.app.board.cell_art import toggled
from gridlab.app.board.options import ToolOptions
from gridlab.app.board.palette import ToolPalette
from gridlab.app.board.scene import Scene
from gridlab.app.board.tools import TOOLS, Tool
from gridlab.app.play.labs.lab import Lab
from gridlab.app.state.app_state import AppState
from gridlab.app.widgets.basic import button, column, panel, row
from gridlab.app.window.move_player import MovePlayer
from gridlab.app.worker.messages import RobotPath, RunFrame
from gridlab.core.mdp.snapshot import Snapshot
from gridlab.core.support.errors import GridlabError
from gridlab.core.world.cell import XY
from gridlab.core.world.situations import Situation
from gridlab.core.world.world import World

OVERLAYS = {
    "world": ("World", "The world alone, with the robot's route. Zoom in for arrows and numbers"),
    "utilities": ("Utilities", "What each cell is worth, and the best way from it"),
    "q": ("Q-values", "What each action is worth"),
    "visits": ("Visits", "How often a learner has been in each cell"),
    "error": ("Error", "How far each utility is from the exact one"),
}
NO_ROBOT = RobotPath(None)


class BoardPanel(QWidget):
    aside_changed = Signal(str)
    """What the board shows in place of the run, if anything."""

    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state = app_state
        self._document, self._simulation = app_state.document, app_state.simulation
        self.board, self.tools, self.options = Board(), ToolPalette(), ToolOptions()
        self.lab: Lab | None = None
        self.mark_mistakes = False
        self.revealed: frozenset[XY] | None = None
        """While the answers are hidden, the cells that a click has revealed."""
        self._player = MovePlayer(self.board)
        self._snapshot: Snapshot | None = None
        self._chosen: int | None = None
        """The situation that the user is looking at in place of the robot's."""
        self.back = button("Back to the robot", self._follow_robot, "way-back")
        self.back.hide()
        self._opened, self._hint = 0, ""
        self.pills = {
            name: button(title, self.refresh, "pill", f"{about} ({number})")
            for number, (name, (title, about)) in enumerate(OVERLAYS.items(), 1)
        }
        group = QButtonGroup(self)
        for pill in self.pills.values():
            pill.setCheckable(True)
            group.addButton(pill)
        self.pills["utilities"].setChecked(True)
        top = self.options, self.back, *self.pills.values()
        self.header = panel(row(*top, spacing=3, margins=(4, 0, 0, 0), grow=self.options))
        self.setLayout(column(self.header, self.board, spacing=2))
        self._connect(app_state)
        self._restyle()
        self.refresh()

    def _connect(self, app_state: AppState) -> None:
        board = self.board
        self.tools.tool_changed.connect(self.options.set_tool)
        self.options.tool_changed.connect(board.set_tool)
        self.options.tool_changed.connect(self.refresh)
        self.options.tool_changed.connect(self._fit_header)
        board.editor.hint.connect(self.options.show_hint)
        board.editor.world_painted.connect(self._paint)
        board.editor.policy_painted.connect(app_state.arrows.preview)
        board.editor.stroke_finished.connect(self._finish_stroke)
        board.cell_clicked.connect(self._click)
        board.ghost_dragged.connect(self._move_ghost)
        self._player.situation_wanted.connect(self._request_situation)
        board.view_changed.connect(self._watch_view)
        app_state.simulation.changed.connect(self.refresh)
        app_state.picks.changed.connect(self.refresh)
        app_state.appearance.changed.connect(self._restyle)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_header()

    def _fit_header(self) -> None:
        """On a narrow window the tool's options come first. The views are also in a menu."""
        needed = sum(pill.sizeHint().width() + 3 for pill in self.pills.values())
        for pill in self.pills.values():
            pill.setVisible(self.options.minimumSizeHint().width() + needed < self.width())

    def show_overlay(self, name: str) -> None:
        self.pills[name].click()

    @property
    def overlay(self) -> str:
        return next(name for name, pill in self.pills.items() if pill.isChecked())

    def view_state(self) -> dict[str, Any]:
        """How the board is being looked at, as plain data for a workspace."""
        return {
            "overlay": self.overlay,
            "tool": self.tools.tool.name,
            "camera": self.board.camera(),
        }

    def restore_view(self, state: Mapping[str, Any]) -> None:
        """Take what can be used of a `view_state`, which a damaged file may have changed."""
        if (overlay := str(state.get("overlay"))) in OVERLAYS:
            self.show_overlay(overlay)
        if (tool := str(state.get("tool"))) in TOOLS:
            self.tools.select(tool)
        match state.get("camera"):
            case [float(zoom), float(x), float(y)] if math.isfinite(zoom + x + y):
                self.board.set_camera(zoom, x, y)

    def hide_answers(self, hidden: bool) -> None:
        self.revealed = frozenset() if hidden else None
        self.refresh()

    def show_mistakes(self, marked: bool) -> None:
        self.mark_mistakes = marked
        self.refresh()

    def refresh(self) -> None:
        document, picks, frame = self._document, self._app_state.picks, self._simulation.frame
        another = self._opened != document.opened
        if another:
            self._opened, self._snapshot = document.opened, None
            self._player.play(NO_ROBOT)
            self.revealed = None if self.revealed is None else frozenset()
        edited = document.world is not self.board.scene.world
        if edited or self._simulation.playing or self._robot_moves():
            self._choose(None)
        if frame and (frame.snapshot or frame.failure):
            self._snapshot = frame.snapshot
        elif self._snapshot and self._snapshot.world is document.world:
            self._snapshot = None  # it is another method's, and would pass for current
        chosen = self._chosen
        scene = Scene(
            document.world,
            self._snapshot,
            frame.exact if frame else None,
            self.overlay,
            picks.cells,
            picks.selected,
            self.mark_mistakes,
            flagged=_flagged(frame) if frame else None,
            route=frame.route if frame else None,
            situation=None if chosen is None else document.world.layout.situation(chosen),
            show_states=True,
            show_numbers=frame.shows_numbers if frame else True,
            revealed=self.revealed,
        )
        self.board.set_scene(self.lab.adapt_scene(scene) if self.lab else scene)
        if (hint := _hint(self.board.scene, self.options.tool)) != self._hint:
            self._hint = hint
            self.options.show_hint(hint)
        if another:
            self.board.fit()
        aside = self.lab.aside if self.lab else ""
        self.aside_changed.emit(aside)
        if aside:
            self._player.play(NO_ROBOT)
        elif frame:
            self._player.play(frame.robot)

    def _click(self, x: int, y: int) -> None:
        if self.revealed is not None and (x, y) not in self.revealed:
            self.revealed |= {(x, y)}
            self.refresh()
            return
        world, shown = self._document.world, self.board.situation()
        self._show_situation(toggled(world, shown, (x, y)))
        self._app_state.picks.click(x, y)

    def _move_ghost(self, ghost: int, x: int, y: int) -> None:
        shown = self.board.situation()
        ghosts = (*shown.ghosts[:ghost], (x, y), *shown.ghosts[ghost + 1 :])
        self._show_situation(shown._replace(ghosts=ghosts))

    def _show_situation(self, situation: Situation) -> None:
        """Stop, and show the values of `situation`, if it is another and can come about."""
        layout, simulation = self._document.world.layout, self._simulation
        if situation == self.board.situation() or layout.refusal:
            return
        with suppress(GridlabError):  # a ghost stops at the edge of where it can wander
            number = layout.situation_number(situation)
            simulation.pause()
            self._choose(number)
            self.refresh()

    def _robot_moves(self) -> bool:
        frame = self._simulation.frame
        return bool(frame and frame.robot.moves and frame.robot is not self._player.path)

    def _follow_robot(self) -> None:
        self._choose(None)
        self.refresh()

    def _choose(self, number: int | None) -> None:
        if number != self._chosen:
            self._chosen = number
            self.back.setVisible(number is not None)
            self._request_situation(None)

    def _request_situation(self, number: int | None) -> None:
        self._simulation.look(situation=number if self._chosen is None else self._chosen)

    def _paint(self, world: World) -> None:
        tiles = zip(self._document.world.palette, world.palette, strict=False)
        if any(old.portal and not new.portal for old, new in tiles):
            self._app_state.told.emit(
                "A portal led to that cell, so it is now floor. Undo brings it back."
            )
        self._document.preview(world)

    def _finish_stroke(self) -> None:
        self._document.commit(self.options.tool.title)
        self._app_state.arrows.commit()

    def _watch_view(self) -> None:
        self._simulation.look(view=self.board.view())

    def _restyle(self) -> None:
        for part in (self.board, self.tools, self.options):
            part.set_theme(self._app_state.appearance.theme)


def _flagged(frame: RunFrame) -> XY | None:
    """The cell that the message under the board is about."""
    about = frame.advice or frame.verdict
    return (about.cell[0], about.cell[1]) if about and about.cell else None


def _hint(scene: Scene, tool: Tool) -> str:
    """Why the board is not showing what was asked for, or what else a click can do here."""
    snapshot = scene.snapshot
    if snapshot and scene.overlay == "visits" and snapshot.visits is None:
        return "Only a learner counts visits."
    if snapshot and scene.overlay == "q" and snapshot.q is None:
        return "This method has no Q-values." if snapshot.view.detail else "Zoom in for Q-values."
    if tool.name != "inspect":
        return ""
    if scene.revealed is not None:
        return "The answers are hidden. Click a cell to reveal it."
    layout = scene.world.layout
    ways = {"Click a coin or key": layout.situations.bits, "Drag a ghost": layout.situations.ghosts}
    if layout.refusal or not (how := ", or ".join(filter(ways.get, ways)).capitalize()):
        return ""
    return f"{how}, to see the values of another situation."
