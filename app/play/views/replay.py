"""What a level's board shows. A trial is acted out for the eye alone: its stars are settled."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from gridlab.app.board.board import Board
from gridlab.app.board.scene import Scene
from gridlab.app.play.levels.level import ROUNDING, STARS, Attempt, Level
from gridlab.app.play.levels.scoring import LevelResult
from gridlab.app.play.levels.trials import painted_arrows
from gridlab.app.widgets.basic import timer
from gridlab.app.worker.walker import episode_of
from gridlab.core.analysis.occupancy import Route, route
from gridlab.core.learners.machinery.crowd import Crowd
from gridlab.core.learners.machinery.follow import follow
from gridlab.core.mdp.policy import Policy
from gridlab.core.mdp.results import Result
from gridlab.core.support.arrays import Ints
from gridlab.core.support.work import complete
from gridlab.core.world.move import Move
from gridlab.core.world.world import World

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
    return usual._replace(moves=episode_of(follow(world, policy), MOST_MOVES))


class Replay(QObject):
    snapshot_changed = Signal(object)
    """The `Snapshot` that the board is now to show."""
    finished = Signal()

    def __init__(self, board: Board) -> None:
        super().__init__(board)
        self._board = board
        self.playing = False
        """Whether a result is being held back until the end."""
        self._script: Iterator[float] | None = None
        self._timer = timer(self, self._go_on)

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
            self.snapshot_changed.emit(snapshot)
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
                self.snapshot_changed.emit(answer.snapshot(move.situations[1]))
            self._board.show_move(move, seconds)
            yield seconds


def scene_before(level: Level, attempt: Attempt, world: World) -> Scene:
    named = (at for star in level.stars if star.measure == "visits" for at in star.cells)
    return Scene(
        world,
        overlay="world",
        painted=Policy(painted_arrows(world, attempt)) if level.steers == "paint" else None,
        marked=tuple(dict.fromkeys((*level.sites, *attempt.pieces, *named))),
    )


def scene_after(level: Level, attempt: Attempt, report: LevelResult) -> Scene:
    """The best policy and its utilities appear only with the last star."""
    trial = report.trial
    scene = scene_before(level, attempt, report.world)
    if trial.chances is not None:
        return replace(scene, chances=trial.chances, overlay="utilities")
    questions = [star.question for star in level.stars[: report.stars + 1] if star.question]
    # A planner's Q-values look a sweep ahead, so they would be the very answer.
    by_action = level.learns and questions and questions[-1].action is not None
    overlay = "q" if by_action else "utilities"
    if report.stars == STARS and trial.answer:
        return replace(scene, snapshot=trial.answer.snapshot(), overlay=overlay)
    scene = replace(scene, flagged=trial.worst.origin if trial.over and trial.worst else None)
    if trial.snapshots:
        scene = replace(scene, snapshot=trial.snapshots[-1], overlay=overlay)
    if questions:
        # Unless they are a policy that was given, the arrows would tell which action wins the max.
        given = "policy" in level.robot.settings
        scene = replace(scene, marked=(questions[-1].cell,), show_arrows=given)
    return scene
