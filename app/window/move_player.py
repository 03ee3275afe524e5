"""Plays the worker's reels on the board, a move after the other."""

from PySide6.QtCore import QObject, Qt, QTimer

from gridlab.app.board.board import Board
from gridlab.app.worker.messages import RobotPath


class Projector(QObject):
    def __init__(self, board: Board) -> None:
        super().__init__(board)
        self._board = board
        self._reel, self._next = RobotPath(None), 0
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._show_next)

    def play(self, reel: RobotPath) -> None:
        if reel is self._reel:
            return
        self._reel, self._next = reel, 0
        self._timer.stop()
        self._show_next() if reel.moves else self._board.place_robot(reel.position)

    def _show_next(self) -> None:
        reel = self._reel
        self._board.show_move(reel.moves[self._next], reel.seconds)
        self._next += 1
        if self._next < len(reel.moves):
            self._timer.start(round(reel.seconds * 1000))
