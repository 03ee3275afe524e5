"""Acts a trial out on the board, for the eye alone: its stars are settled already."""

from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from gridlab.app.board.board import Board
from gridlab.app.play.levels.level import ROUNDING
from gridlab.app.play.levels.scoring import LevelResult
from gridlab.core.analysis.occupancy import Route, route
from gridlab.core.learners.machinery.crowd import Crowd
from gridlab.core.learners.machinery.follow import follow
from gridlab.core.mdp.results import Result
from gridlab.core.support.arrays import Ints
from gridlab.core.support.work import complete
from gridlab.core.world.move import Move

ROBOTS = 40
MOST_MOVES = 45
"""A robot that has not finished by then is going nowhere."""
MOVE_SECONDS, WALK_SECONDS, LEARNING_SECONDS, CHEER_SECONDS = 0.3, 2.6, 2.2, 1.8


class Playback(NamedTuple):
    """One robot's moves or, where luck matters, the cells of a crowd after each step."""

    moves: tuple[Move, ...] = ()
    crowd: tuple[Ints, ...] = ()
    route: Route | None = None
    """Where they go on average."""
    endless: bool = False


def sample_episodes(report: LevelResult) -> Playback:
    """For a background thread."""
    world, policy = report.world, report.trial.policy
    if policy is None:
        return Playback(report.trial.moves)
    endless = report.trial.measures["ends"](()) < ROUNDING
    usual = Playback(route=complete(route(world, policy)), endless=endless)
    crowd = Crowd(world, policy, ROBOTS)
    cells = [crowd.cells]
    while not crowd.done and crowd.steps < MOST_MOVES:
        crowd.step()
        cells.append(crowd.cells)
    # Each robot of a crowd has coins and ghosts of its own, which one board cannot show.
    if world.layout.situations.count == 1 and any(len(set(places)) > 1 for places in cells):
        return usual._replace(crowd=tuple(cells))
    run = follow(world, policy)
    moves: list[Move] = []
    while not run.episodes and len(moves) < MOST_MOVES:
        moves.append(run.step())
    return usual._replace(moves=tuple(moves))


class Replay(QObject):
    believed = Signal(object)
    """The `Snapshot` that the board is now to show."""
    finished = Signal()

    def __init__(self, board: Board) -> None:
        super().__init__(board)
        self._board = board
        self.playing = False
        """Whether a result is being held back until the end."""
        self._script: Iterator[float] | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._go_on)

    def play(self, report: LevelResult, episodes: Playback) -> None:
        self.playing, self._script = True, self._act(report, episodes)
        self._go_on()

    def retrace(self, moves: tuple[Move, ...], answer: Result) -> None:
        """Walk the winning episode once more, under the values of each situation that it meets."""
        self._script = self._walk(moves, MOVE_SECONDS, answer)
        self._timer.start(round(1000 * CHEER_SECONDS))

    def skip(self) -> None:
        while self.playing:
            self._go_on()

    def stop(self) -> None:
        self._timer.stop()
        self.playing, self._script = False, None

    def _go_on(self) -> None:
        if self._script and (seconds := next(self._script, None)) is not None:
            self._timer.start(round(1000 * seconds))
        elif self.playing:
            self.stop()
            self.finished.emit()

    def _act(self, report: LevelResult, episodes: Playback) -> Iterator[float]:
        """Each item is how long to leave on the board what has just been put there."""
        snapshots = report.trial.snapshots
        for snapshot in snapshots:
            self.believed.emit(snapshot)
            yield min(LEARNING_SECONDS / len(snapshots), MOVE_SECONDS)
        seconds = min(MOVE_SECONDS, WALK_SECONDS / max(len(episodes.moves), len(episodes.crowd), 1))
        yield from self._walk(episodes.moves, seconds)
        for cells in episodes.crowd:
            self._board.place_robot(None)
            self._board.show_crowd(cells, 0.9 * seconds)
            yield seconds

    def _walk(
        self, moves: tuple[Move, ...], seconds: float, answer: Result | None = None
    ) -> Iterator[float]:
        for move in moves:
            if answer:
                self.believed.emit(answer.snapshot(move.situations[1]))
            self._board.show_move(move, seconds)
            yield seconds
