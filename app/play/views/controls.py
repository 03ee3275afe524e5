"""The means by which the player changes an attempt. A level has those that it allows."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QButtonGroup, QLineEdit, QWidget

from gridlab.app.board.board import Board
from gridlab.app.board.driving import driving_help
from gridlab.app.board.picture import thumbnail
from gridlab.app.board.scene import Scene
from gridlab.app.board.tools import TOOLS
from gridlab.app.play.levels.level import STARS, Attempt, Level
from gridlab.app.play.levels.measures import show_figure
from gridlab.app.play.levels.scoring import LevelResult
from gridlab.app.widgets.action_pad import ActionPad
from gridlab.app.widgets.basic import Note, button, column, label, literal, row
from gridlab.app.widgets.form import SettingsForm
from gridlab.core.mdp.policy import Policy
from gridlab.core.registry import METHODS
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.numbers import counted, parse_number
from gridlab.core.world.cell import DIRECTION_ARROWS, Cell
from gridlab.core.world.world import World


class Control(QWidget):
    edited = Signal(object)
    """The `Attempt` as the player now wants it. The owner answers with `show_attempt`."""
    settled = Signal()
    """The drag or click is over, and is undone as one."""
    refused = Signal(str)

    def __init__(self, level: Level) -> None:
        super().__init__()
        self._level, self._attempt = level, Attempt()

    def show_attempt(self, attempt: Attempt) -> None:
        self._attempt = attempt

    def show_report(self, report: LevelResult) -> None:
        """For a control that depends on how the attempt went."""

    def _change(self, attempt: Attempt) -> None:
        self.edited.emit(attempt)
        self.settled.emit()


def controls_for(level: Level, board: Board) -> list[Control]:
    if level.kind == "answer":
        return [AnswerControl(level)]
    if level.steers:
        return [
            ArrowControl(level, board) if level.steers == "paint" else MoveControl(level, board)
        ]
    pieces: list[Control] = [PieceControl(level, board)] if level.pieces else []
    return [*pieces, SliderControl(level)] if level.sliders else pieces


class SliderControl(Control):
    def __init__(self, level: Level) -> None:
        super().__init__(level)
        self.form = SettingsForm(level.sliders)
        self.form.changed.connect(
            lambda: self.edited.emit(replace(self._attempt, sliders=self.form.values()))
        )
        self.form.settled.connect(lambda _: self.settled.emit())
        self.setLayout(column(self.form))

    def show_attempt(self, attempt: Attempt) -> None:
        super().show_attempt(attempt)
        self.form.set_values(self._level.values(attempt))


class PieceControl(Control):
    def __init__(self, level: Level, board: Board) -> None:
        super().__init__(level)
        self.buttons = [button("", board.setFocus) for _ in level.pieces]
        self._group, side = QButtonGroup(self), 2 * self.fontMetrics().height()
        for number, each in enumerate(self.buttons):
            each.setIconSize(QSize(side, side))
            each.setIcon(_picture(level.pieces[number].cell, side))
            each.setCheckable(True)
            each.setChecked(number == 0)
            self._group.addButton(each, number)
        how = label("Click a cell to put one there, and again to take it back.", "muted", wrap=True)
        self.setLayout(column(*self.buttons, how))
        board.cell_clicked.connect(self._toggle)

    def show_attempt(self, attempt: Attempt) -> None:
        super().show_attempt(attempt)
        for each, piece in zip(self.buttons, self._level.pieces, strict=True):
            left = self._level.left(piece, attempt)
            each.setText(literal(f"{piece.name}: {left} of {piece.most} left"))

    def _toggle(self, x: int, y: int) -> None:
        pieces = dict(self._attempt.pieces)
        if pieces.pop((x, y), None) is None:
            pieces[x, y] = self._level.pieces[self._group.checkedId()]
        self._change(replace(self._attempt, pieces=pieces))


def _picture(cell: Cell, side: int) -> QPixmap:
    alone = World.blank(1, 1).paint((1, 1), replace(cell, portal=cell.portal and (1, 1)))
    return thumbnail(Scene(alone, overlay="world"), QSize(side, side), 2)


class ArrowControl(Control):
    def __init__(self, level: Level, board: Board) -> None:
        super().__init__(level)
        how = (
            "Drag along a path to lay arrows, or click a cell to turn its arrow. "
            "Where there is none, the robot moves at random."
        )
        self.setLayout(column(label(how, "muted", wrap=True)))
        board.set_tool(TOOLS["policy"])
        board.editor.policy_painted.connect(self._paint)
        board.editor.stroke_finished.connect(self.settled)

    def _paint(self, policy: Policy) -> None:
        flat, world = policy.arrows.ravel(), self._level.world
        arrows = {world.xy(s): int(flat[s]) for s in np.flatnonzero(flat).tolist()}
        self.edited.emit(replace(self._attempt, arrows=arrows))


class MoveControl(Control):
    """For a drive or a plan."""

    def __init__(self, level: Level, board: Board) -> None:
        super().__init__(level)
        self.pad = ActionPad()
        self.pad.show_actions(level.world)
        self.pad.pressed.connect(self._add)
        self.log = label(wrap=True)
        self.setLayout(row(self.pad, self.log, spacing=14, grow=self.log))
        self._over = False
        board.driving = True
        board.drove.connect(self._add)

    def show_attempt(self, attempt: Attempt) -> None:
        super().show_attempt(attempt)
        self._over = False
        level, count = self._level, len(attempt.actions)
        signs = " ".join(
            DIRECTION_ARROWS[level.world.directions[action]] for action in attempt.actions
        )
        if not count:
            self.log.setText(driving_help(level.world, level.steers.capitalize()))
        elif level.steers == "plan":
            self.log.setText(f"{signs}\n{count} of {level.moves} moves. Backspace takes one back.")

    def show_report(self, report: LevelResult) -> None:
        if self._level.steers == "drive" and (moves := report.trial.moves):
            self._over = report.trial.over
            count = sum(move.action is not None for move in moves)
            judged = any(star.measure == "regret" for star in self._level.stars)
            title, measure = ("Given away", "regret") if judged else ("Return", "return")
            figure = show_figure(measure, report.trial.measures[measure](()))
            self.log.setText(f"{counted(count, 'move')}\n{title}: {figure}")

    def _add(self, action: int) -> None:
        if not self._over and len(self._attempt.actions) < self._level.moves:
            self._change(replace(self._attempt, actions=(*self._attempt.actions, action)))


class AnswerControl(Control):
    """Asks the first question that is still open."""

    def __init__(self, level: Level) -> None:
        super().__init__(level)
        self.earlier, self.given = Note(), Note("formula")
        self.entry = QLineEdit(placeholderText="Your answer, to two decimals")
        self.entry.setAccessibleName("Your answer")
        self.entry.returnPressed.connect(self.submit)
        self.setFocusProxy(self.entry)
        rule = label(METHODS[level.robot.method].rule, "formula", wrap=True)
        self.setLayout(column(rule, self.earlier, self.given, self.entry))
        self._ask(0)

    def submit(self) -> None:
        try:
            answers = (*self._attempt.answers[: self._number], parse_number(self.entry.text()))
        except GridlabError as error:
            self.refused.emit(str(error) if self.entry.text().strip() else "Type a number first.")
        else:
            self._change(replace(self._attempt, answers=answers))

    def show_report(self, report: LevelResult) -> None:
        if report.stars != self._number:
            self.entry.clear()
        self._ask(report.stars)
        self.entry.selectAll()
        self.entry.setFocus()

    def _ask(self, number: int) -> None:
        self._number, level = number, self._level
        given = [star.question.given for star in level.stars if star.question]
        self.earlier.say("\n".join([level.robot.given, *given[:number]]).strip())
        self.given.say(given[number] if number < STARS else "")
        self.entry.setVisible(number < STARS)
