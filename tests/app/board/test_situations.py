"""Coins, keys, doors and ghosts, more actions than four, and what learners add to the board."""

from dataclasses import replace
from itertools import combinations
from unittest import mock

import numpy as np
import pytest
from contrast import luminance
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from PySide6.QtGui import QImage, QPainter
from sketch import sketch
from strategies import rich_worlds

from gridlab import Cell, World
from gridlab.app.board import picture
from gridlab.app.board.pose import pose_in
from gridlab.app.board.robot import describe_move
from gridlab.app.board.scene import Scene
from gridlab.app.board.surface import as_pixels
from gridlab.app.theme.art import clear_image
from gridlab.app.theme.colours import load_theme
from gridlab.core.mdp.problem import Step
from gridlab.core.mdp.snapshot import WHOLE, Snapshot, View
from gridlab.core.mdp.tables import CHOOSES, outcomes_of, past_chance_nodes, roles
from gridlab.core.world.cell import KEY_COLOURS, RIGHT
from gridlab.core.world.move import Move
from gridlab.core.world.situations import Situation

DARK = load_theme("dark")
LEGEND = {"c": Cell(coin=5), "k": Cell(key="red"), "D": Cell(door="red"), "g": Cell(ghost=-1)}
WORLD = sketch("SckD..g+", LEGEND)
START = Situation(ghosts=((7, 1),))
GHOST = 0xFF7B3FE4


def step(x, before, after):
    at, to = (x, 1), (x + 1, 1)
    return Move(at, RIGHT, RIGHT, False, to, to, to, 0, False, before=before, after=after)


def ghost_x(easel):
    columns = np.argwhere(as_pixels(easel.board.grab().toImage()) == GHOST)[:, 1]
    return 1 + (np.median(columns) - easel.board.cell_centre((1, 1)).x()) / easel.side


@pytest.mark.parametrize("side", [16, 24])
def test_every_item_differs_in_black_and_white(easel, side):
    cells = [
        *(Cell(**{kind: colour}) for kind in ("key", "door") for colour in KEY_COLOURS),
        *(Cell(coin=1), Cell(reward=1), Cell(ghost=-1), Cell(ghost=1), Cell(barred=["up"])),
        *(Cell(wind=(0, 1)), Cell(wind=[(0, 0), (0, 1), (0, 2)]), Cell()),
    ]
    world, places = World.blank(side, side), [(x + 1, 2) for x in range(len(cells))]
    for at, cell in zip(places, cells, strict=True):
        world = world.paint(at, cell)
    easel.open(world)
    greys = [easel.picture(at).convertToFormat(QImage.Format.Format_Grayscale8) for at in places]
    darks = [
        as_pixels(grey.convertToFormat(QImage.Format.Format_RGB32)) & 0xFF < 128 for grey in greys
    ]
    pairs = combinations(zip(cells, darks, strict=True), 2)
    assert not [(a, b) for (a, one), (b, other) in pairs if (one != other).sum() < 8]


def test_a_gate_differs_from_a_thin_wall(easel):
    gate = World.blank(2, 1).paint((1, 1), Cell(barred=["right"]))
    easel.open(gate)
    picture = easel.picture((1, 1))
    easel.open(gate.paint((2, 1), Cell(barred=["left"])))
    assert easel.picture((1, 1)) != picture


def test_the_board_is_that_of_the_snapshots_situation(easel):
    number = WORLD.layout.situation_number(Situation(((2, 1),), ("red",), ((5, 1),)))
    texts = []
    for situation in (0, number):
        easel.open(WORLD, Snapshot(WORLD, View(situation=situation), np.full((1, 8), 7.0)))
        texts.append([x for x in range(1, 8) if "7" in easel.board.cell_texts((x, 1))])
    assert texts == [[1, 5, 6], [1, 2, 3, 4, 6, 7]]
    assert ghost_x(easel) == pytest.approx(5, abs=0.1)


def test_a_key_is_taken_and_its_door_opens_when_the_robot_gets_there(easel):
    easel.open(WORLD)
    shut, move = easel.picture((4, 1)), step(2, START, START._replace(keys=("red",)))
    easel.board.show_move(move, 100)
    easel.board._robot_motion.setCurrentTime(10_000)
    assert easel.board.situation().keys == ()
    easel.board._robot_motion.setCurrentTime(90_000)
    assert easel.board.situation().keys == ("red",)
    assert easel.picture((4, 1)) != shut
    assert describe_move(move) == "took the red key"


def test_a_ghost_glides_after_the_robot_and_catches_it(easel):
    easel.open(WORLD)
    move, places = step(5, START, Situation(ghosts=((6, 1),))), []
    easel.board.show_move(move, 100)
    for milliseconds in (10_000, 40_000, 60_000):
        easel.board._robot_motion.setCurrentTime(milliseconds)
        places.append(ghost_x(easel))
    assert places[0] == pytest.approx(7, abs=0.1)
    assert places[0] > places[1] > places[2]
    assert (describe_move(move), pose_in(WORLD, move, 1).mood) == ("caught!", "pit")
    assert pose_in(WORLD.paint((7, 1), Cell(ghost=1)), move, 1).mood == "goal"


