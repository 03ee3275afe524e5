"""The robot acts out its moves, and can always be found."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QObject, QPointF
from sketch import four_by_three, sketch

from gridlab import Cell, World
from gridlab.app.board.pose import pose_in
from gridlab.app.board.robot import describe_move
from gridlab.app.board.style import INK
from gridlab.app.board.surface import as_pixels
from gridlab.core.world.cell import DOWN, LEFT, RIGHT, STAY, UP
from gridlab.core.world.move import Move

AMBER, SHELL = 0xFFF7C440, 0xFFF6F8FC
WORLD = sketch("O..+ / .#.- / S.C.", {"O": Cell(portal=(4, 1)), "C": Cell(cliff=True, reward=-9)})


def step(origin, meant, went, to, rested=None, arrived=None, **flags):
    bumped, rested = to == origin and went != STAY and not flags, rested or to
    return Move(origin, meant, went, bumped, to, rested, arrived or rested, -0.04, False, **flags)


MOVES = {
    "walk": (step((1, 1), UP, UP, (1, 2)), "", "calm"),
    "slip": (step((1, 1), UP, RIGHT, (2, 1)), "meant up, slipped right", "slip"),
    "stall": (step((1, 1), UP, STAY, (1, 1)), "meant up, stayed put", "slip"),
    "bump": (step((1, 2), UP, LEFT, (1, 2)), "meant up, slipped left, bumped", "bump"),
    "wind": (step((1, 1), UP, UP, (1, 2), (3, 3)), "blown by the wind", "slip"),
    "fall": (
        step((3, 2), DOWN, DOWN, (3, 1), arrived=(1, 1), fell=True),
        "fell off the cliff",
        "fall",
    ),
    "portal": (step((1, 3), UP, UP, (1, 3), (4, 1), teleported=True), "through the portal", "calm"),
    "goal": (step((3, 3), RIGHT, RIGHT, (4, 3)), "", "goal"),
    "pit": (step((3, 2), RIGHT, RIGHT, (4, 2)), "", "pit"),
}


def where(board, colour):
    """(x, y) of every pixel of that colour."""
    return np.argwhere(as_pixels(board.grab().toImage()) == colour)[:, ::-1]


class Repaints(QObject):
    def __init__(self, board):
        super().__init__(board)
        self.regions = []
        board.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self.regions.append(event.region().translated(0, 0))
        return False


@pytest.mark.parametrize("name", MOVES)
def test_a_move_runs_from_its_origin_to_where_the_next_begins(name):
    move, told, mood = MOVES[name]
    first, last = (pose_in(WORLD, move, progress) for progress in (0, 1))
    assert (first[:2], last[:2]) == (move.origin, move.arrived)
    assert (describe_move(move), last.mood) == (told, mood)


@pytest.mark.parametrize("side", [4, 40, 400])
@pytest.mark.parametrize("name", MOVES)
def test_a_move_repaints_everything_that_it_draws(easel, qapp, name, side):
    easel.open(WORLD.resize(side, side - 1))
    qapp.processEvents()
    board, plain = easel.board, as_pixels(easel.board.grab().toImage())
    board.place_robot(MOVES[name][0].origin)
    qapp.processEvents()
    repaints = Repaints(board)
    board.show_move(MOVES[name][0], 100)
    qapp.processEvents()
    repainted = np.zeros(plain.shape, bool)
    for box in repaints.regions[0]:
        repainted[box.top() : box.bottom() + 1, box.left() : box.right() + 1] = True
    for milliseconds in (20_000, 45_000, 70_000, 99_000):
        board._robot_motion.setCurrentTime(milliseconds)
        drawn = as_pixels(board.grab().toImage()) != plain
        assert drawn.any()
        assert not (drawn & ~repainted).any()
    assert side == 4 or repainted.mean() < 0.25


def test_the_robot_walks_in_real_time(easel, qtbot):
    easel.open(four_by_three())
    easel.board.show_move(MOVES["walk"][0], 0.2)
    assert easel.board.robot_pose()[:2] == (1, 1)
    qtbot.waitUntil(lambda: easel.board.robot_pose()[:2] == (1, 2))
    goal = easel.board.cell_centre((1, 2)).toTuple()
    assert where(easel.board, SHELL).mean(axis=0) == pytest.approx(goal, abs=easel.side / 4)


def test_the_robot_is_ringed_on_a_million_cells(easel):
    easel.open(World.blank(1024, 1024))
    easel.board.place_robot((300, 800))
    ring = where(easel.board, AMBER)
    middle = (ring.min(axis=0) + ring.max(axis=0)) / 2
    assert middle == pytest.approx(easel.board.cell_centre((300, 800)).toTuple(), abs=2)
    assert np.ptp(ring, axis=0).min() >= 24


def test_the_view_follows_the_robot_until_the_user_looks_away(easel):
    board = easel.board
    easel.open(World.blank(200, 200))
    board.zoom(10)
    board.place_robot((180, 100))
    assert board.rect().contains(board.cell_centre((180, 100)))
    easel.drag((160, 100), (178, 100))
    board.pan(QPointF(2000, 0))
    view = board.view()
    board.place_robot((181, 100))
    assert board.view() == view
    beacon = where(board, AMBER)
    assert beacon[:, 0].min() > board.width() * 0.8


def test_a_crowd_stands_in_its_cells_and_can_be_cleared(easel):
    easel.open(four_by_three())
    cells = [easel.world.xy(s) for s in range(12)]
    plain = {at: easel.picture(at) for at in cells}
    easel.board.show_crowd(np.repeat([0, 10], 100))
    assert [at for at in cells if easel.picture(at) != plain[at]] == [(1, 3), (3, 1)]
    easel.board.show_crowd(None)
    assert all(easel.picture(at) == plain[at] for at in cells)


def test_from_far_off_footprints_last_until_the_next_episode(easel):
    board = easel.board
    easel.open(World.blank(1024, 1024))
    for x in range(100, 400):
        board.show_move(replace(step((x, 500), RIGHT, RIGHT, (x + 1, 500)), ended=x == 399), 0)
    assert easel.colour((200, 500), 0, 0).name() == INK
    board.show_move(step((390, 510), UP, UP, (390, 511)), 0)
    assert easel.colour((200, 500), 0, 0) == easel.colour((200, 700), 0, 0)
