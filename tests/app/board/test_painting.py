"""The tools, by mouse and by keyboard."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit, QSpinBox
from sketch import four_by_three, sketch

from gridlab import Cell, World
from gridlab.app.board.tools import TOOLS

RIGHT_BUTTON, SHIFT = Qt.MouseButton.RightButton, Qt.KeyboardModifier.ShiftModifier


def walls(easel):
    return easel.cells(lambda cell: cell.wall)


@pytest.mark.parametrize(
    ("tool", "typed", "cell"),
    [
        ("wall", None, Cell(wall=True)),
        ("coin", "5", Cell(coin=5)),
        ("key", None, Cell(key="red")),
        ("door", None, Cell(door="red")),
        ("ghost", None, Cell(ghost=-1)),
        ("moving-goal", "3", Cell(ghost=3)),
        ("gusts", "2", Cell(wind=[(0, 1), (0, 2), (0, 3)])),
        ("reward", "2/3", Cell(reward=2 / 3)),
        ("reward", "0", Cell(reward=0)),
        ("goal", "10", Cell(terminal=True, reward=10)),
        ("pit", None, Cell(terminal=True, reward=-1)),
        ("start", None, Cell(start=True)),
        ("ice", "0.45", Cell(noise=0.45)),
        ("wind", "2", Cell(wind=(0, 2))),
        ("cliff", "-50", Cell(cliff=True, reward=-50)),
    ],
)
def test_a_click_paints_one_cell_and_the_right_button_erases_it(easel, tool, typed, cell):
    blank = World.blank(5, 4)
    easel.open(blank)
    easel.pick(tool, value=typed)
    easel.drag((2, 3))
    assert easel.world == blank.paint((2, 3), cell)
    easel.drag((2, 3), button=RIGHT_BUTTON)
    assert easel.world == blank
    assert easel.strokes == 2


def test_a_fast_drag_is_one_stroke_with_no_gap_for_a_robot(easel):
    easel.open(World.blank(30, 20))
    easel.pick("wall")
    easel.drag((2, 2), (28, 17))
    path = sorted(walls(easel))
    assert (path[0], path[-1], len(path)) == ((2, 2), (28, 17), 26 + 15 + 1)
    assert all({(x + 1, y), (x, y + 1)} & set(path) for x, y in path[:-1])
    assert easel.strokes == 1


def test_a_drag_may_leave_the_grid_and_come_back(easel):
    easel.open(World.blank(6, 6))
    easel.pick("wall")
    easel.drag((2, 5), (0, 5), (0, 2), (2, 2))
    assert walls(easel) == {(1, 5), (2, 5), (1, 2), (2, 2)}


def test_cells_hold_still_until_the_stroke_ends(easel):
    easel.open(World.blank(6, 6))
    easel.pick("wall")
    before = easel.board.cell_centre((2, 2))
    easel.drag((2, 2), (3, 2), release=False)
    easel.board.setFixedHeight(450)
    assert easel.board.cell_centre((2, 2)) == before
    easel.keys("Escape")
    assert easel.board.cell_centre((2, 2)) != before


def test_a_wide_brush(easel, qtbot):
    easel.open(World.blank(9, 9))
    easel.pick("wall")
    qtbot.keyClick(easel.options.brush_size, Qt.Key.Key_Up)
    qtbot.keyClick(easel.options.brush_size, Qt.Key.Key_Up)
    easel.drag((5, 5))
    assert walls(easel) == {(x, y) for x in (4, 5, 6) for y in (4, 5, 6)}


@pytest.mark.parametrize(
    ("shape", "end", "painted"),
    [
        ("line", (5, 2), {(x, 2) for x in range(2, 6)}),
        ("rectangle", (4, 3), {(x, y) for x in (2, 3, 4) for y in (2, 3)}),
    ],
)
def test_a_shape_depends_only_on_its_ends(easel, shape, end, painted):
    easel.open(World.blank(6, 6))
    easel.pick("wall", shape)
    easel.drag((2, 2), (6, 6), end)
    assert walls(easel) == painted


def test_escape_drops_a_shape_that_is_only_previewed(easel):
    easel.open(World.blank(6, 6))
    easel.pick("wall", "rectangle")
    plain = easel.colour((3, 3))
    easel.drag((2, 2), (4, 4), release=False)
    assert easel.colour((3, 3)) != plain
    easel.keys("Escape")
    easel.qtbot.mouseRelease(easel.board, Qt.MouseButton.LeftButton)
    assert not walls(easel)


def test_fill_stops_at_walls_and_the_right_button_does_not_flood(easel):
    easel.open(sketch("..#. / ..#."))
    easel.pick("ice", "fill")
    easel.drag((1, 1))
    easel.drag((2, 2), button=RIGHT_BUTTON)
    assert easel.cells(lambda cell: cell.noise) == {(1, 1), (2, 1), (1, 2)}


def test_the_start_moves_unless_shift_adds_one(easel):
    easel.open(four_by_three())
    easel.pick("start")
    easel.drag((3, 1))
    easel.drag((1, 3), held=SHIFT)
    assert easel.cells(lambda cell: cell.start) == {(3, 1), (1, 3)}


def test_weather_sweeps_past_walls_and_terminals(easel, qtbot):
    easel.open(sketch("S#+."))
    easel.pick("wind")
    qtbot.keyClick(easel.options.direction, Qt.Key.Key_Down)
    easel.drag((1, 1), (4, 1))
    legend = {"S": Cell(start=True, wind=(1, 0)), ".": Cell(wind=(1, 0))}
    assert easel.world == sketch("S#+.", legend)


def test_a_portal_takes_two_clicks_or_a_drag_and_never_leads_into_a_wall(easel):
    easel.open(four_by_three())
    easel.pick("portal")
    easel.drag((1, 3))
    easel.drag((2, 2))
    assert "cannot lead into the wall at (2,2)" in easel.options.hint.text()
    easel.drag((4, 1))
    easel.drag((2, 1), (3, 3))
    assert (easel.world[1, 3].portal, easel.world[2, 1].portal) == ((4, 1), (3, 3))
    assert easel.board.cell_texts((1, 3)) == ["to (4,1)"]


def test_arrows_follow_a_drag_turn_on_a_click_and_erase(easel):
    easel.open(four_by_three())
    easel.pick("policy")
    easel.drag((1, 1), (1, 3), (4, 3))
    easel.drag((4, 1))
    easel.drag((4, 1))
    easel.drag((1, 2), button=RIGHT_BUTTON)
    assert easel.board.scene.painted.arrows.tolist() == [[2, 2, 2, 0], [0, 0, 0, 0], [1, 0, 0, 2]]
    assert easel.world == four_by_three()


def test_arrows_keep_to_the_actions_of_the_world(easel):
    easel.open(World.blank(3, 3, actions=["stay", "up-right", "left"]))
    easel.pick("policy")
    easel.drag((1, 1), (2, 2), (2, 3), (1, 3))
    for _ in range(3):
        easel.drag((3, 1))
    assert easel.board.scene.painted.arrows.tolist() == [[0, 4, 0], [0, 0, 0], [2, 0, 1]]


def barred(easel):
    return {at: easel.world[at].barred for at in easel.cells(lambda cell: cell.barred)}


def test_a_thin_wall_keeps_to_its_line_and_is_barred_from_both_sides(easel):
    easel.open(World.blank(4, 4))
    easel.pick("thin-wall")
    easel.drag((2.4, 1), (3.2, 2))
    wall = {(2, 1): ("right",), (2, 2): ("right",), (3, 1): ("left",), (3, 2): ("left",)}
    assert barred(easel) == wall
    easel.pick("coin")
    easel.drag((2, 1))
    assert barred(easel) == wall
    easel.pick("thin-wall")
    easel.drag((2.6, 1), button=RIGHT_BUTTON)
    assert (set(barred(easel)), easel.world[2, 1].coin) == ({(2, 2), (3, 2)}, 1)
    easel.pick("erase")
    easel.drag((3, 2))
    assert not barred(easel)


def test_a_gate_leads_out_of_the_cell_that_was_clicked(easel):
    easel.open(World.blank(3, 3))
    easel.pick("gate")
    easel.drag((2, 2.4))
    assert barred(easel) == {(2, 3): ("down",)}
    easel.drag((2, 2.6))
    assert barred(easel) == {(2, 2): ("up",)}


def test_a_drag_leaves_one_ghost_and_a_door_has_the_colour_of_the_key(easel, qtbot):
    easel.open(sketch("S..."))
    easel.pick("ghost")
    easel.drag((2, 1), (4, 1))
    assert easel.cells(lambda cell: cell.ghost) == {(2, 1)}
    easel.pick("key")
    qtbot.keyClick(easel.options.colour, Qt.Key.Key_Down)
    easel.drag((1, 1))
    easel.pick("door")
    easel.drag((2, 1))
    assert (easel.world[1, 1], easel.world[2, 1]) == (Cell(key="green"), Cell(door="green"))


def test_a_group_slides_out_and_its_place_shows_the_tool_last_used(easel, qtbot):
    slot, ghost = easel.tools.slots["pit"], easel.tools.buttons["ghost"]
    assert not ghost.isVisible()
    qtbot.mouseClick(slot, Qt.MouseButton.LeftButton)
    assert ghost.isVisible()
    assert easel.options.tool.name == "pit"
    easel.pick("ghost")
    assert (ghost.isVisible(), slot.text(), easel.options.tool.name) == (False, "Ghost", "ghost")


def test_the_reward_tool_says_that_it_pays_on_every_visit(easel):
    easel.pick("reward")
    assert "every visit" in easel.options.hint.text()


def test_a_bad_value_is_named_and_the_field_returns_to_what_is_painted(easel, qtbot):
    easel.open(World.blank(3, 3))
    easel.pick("ice", value="7")
    assert "from 0 to 1" in easel.options.hint.text()
    qtbot.keyClick(easel.options.value, Qt.Key.Key_Return)
    easel.drag((1, 1))
    assert easel.world[1, 1].noise == float(easel.options.value.text()) == 0.6


def test_no_tool_or_hint_changes_the_height_of_the_options(easel, qapp):
    easel.options.setFixedWidth(440)
    tops = set()
    for name in easel.tools.buttons:
        easel.pick(name)
        easel.options.show_hint("A very long hint. " * 9)
        qapp.processEvents()
        tops.add((easel.options.height(), easel.board.y(), easel.height()))
    assert len(tops) == 1


def test_each_tool_keeps_its_own_value(easel):
    easel.pick("goal", value="25")
    easel.pick("pit")
    easel.pick("goal")
    assert easel.options.value.text() == "25"


def test_the_keyboard_paints_draws_shapes_and_erases(easel):
    easel.open(World.blank(6, 6))
    easel.pick("wall")
    easel.keys("Return Up Up")
    easel.keys("Right Right", SHIFT)
    easel.keys("Left Delete")
    assert walls(easel) == {(1, 1), (1, 3), (3, 3)}
    easel.pick("wall", "rectangle")
    easel.keys("Up Up Return Up Right Return")
    assert walls(easel) == {(1, 1), (1, 3), (3, 3), (2, 5), (3, 5), (2, 6), (3, 6)}


def test_the_keyboard_places_portals_and_arrows(easel):
    easel.open(World.blank(3, 3))
    easel.pick("portal")
    easel.keys("Return Right Up Return")
    assert easel.world[1, 1].portal == (2, 2)
    easel.pick("policy")
    easel.keys("Right Down", SHIFT)
    assert easel.board.scene.painted.arrows[1].tolist() == [0, 2, 4]


def test_arrow_keys_walk_along_the_tools(easel, qtbot):
    easel.tools.buttons["inspect"].setFocus()
    qtbot.keyClick(easel.tools.buttons["inspect"], Qt.Key.Key_Down)
    assert easel.options.tool.name == "wall"


def test_inspect_reports_clicks_and_paints_nothing(easel, qtbot):
    easel.open(four_by_three())
    clicked = []
    easel.board.cell_clicked.connect(lambda *at: clicked.append(at))
    easel.drag((3, 2))
    qtbot.mouseClick(easel.board, Qt.MouseButton.LeftButton, pos=QPoint(2, 2))
    easel.keys("Up Return")
    assert clicked == [(3, 2), (1, 2)]
    assert easel.world == four_by_three()


def test_arrow_keys_drive_when_asked_to(easel):
    driven = []
    easel.board.drove.connect(driven.append)
    easel.board.driving = True
    easel.keys("Up Right Down Left")
    assert driven == [0, 1, 2, 3]


def test_keys_drive_by_the_numbers_of_the_actions_that_the_world_has(easel):
    driven = []
    easel.open(World.blank(3, 3, actions=["stay", "left", "up-right", "down-left"]))
    easel.board.drove.connect(driven.append)
    easel.board.driving = True
    easel.keys("Up Left E Z Q S 9")
    easel.keys("9 5", Qt.KeyboardModifier.KeypadModifier)
    assert driven == [1, 2, 3, 0, 2, 0]


def test_every_control_has_a_name_and_a_tooltip(easel):
    easel.pick("wind")
    kinds = QAbstractButton, QComboBox, QSpinBox, QLineEdit
    controls = [c for kind in kinds for c in easel.findChildren(kind)]
    controls = [c for c in controls if not isinstance(c.parent(), QSpinBox)]
    assert len(controls) > len(TOOLS)
    assert all(c.accessibleName() and c.toolTip() for c in controls)