def test_a_ghost_is_dragged_in_place_of_the_board(easel):
    easel.open(WORLD)
    dragged = []
    easel.board.ghost_dragged.connect(lambda *where: dragged.append(where))
    easel.drag((7, 1), (6, 1), (5, 1))
    assert dragged == [(0, 6, 1), (0, 5, 1)]


@pytest.mark.parametrize("cell", [Cell(coin=1), Cell(ghost=-1)])
def test_a_world_with_too_many_states_is_still_drawn(easel, cell):
    world = World.blank(30, 20)
    easel.open(world)
    plain = easel.picture((15, 10))
    easel.open(world.paint(np.ones(world.shape, bool), cell))
    assert easel.picture((15, 10)) != plain


def test_nine_q_values_are_written_where_their_actions_lead(easel):
    world = World.blank(2, 1, actions=["stay", "king"])
    q = np.tile([0, 1, 3, 5, 7, 2, 4, 6, 8.0], (1, 2, 1))
    easel.open(world, Snapshot(world, WHOLE, q.max(-1), np.full((1, 2), 256), q), overlay="q")
    assert [text for text in easel.board.cell_texts((1, 1)) if text != "0"] == list("12345678")


def test_each_of_nine_arrows_has_its_own_picture(easel):
    world = World.blank(3, 3, actions=["stay", "king"])
    arrows = (1 << np.arange(9, dtype=np.uint16)).reshape(3, 3)
    easel.open(world, Snapshot(world, WHOLE, np.zeros((3, 3)), arrows))
    pictures = [easel.picture(world.xy(s)) for s in range(9)]
    assert all(one != other for one, other in combinations(pictures, 2))


def test_an_arrow_is_as_long_as_its_chance(easel):
    world, chances = (
        World.blank(3, 1),
        np.array([[[p, 0.95 - p, 0.05, 0] for p in (0.2, 0.5, 0.8)]]),
    )
    arrows = (1 << chances.argmax(axis=-1)).astype(np.uint8)
    easel.open(world, Snapshot(world, WHOLE, np.zeros((1, 3)), arrows, chances=chances))
    easel.change(show_numbers=False)
    inked = [as_pixels(easel.picture((x, 1)))[9:-9, 9:-9] >> 8 & 0xFF < 60 for x in (1, 2, 3)]
    low, middle, high = (np.ptp(np.flatnonzero(ink.any(axis=1))) for ink in inked)
    assert high - middle == pytest.approx(middle - low, abs=3)
    assert middle - low > 10


def test_the_queue_is_marked_in_order_of_priority(easel):
    world = World.blank(3, 1)
    plain = Snapshot(world, WHOLE, np.zeros((1, 3)))
    easel.open(world, replace(plain, priorities=np.array([[0.1, 0, 0.7]])))
    easel.board.grab()
    signs = [easel.board._scene_painter.signs(easel.board._viewport, (x, 1)) for x in (1, 2, 3)]
    assert [each.rank for each in signs] == [2, 0, 1]


@settings(max_examples=25)
@given(rich_worlds(), st.sampled_from(["world", "utilities", "q", "visits"]), st.randoms())
def test_any_step_of_any_world_is_drawn_alike_as_shapes_and_as_pixels(qapp, world, overlay, rng):
    numbers, mdp = np.random.default_rng(rng.getrandbits(32)), world.mdp
    s = int(rng.choice(np.flatnonzero(roles(mdp) == CHOOSES).tolist() or [-1]))
    assume(s >= 0)
    a = rng.randrange(len(world.actions))
    _, ks, nodes = outcomes_of(mdp, np.array([s]), a)
    s_next = rng.choice(past_chance_nodes(mdp, nodes[:1], np.ones(1))[0].tolist())
    move = world.layout.move(Step(s, a, int(mdp.label[ks[0]]), 0.0, s_next, False))
    q = numbers.choice([0, -0.5, 30, np.inf], (*world.shape, len(world.actions)))
    arrows, visits = numbers.integers(1 << len(world.actions), size=(2, *world.shape))
    snapshot = Snapshot(world, View(situation=move.situations[0]), q[..., 0], arrows, q, visits)
    scene, progress, pictures = Scene(world, snapshot, overlay=overlay), rng.random(), []
    for most_shapes in (0, 1000):
        image = clear_image(500, 400)
        with mock.patch.object(picture, "_QUICK_SHAPES", most_shapes), QPainter(image) as painter:
            picture.paint_picture(painter, image.rect(), scene, DARK, None, move, progress)
        pictures.append(luminance(as_pixels(image)))
    assert np.abs(pictures[0] - pictures[1]).mean() < 0.02 < pictures[0].mean()
