"""The screen on which one level is played. Its board and world are its own, not the user's."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from gridlab.app.board.board import Board
from gridlab.app.play.levels.level import STARS, Attempt, Level
from gridlab.app.play.levels.scoring import LevelResult, score_attempt
from gridlab.app.play.views.controls import AnswerControl, controls_for
from gridlab.app.play.views.panel import TaskPanel, WinCard, fixed_rules
from gridlab.app.play.views.replay import (
    MOVE_SECONDS,
    Playback,
    Replay,
    sample_episodes,
    scene_after,
    scene_before,
)
from gridlab.app.play.views.stars import Confetti
from gridlab.app.support.jobs import Check, JobQueue
from gridlab.app.theme.colours import Theme
from gridlab.app.widgets.basic import column, label, panel, row
from gridlab.core.mdp.snapshot import Snapshot
from gridlab.core.support.errors import GridlabError
from gridlab.core.world.cell import show_cell
from gridlab.core.world.move import Move


class LevelView(QWidget):
    scored = Signal(int)
    """As soon as it is known, so that leaving in the middle of a replay loses nothing."""
    revealed = Signal()

    def __init__(self, level: Level, attempt: Attempt, queue: JobQueue, theme: Theme) -> None:
        super().__init__()
        self.level, self._queue, self._theme = level, queue, theme
        self.attempt = attempt
        self._history = [attempt]
        self.report: LevelResult | None = None
        self._episodes = Playback()
        self.board = Board()
        self.board.set_theme(theme)
        self.controls = controls_for(level, self.board)
        self.panel, self.card = TaskPanel(level, self.controls), WinCard(level)
        rules = label("   ·   ".join(fixed_rules(level)), "muted", wrap=True)
        rules.setAlignment(Qt.AlignmentFlag.AlignCenter)
        parts, margins = (rules, self.board, self.card), (10, 10, 10, 10)
        middle = panel(column(*parts, margins=margins, grow=self.board), "inset")
        self.say = self.panel.message.say
        self.replay, self._confetti = Replay(self.board), Confetti(middle)
        self.setLayout(row(middle, self.panel, spacing=0))
        self.setFocusProxy(self.controls[0] if level.kind == "answer" else self.board)
        for control in self.controls:
            control.edited.connect(self._preview)
            control.settled.connect(self._commit)
            control.refused.connect(self.say)
        self.panel.go_wanted.connect(self.go)
        self.panel.restart_wanted.connect(self.restart)
        self.replay.snapshot_changed.connect(self._show_snapshot)
        self.replay.finished.connect(self._show_result)
        queue.failed.connect(self._show_failure)
        keys = {"Space": self.go, "H": self.panel.toggle_hint}
        if level.steers != "drive":  # or each move could be tried and taken back until it is best
            keys["Ctrl+Z"] = self.undo
        if level.steers == "plan":
            keys["Backspace"] = self._take_back
        for key, action in keys.items():
            QShortcut(QKeySequence(key), self, action, autoRepeat=False)
        self._follow_attempt()
        if not self._live:
            # A method is compiled the first time that it runs, so let that pass while they read.
            queue.start(lambda check: score_attempt(level, attempt, check))

    def edit(self, attempt: Attempt) -> None:
        self._preview(attempt)
        self._commit()

    def _commit(self) -> None:
        if self.attempt != self._history[-1]:
            self._history.append(self.attempt)

    def _preview(self, attempt: Attempt) -> None:
        try:
            self.level.world_of(attempt)
        except GridlabError as error:
            self.say(str(error))
            return
        self.attempt = attempt
        self._follow_attempt()

    def restart(self) -> None:
        self.edit(Attempt())
        self.setFocus()

    def undo(self) -> None:
        self._commit()
        if len(self._history) > 1:
            self._history.pop()
            self._preview(self._history[-1])

    def go(self) -> None:
        """The main button: try the attempt, or cut short what the last try began."""
        self.setFocus()  # a number that is still being typed is taken in first
        if self.replay.playing:
            self.replay.skip()
        elif isinstance(answer := self.controls[0], AnswerControl):
            answer.submit()
        elif self.level.steers == "drive" and self.report and self.report.trial.over:
            self.restart()
        elif not self._live:
            self._clear()
            self.panel.go.setText("Thinking…")
            self._score()

    def _take_back(self) -> None:
        self.edit(replace(self.attempt, actions=self.attempt.actions[:-1]))

    @property
    def _live(self) -> bool:
        """Whether every change is scored at once, as there is no robot to send off."""
        return self.level.kind in ("drive", "plan", "answer")

    def _follow_attempt(self) -> None:
        self._queue.cancel()
        for control in self.controls:
            control.show_attempt(self.attempt)
        self._clear()
        if self._live:
            self._score()

    def _clear(self) -> None:
        self.replay.stop()
        self.say("")
        self._name_go()
        if self._live and self.report and self.attempt != Attempt():
            return  # the next report is a moment away, and a blank board would flicker
        self.report = None
        self.card.hide()
        self.panel.goals.show_report(None)
        world = self.level.world_of(self.attempt)
        self.board.set_scene(scene_before(self.level, self.attempt, world))
        self.board.show_crowd(None)
        alone = len(world.starts) == 1 and self.level.kind not in ("plan", "answer")
        self.board.place_robot(world.xy(world.starts[0]) if alone else None)

    def _name_go(self) -> None:
        asks = self.level.kind == "answer"
        self.panel.go.setText("Check" if asks else "Go")
        self.panel.go.setEnabled(not (asks and self.report and self.report.stars == STARS))

    def _score(self) -> None:
        level, attempt = self.level, self.attempt

        def work(check: Check) -> tuple[LevelResult, Playback]:
            report = score_attempt(level, attempt, check)
            return report, sample_episodes(report)

        self._queue.start(work, lambda done: self._take(*done))

    def _take(self, report: LevelResult, episodes: Playback) -> None:
        self.report, self._episodes = report, episodes
        self.scored.emit(report.stars)
        if self._live:
            self._show_result()
            return
        self.panel.go.setText("Skip")
        self.say("This is the first of its runs. The stars are for all." * self.level.learns)
        self.board.set_scene(scene_before(self.level, self.attempt, report.world))
        self.replay.play(report, episodes)

    def _show_snapshot(self, snapshot: Snapshot) -> None:
        self.board.set_scene(replace(self.board.scene, snapshot=snapshot, overlay="utilities"))

    def _show_result(self) -> None:
        if (report := self.report) is None:
            return
        self._name_go()
        scene = scene_after(self.level, self.attempt, report)
        self.board.set_scene(replace(scene, route=self._episodes.route))
        if report.trial.moves:
            self._show_drive(report.trial.moves)
        elif report.trial.start:
            self.board.place_robot(report.trial.start)
        self.panel.goals.show_report(report)
        self.panel.tries.add(self.attempt, report)
        self.revealed.emit()
        answer, moves = report.trial.answer, self._episodes.moves
        if report.stars == STARS and answer and moves and any(moves[-1].situations):
            self._show_snapshot(answer.snapshot(moves[-1].situations[1]))
            self.replay.retrace(moves, answer)
        for control in self.controls:
            control.show_report(report)
        self.say(_advice(self.level, self.attempt, report, self._episodes))
        # A level of questions is not over until the last is answered.
        if report.stars < (STARS if self.level.kind == "answer" else 1):
            self.card.hide()
        elif self.card.isHidden() or report.stars != self.card.stars.earned:
            self.card.celebrate(report.stars)
            self._confetti.throw(self.board, report.stars, self._theme.series)

    def _show_drive(self, moves: tuple[Move, ...]) -> None:
        """The last move that the player chose, and not the exit that may have followed it."""
        self.board.show_move(next(m for m in reversed(moves) if m.action is not None), MOVE_SECONDS)

    def _show_failure(self, message: str) -> None:
        self._name_go()
        self.say(message)


def _advice(level: Level, attempt: Attempt, report: LevelResult, episodes: Playback) -> str:
    if level.kind == "answer":
        if report.stars == STARS or not attempt.answers:
            return ""
        right = len(attempt.answers) == report.stars
        return "Right! Now the next one." if right else "Not quite. Try again, or take the hint."
    if not report.trial.over or report.stars == STARS or level.kind == "plan":
        return ""
    if (worst := report.trial.worst) and worst.action is not None:
        choice = f"“{level.world.actions[worst.action]}” at {show_cell(worst.origin)}"
        return f"Your costliest choice was {choice}. Press Space to drive again."
    if episodes.endless:
        return "The robot never finishes. It would go on like this for ever."
    return "" if report.stars else "Not yet. Change something, and go again."
