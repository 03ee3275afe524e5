"""Plays the robot's path on the board, one move after another."""

import time

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from gridlab.app.board.board import Board
from gridlab.app.worker.messages import RobotPath

_LONG_SECONDS = 0.5
"""Over a shorter path, the values of the situation at its end will do."""


class MovePlayer(QObject):
    """Keeps to the clock: after a late frame it catches up, and the path takes no longer."""

    situation_wanted = Signal(object)
    """The number of the one that the robot is passing through on a long path; after it, None."""

    def __init__(self, board: Board) -> None:
        super().__init__(board)
        self._board = board
        self.path, self._shown, self._began = RobotPath(None), 0, 0.0
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._show_due)

    def play(self, path: RobotPath) -> None:
        if path is self.path:
            return
        self.path, self._shown, self._began = path, 0, time.monotonic()
        self._timer.stop()
        self.situation_wanted.emit(None)
        self._show_due() if path.moves else self._board.place_robot(path.position)

    def _show_due(self) -> None:
        moves, seconds = self.path.moves, self.path.seconds
        elapsed = time.monotonic() - self._began
        due = max(int(elapsed / seconds), self._shown) + 1 if seconds else len(moves)
        for move in moves[self._shown : due]:
            self._board.show_move(move, seconds)
        self._shown = due
        if len(moves) * seconds >= _LONG_SECONDS:
            self.situation_wanted.emit(moves[due - 1].situations[0] if due < len(moves) else None)
        if due < len(moves):
            self._timer.start(max(round((due * seconds - elapsed) * 1000), 0))
