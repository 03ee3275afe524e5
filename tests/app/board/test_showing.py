"""What the board paints for a scene, near and far."""

import subprocess
import sys
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from contrast import contrast, luminance
from PySide6.QtCore import QBuffer, QPoint, QPointF, QRect, Qt
from PySide6.QtGui import (
    QColor,
    QImage,
    QNativeGestureEvent,
    QPainter,
    QPointingDevice,
    QWheelEvent,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication
from sketch import four_by_three, sketch

import gridlab
from gridlab import Cell, World
from gridlab.app.board import numbers
from gridlab.app.board.cell_art import emblem
from gridlab.app.board.colours import COLOURS
from gridlab.app.board.picture import paint_picture
from gridlab.app.board.scene import Scene
from gridlab.app.board.surface import as_pixels
from gridlab.app.theme.art import clear_image
from gridlab.app.theme.colours import load_theme
from gridlab.core.formats.worlds.builtin import builtin_names
from gridlab.core.mdp.policy import Policy
from gridlab.core.mdp.results import Result, StateValues
from gridlab.core.mdp.snapshot import WHOLE, Snapshot
from gridlab.core.world.cell import FLOOR, WALL
from gridlab.core.world.situations import Situation

DARK = load_theme("dark")
WORLD = four_by_three()
# Russell and Norvig, 3rd edition, figure 17.3.
UTILITIES = np.array(
    [[0.812, 0.868, 0.918, 1], [0.762, np.nan, 0.660, -1], [0.705, 0.655, 0.611, 0.388]]
)
ARROWS = np.array([[2, 2, 2, 0], [1, 0, 1, 0], [1, 8, 8, 8]], np.uint8)
SOLVED = Snapshot(WORLD, WHOLE, UTILITIES, ARROWS)
BY_STATE = StateValues(UTILITIES.ravel(), None, ARROWS.ravel(), None)
EXACT = Result(world=WORLD, method="", settings={}, by_state=BY_STATE)


def flat(world, value, **parts):
    return Snapshot(world, WHOLE, np.full(world.shape, float(value)), **parts)


def light(colour):
    return luminance(colour.rgb())


def grey(image):
    return image.convertToFormat(QImage.Format.Format_Grayscale8)


def all_differ(pictures):
    return all(one != other for one, other in combinations(pictures, 2))


def roll(board, at, notches):
    point, none = QPointF(at), Qt.MouseButton.NoButton
    turn, plain = QPoint(0, 120 * notches), Qt.KeyboardModifier.NoModifier
    phase = Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(
        board, QWheelEvent(point, point, QPoint(), turn, none, plain, phase, False)
    )


def test_utilities_are_numbers_and_colours(easel):
    easel.open(WORLD, SOLVED)
    texts = [easel.board.cell_texts(at) for at in ((1, 1), (4, 3), (4, 2), (2, 2))]
    assert texts == [["0.705"], ["+1"], ["−1"], []]
    best, middling, worst = (easel.colour(at) for at in ((3, 3), (1, 1), (4, 1)))
    assert light(best) > light(middling) > light(worst)
    assert contrast(best.rgb(), worst.rgb()) >= 3
    assert easel.colour((4, 2)).name() == COLOURS["pit"]


def test_whole_utilities_have_no_decimals(easel):
    easel.open(WORLD, flat(WORLD, -13))
    assert easel.board.cell_texts((1, 1)) == ["−13"]


def test_q_values_are_four_triangles_clockwise_from_the_top(easel):
    q = np.tile([0.66, -0.687, 0.415, 0.641], (3, 4, 1))
    easel.open(WORLD, replace(SOLVED, q=q), overlay="q")
    assert easel.board.cell_texts((3, 2)) == ["0.660", "−0.687", "0.415", "0.641"]
    assert light(easel.colour((3, 2), 0.4, 0.2)) < light(easel.colour((3, 2), -0.4, 0.2))


def test_the_strength_of_wind_is_not_written_across_a_q_value(easel):
    def top_of_cell(wind):
        world = World.blank(3, 3).paint((2, 2), Cell(wind=wind))
        easel.open(world, flat(world, 0, q=np.zeros((3, 3, 4))), overlay="q")
        return easel.picture((2, 2)).copy(easel.side // 4, 0, easel.side // 2, easel.side // 4)

    assert top_of_cell([(0, 0), (0, 1)]) == top_of_cell([(0, 1), (0, 2)])


def test_every_set_of_tied_arrows_has_its_own_picture(easel):
    world = World.blank(4, 4)
    easel.open(world, flat(world, 0, arrows=np.arange(16, dtype=np.uint8).reshape(4, 4)))
    assert all_differ([easel.picture(world.xy(s)) for s in range(16)])


@pytest.mark.parametrize("side", [12, 30])
def test_every_kind_of_cell_differs_without_colour(easel, side):
    cells = [
        Cell(),
        Cell(wall=True),
        Cell(start=True),
        *(Cell(terminal=True, reward=reward) for reward in (1, 0, -1)),
        *(Cell(reward=reward) for reward in (1, -0.01, -1)),
        Cell(noise=0.5),
        *(Cell(wind=wind) for wind in ((1, 0), (0, 1), (-1, 0))),
        Cell(portal=(1, 1)),
        Cell(cliff=True, reward=-100),
    ]
    world = World.blank(side, side)
    places = [world.xy(s) for s in range(len(cells))]
    for at, cell in zip(places, cells, strict=True):
        world = world.paint(at, cell)
    easel.open(world)
    assert all_differ([grey(easel.picture(at)) for at in places])


@pytest.mark.parametrize(
    ("name", "at", "art"),
    [("4x3", (4, 2), "pit"), ("cliff", (12, 1), "home"), ("frozen-lake", (1, 1), "hole")],
)
def test_the_best_way_out_is_home_even_if_it_costs_a_step(name, at, art):
    world = gridlab.load(name)
    assert emblem(world, world[at]) == art


def test_the_goal_of_the_cliff_is_not_marked_with_the_cost_of_a_step(easel):
    easel.open(gridlab.load("cliff"))
    assert easel.board.cell_texts((12, 1)) == ["Goal"]


def test_a_pit_stays_a_pit_when_living_hurts_more():
    assert emblem(four_by_three(living_reward=-2), WORLD[4, 2]) == "pit"


def test_never_visited_is_not_worth_zero(easel):
    world = World.blank(2, 1)
    easel.open(world, flat(world, 0, visits=np.array([[0, 12345]])))
    assert [easel.board.cell_texts((x, 1)) for x in (1, 2)] == [["?"], ["0"]]
    easel.change(overlay="visits")
    assert [easel.board.cell_texts((x, 1)) for x in (1, 2)] == [["0"], ["12,345"]]


def test_error_is_the_distance_from_the_exact_utility(easel):
    easel.open(WORLD, flat(WORLD, 0.5), EXACT, overlay="error")
    assert [easel.board.cell_texts((x, 1)) for x in (1, 4)] == [["0.205"], ["0.112"]]
    world = World.blank(10, 10)
    truth = StateValues(np.linspace(5, 6, 100), None, np.ones(100, np.uint8), None)
    exact = Result(world=world, method="", settings={}, by_state=truth)
    easel.open(world, flat(world, 0), exact, overlay="error")
    assert light(easel.colour((1, 10))) < 0.4  # the least error here is still a large one


def test_infinite_cells_keep_their_sign_and_leave_the_scale_alone(easel):
    world = World.blank(4, 1)
    easel.open(world, Snapshot(world, WHOLE, np.array([[-np.inf, 2, 3, np.inf]])))
    assert [easel.board.cell_texts((x, 1)) for x in (1, 4)] == [["−∞"], ["+∞"]]
    assert contrast(*(easel.colour((x, 1)).rgb() for x in (2, 3))) >= 3


def test_only_wrong_or_changed_arrows_are_marked(easel):
    arrows = ARROWS.copy()
    arrows[2, 2] = 1
    easel.open(WORLD, SOLVED, EXACT, painted=Policy(arrows))
    cells = [WORLD.xy(s) for s in range(12)]
    plain = {at: easel.picture(at) for at in cells}
    easel.change(mark_mistakes=True)
    assert [at for at in cells if easel.picture(at) != plain[at]] == [(3, 1)]
    easel.change(mark_mistakes=False, snapshot=replace(SOLVED, changed=UTILITIES == 0.762))
    assert [at for at in cells if easel.picture(at) != plain[at]] == [(1, 2)]


def test_chances_have_five_decimals(easel):
    chances = np.zeros((3, 4))
    chances[0, 3] = 0.32776
    easel.open(WORLD, SOLVED, chances=chances)
    assert [easel.board.cell_texts(at) for at in ((4, 3), (1, 1))] == [["+1", "0.32776"], []]


def test_values_for_another_world_are_faded(easel):
    easel.open(WORLD, SOLVED)
    current = easel.colour((4, 1)).saturation()
    easel.change(world=WORLD.replace(noise=0.5))
    assert easel.colour((4, 1)).saturation() < current * 0.6


@pytest.mark.parametrize("theme", ["dark", "light"])
@pytest.mark.parametrize("side", [5, 15, 25, 45, 121])
@pytest.mark.parametrize("overlay", ["world", "utilities", "visits"])
def test_walls_stand_out_from_the_darkest_floor_at_every_zoom(easel, theme, side, overlay):
    world = sketch(" / ".join(["." * side, *["#" * side] * 3, *["." * side] * (side - 4)]))
    values = np.zeros(world.shape)
    values[0] = 1
    easel.board.set_theme(load_theme(theme))
    easel.open(world, Snapshot(world, WHOLE, values, visits=1 + values * 99), overlay=overlay)
    wall, floor = (as_pixels(easel.picture((3, y))) for y in (side - 2, 1))
    assert (np.median(luminance(floor)) + 0.05) / (luminance(wall).mean() + 0.05) >= 3


@pytest.mark.parametrize("side", [9, 21, 61])
def test_walls_stand_out_in_a_thumbnail(qapp, side):
    world, image = gridlab.generate("maze", side, side), clear_image(123, 123)
    with QPainter(image) as painter:
        viewport = paint_picture(painter, image.rect(), Scene(world, overlay="world"), DARK)
    x, y = np.transpose([viewport.centre(*world.xy(s)).toTuple() for s in range(side * side)])
    lights = luminance(as_pixels(image)[y.astype(int), x.astype(int)])
    wall, floor = (np.median(lights[world.kinds.ravel() == kind]) for kind in (WALL, FLOOR))
    assert (floor + 0.05) / (wall + 0.05) >= 3


def test_the_world_view_has_detail_only_when_zoomed_in(easel):
    world = World.blank(40, 30)
    easel.open(world, overlay="world")
    bare = easel.picture((20, 15))
    easel.change(snapshot=flat(world, 0.25, arrows=np.ones(world.shape, np.uint8)))
    assert easel.picture((20, 15)) == bare
    easel.board.zoom(6)
    assert easel.board.cell_texts((20, 15)) == ["0.250"]


@pytest.mark.parametrize("side", [6, 40, 300])
def test_the_route_is_thicker_where_the_robot_goes_more_often(easel, side):
    world = World.blank(side, side)
    cells = np.arange(side - 1) + np.array([[side], [side * (side - 2)]])
    route = cells.ravel(), cells.ravel() + 1, np.repeat([1, 0.4], side - 1)
    easel.open(world, overlay="world", route=route)
    column = as_pixels(easel.board.grab().toImage())[:, easel.board.width() // 2]
    red = (column >> 16 & 0xFF).astype(int) - (column >> 8 & 0xFF) > 60
    often, seldom = (
        half.sum() for half in np.array_split(red[easel.board.cell_centre((1, side)).y() :], 2)
    )
    assert often > seldom > 0


@pytest.mark.parametrize(("keys", "drawn"), [((), [True, False]), (("red",), [True, True])])
def test_the_route_ends_at_a_door_until_the_robot_has_its_key(easel, keys, drawn):
    world = World.blank(7, 1).paint((1, 1), Cell(start=True))
    world = world.paint((2, 1), Cell(key="red")).paint((4, 1), Cell(door="red"))
    route = np.arange(6), np.arange(1, 7), np.ones(6)
    easel.open(world, overlay="world", route=route, situation=Situation(keys=keys))
    colours = [easel.colour(at, down=0) for at in ((3, 1), (6, 1))]
    assert [colour.red() - colour.green() > 60 for colour in colours] == drawn


def test_the_route_of_a_wandering_robot_leaves_the_board_visible(easel):
    world = World.blank(20, 20)
    cells = np.arange(400).reshape(20, 20)[:-1, :-1].ravel()
    covered = []
    for traversals in (1, 200):
        route = np.tile(cells, 2), np.append(cells + 1, cells + 20), np.full(722, traversals)
        easel.open(world, route=route)
        covered.append((as_pixels(easel.picture((9, 9))) != QColor(COLOURS["floor"]).rgb()).mean())
    assert covered[0] > 0.6 > 0.45 > covered[1]


def test_first_small_estimates_are_not_the_best_and_the_worst_there_is(easel):
    utilities = np.zeros((3, 4))
    utilities[2, 0] = -0.01
    easel.open(WORLD, Snapshot(WORLD, WHOLE, utilities), EXACT)
    assert contrast(*(easel.colour((x, 1)).rgb() for x in (1, 3))) < 1.2


def test_the_route_breaks_off_around_a_number(easel):
    world = World.blank(12, 12)
    down = np.arange(11) * 12 + 5
    easel.open(world, flat(world, 0.5), route=(down, down + 12, np.ones(11)))
    line = as_pixels(easel.picture((6, 6)))[round(easel.side * 0.82), 8:-8]
    assert ((line >> 16 & 0xFF).astype(int) - (line & 0xFF)).max() < 30  # no orange
    assert easel.colour((6, 6), 0.06, -0.35).red() > 240


def test_stamped_numbers_put_ink_where_written_ones_do(easel, monkeypatch):
    world = World.blank(12, 8)
    utilities = np.random.default_rng(0).normal(0, 40, world.shape)
    inks = []
    for few in (0, 1000):
        monkeypatch.setattr(numbers, "_FEW_NUMBERS", few)
        easel.open(world, Snapshot(world, WHOLE, utilities))
        pictures = (
            as_pixels(easel.picture(world.xy(s)))[3:-3, 3:-3] >> 8 & 0xFF for s in range(0, 96, 7)
        )
        inks.append([np.argwhere(green < 70) for green in pictures])
    for stamped, written in zip(*inks, strict=True):
        assert stamped.min(axis=0) == pytest.approx(written.min(axis=0), abs=2)
        assert stamped.max(axis=0) == pytest.approx(written.max(axis=0), abs=2)


def test_the_wheel_zooms_about_the_pointer_and_detail_comes_with_size(easel):
    world, board = World.blank(1024, 1024), easel.board
    easel.open(world, flat(world, 0.25))
    assert not board.view().detail
    assert board.view().cells(world).size <= 60_000
    assert board.cell_texts((500, 500)) == []
    hovered = []
    board.cell_hovered.connect(lambda *at: hovered.append(at))
    point = board.cell_centre((950, 100))
    for _ in range(22):
        roll(board, point, 1)
    assert hovered[-1] == pytest.approx((950, 100), abs=3)
    assert board.view().cells(world).size < 300
    assert board.cell_texts(hovered[-1]) == ["0.250"]
    roll(board, point, -40)
    assert board.view()[:4] == (0, 0, 1024, 1024)


@pytest.mark.parametrize(
    ("tool", "how"),
    [
        ("inspect", {}),
        ("wall", {"button": Qt.MouseButton.MiddleButton}),
        ("wall", {"held": Qt.KeyboardModifier.ControlModifier}),
        # What a Mac makes of Ctrl-drag.
        ("inspect", {"button": Qt.MouseButton.RightButton}),
        ("wall", {"button": Qt.MouseButton.RightButton, "held": Qt.KeyboardModifier.MetaModifier}),
    ],
)
def test_a_drag_pans(easel, tool, how):
    world = World.blank(100, 100).paint((50, 50), Cell(wall=True))
    easel.open(world)
    easel.pick(tool)
    easel.board.zoom(6)
    target = easel.board.cell_centre((55, 53))
    easel.drag((50, 50), (55, 53), **how)
    assert easel.board.cell_centre((50, 50)) == target
    assert easel.world is world


def test_a_trackpad_pinches_and_pans(easel):
    easel.open(World.blank(100, 100))
    board, at, plain = easel.board, QPointF(450, 260), Qt.KeyboardModifier.NoModifier
    pinch, device = Qt.NativeGestureType.ZoomNativeGesture, QPointingDevice.primaryPointingDevice()
    QApplication.sendEvent(board, QNativeGestureEvent(pinch, device, 2, at, at, at, 3, QPointF()))
    assert board.camera()[0] == pytest.approx(4, rel=0.06)
    before, slide = board.cell_centre((50, 50)), QPoint(0, -30)
    swipe = at, at, slide, slide * 2, Qt.MouseButton.NoButton, plain, Qt.ScrollPhase.ScrollUpdate
    QApplication.sendEvent(board, QWheelEvent(*swipe, False))
    assert board.cell_centre((50, 50)) == before + slide


def test_the_camera_can_be_put_back(easel):
    easel.open(World.blank(100, 100))
    board = easel.board
    board.zoom(5, QPointF(300, 200))
    camera, view = board.camera(), board.view()
    board.fit()
    board.set_camera(*camera)
    assert board.view() == view


def test_a_stroke_shows_from_far_off_and_goes_when_undone(easel):
    world = World.blank(1024, 1024)
    easel.open(world)
    easel.pick("wall", "rectangle")
    assert easel.colour((150, 150), 0, 0).name() == COLOURS["floor"]
    easel.drag((100, 100), (200, 200))
    assert easel.colour((150, 150), 0, 0).name() == COLOURS["wall"]
    easel.open(world)
    assert easel.colour((150, 150), 0, 0).name() == COLOURS["floor"]


def test_a_single_goal_shows_on_a_million_cells(easel):
    easel.open(World.blank(1024, 1024).paint((700, 300), Cell(terminal=True, reward=1)))
    middle = easel.board.cell_centre((700, 300))
    patch = easel.board.grab(QRect(middle - QPoint(9, 9), middle + QPoint(9, 9))).toImage()
    assert (as_pixels(patch) == QColor(COLOURS["goal"]).rgb()).sum() > 40


@pytest.mark.parametrize("name", builtin_names())
def test_any_world_can_be_shown_at_any_zoom_with_any_values(easel, name):
    world, rng = gridlab.load(name), np.random.default_rng(0)
    q = rng.choice([0, 1e-300, -0.5, 3e12, np.inf, -np.inf], (*world.shape, len(world.actions)))
    arrows, visits = rng.integers(1 << len(world.actions), size=(2, *world.shape))
    easel.open(world, Snapshot(world, WHOLE, q[..., 0], arrows, q, (visits % 16) ** 9))
    pictures = []
    for overlay in ("utilities", "q", "visits"):
        easel.change(overlay=overlay)
        pictures.append(easel.board.grab().toImage())
        easel.board.zoom(1.7)
    assert all_differ(pictures)


def test_a_vector_picture_keeps_its_numbers_as_text(qapp):
    buffer, svg = QBuffer(), QSvgGenerator()
    svg.setOutputDevice(buffer)
    with QPainter(svg) as painter:
        paint_picture(painter, QRect(0, 0, 800, 500), Scene(WORLD, SOLVED), DARK, robot=(1, 1))
    text = bytes(buffer.data().data()).decode()
    assert ">0.705<" in text
    assert "<image" not in text


def test_one_cell_and_one_row_are_worlds_too(easel):
    for rows in ("+", "S" + "." * 2046 + "+"):
        easel.open(sketch(rows))
        assert easel.board.view()[:4] == (0, 0, 1, len(rows))
        assert (as_pixels(easel.board.grab().toImage()) == QColor(COLOURS["goal"]).rgb()).any()


def test_the_board_and_gallery_load_neither_numba_nor_scipy():
    script = (
        "import sys, gridlab.app.board.board, gridlab.app.board.options;"
        "import gridlab.app.window.gallery;"
        "print([name for name in ('numba', 'scipy') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_a_worksheet_leaves_out_values_or_arrows(easel):
    pictures = []
    for values, arrows in ((True, True), (True, False), (False, True), (False, False)):
        easel.open(WORLD, SOLVED, show_numbers=values, show_colours=values, show_arrows=arrows)
        assert easel.board.cell_texts((2, 1)) == ["0.655"] * values
        pictures.append(easel.picture((2, 1)))
    assert all_differ(pictures)
    easel.open(WORLD)
    assert easel.picture((2, 1)) == pictures[-1]


def test_hidden_answers_show_only_where_revealed(easel):
    easel.open(WORLD)
    blank = easel.picture((4, 1))
    easel.open(WORLD, SOLVED, revealed=frozenset({(2, 1)}))
    assert [easel.board.cell_texts((x, 1)) for x in (2, 3)] == [["0.655"], []]
    assert easel.picture((4, 1)) == blank


@pytest.mark.parametrize("side", [7, 8, 9])
def test_a_route_takes_no_ink_from_the_caption_of_a_portal(easel, side):
    world = World.blank(side, side).paint((2, 2), Cell(portal=(2, 1)))

    def inked(route):
        easel.open(world, flat(world, 1.711), route=route)
        return luminance(as_pixels(easel.picture((2, 2)))[easel.side // 2 :]) < 0.03

    down = np.array([[world.index((2, 2))], [world.index((2, 1))]])
    plain, crossed = inked(None), inked((*down, np.ones(1)))
    assert crossed[plain].mean() > 0.9
