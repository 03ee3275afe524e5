"""Drive the robot through the noise, and be scored against the best policy."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox

from gridlab.app.board.board import Board
from gridlab.app.board.driving import driving_help
from gridlab.app.board.scene import Scene
from gridlab.app.play.labs.lab import Lab
from gridlab.app.state.app_state import AppState
from gridlab.app.widgets.basic import label
from gridlab.app.widgets.table import FigureTable
from gridlab.app.worker.driving_score import DrivingScore
from gridlab.core.support.numbers import show_number
from gridlab.core.world.cell import DIRECTION_NAMES, show_cell
from gridlab.core.world.world import World


class DriveLab(Lab):
    title = "Drive the robot"
    about = "Your moves slip just as the robot's do."

    def __init__(self, app_state: AppState, board: Board) -> None:
        super().__init__(app_state, board)
        self.judgement = label(wrap=True)
        self.judgement.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        tip = "The best policy's figures are what it earns on average"
        self.score = FigureTable("Your score", tip)
        self.teach = QCheckBox("The learner learns from me")
        self.teach.setToolTip("Pick a learner among the methods, and it learns from your moves")
        self.teach.toggled.connect(self._set_driving)
        self.reveal = QCheckBox("Show the method's values")
        self.reveal.toggled.connect(self._reveal)
        self.teach.toggled.connect(self.reveal.setChecked)
        self._lay_out(self.judgement, self.score, self.reveal, self.teach)
        board.driving = True
        board.drove.connect(self._drive)
        app_state.simulation.changed.connect(self._refresh)
        self._set_driving()

    def adapt_scene(self, scene: Scene) -> Scene:
        if self.reveal.isChecked():
            return scene
        return replace(scene, snapshot=None, picks=(), route=None)

    def leave(self) -> None:
        self._board.driving = False
        self._simulation.set_up(driving="no")

    def _set_driving(self) -> None:
        self._simulation.set_up(driving="teaching" if self.teach.isChecked() else "alone")
        self._board.setFocus()

    def _reveal(self) -> None:
        self._board.setFocus()
        self.changed.emit()

    def _drive(self, action: int) -> None:
        self._simulation.drive(action)

    def _refresh(self) -> None:
        frame = self._simulation.frame
        self.teach.setEnabled(self._app_state.choices.method.kind != "planner")
        score = frame.score if frame and frame.score else DrivingScore()
        self.judgement.setText(_comment(score, self._document.world))
        begun, count = score.moves or score.episodes, score.episodes
        earned = score.earned if score.moves or not count else score.last_return
        which = "Last episode" if count and not score.moves else "This episode"
        rows: list[tuple[str, ...]] = [
            (which, show_number(earned), show_number(score.par) if begun else "")
        ]
        if count:
            totals = score.total_return, score.total_par
            rows.append((f"Mean of {count:,}", *(show_number(total / count) for total in totals)))
        self.score.show_rows(("RETURN", "you", "best"), rows)


def _comment(score: DrivingScore, world: World) -> str:
    move = score.last_move
    if move is None or move.meant is None:
        return driving_help(world)
    choice = f"{DIRECTION_NAMES[move.meant].capitalize()} from {show_cell(move.origin)}"
    if not score.last_cost:
        return f"{choice} was a best move."
    return f"{choice} cost {show_number(score.last_cost)} in expectation."
