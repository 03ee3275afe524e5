"""Plays the robot's path on the board, one move after another."""

import time

from PySide6.QtCore import QObject, Qt, QTimer

from gridlab.app.board.board import Board
from gridlab.app.worker.messages import RobotPath


class MovePlayer(QObject):
    """Keeps to the clock: after a late frame it catches up, and the path takes no longer."""

    def __init__(self, board: Board) -> None:
        super().__init__(board)
        self._board = board
        self._path, self._shown, self._began = RobotPath(None), 0, 0.0
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._show_due)

    def play(self, path: RobotPath) -> None:
        if path is self._path:
            return
        self._path, self._shown, self._began = path, 0, time.monotonic()
        self._timer.stop()
        self._show_due() if path.moves else self._board.place_robot(path.position)

    def _show_due(self) -> None:
        moves, seconds = self._path.moves, self._path.seconds
        elapsed = time.monotonic() - self._began
        due = max(int(elapsed / seconds), self._shown) + 1 if seconds else len(moves)
        for move in moves[self._shown : due]:
            self._board.show_move(move, seconds)
        self._shown = due
        if due < len(moves):
            self._timer.start(max(round((due * seconds - elapsed) * 1000), 0))
