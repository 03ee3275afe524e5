"""The board and the inspector, with the worker behind them."""

from pilot import LEFT
from PySide6.QtTest import QTest
from sketch import sketch

from gridlab import Cell

LEGEND = {"k": Cell(key="red"), "D": Cell(door="red"), "c": Cell(coin=2), "g": Cell(ghost=-4)}
RULES = {"noise": 0, "discount": 1, "living_reward": -0.125}


def paint(pilot, rows, **rules):
    pilot.app_state.document.open(sketch(rows, LEGEND, **RULES | rules))
    pilot.settle()


def test_a_click_on_a_key_shows_the_values_of_having_it(pilot):
    paint(pilot, "k.SD+")
    assert pilot.number((3, 1)) == "0.250"
    pilot.click((1, 1))
    pilot.settle()
    assert (pilot.number((3, 1)), pilot.board.situation().keys) == ("0.750", ("red",))
    assert pilot.window.side.inspector.values.rows[-1] == ("utility", "0.500")
    QTest.mouseClick(pilot.window.board_panel.back, LEFT)
    pilot.settle()
    assert (pilot.number((3, 1)), pilot.board.situation().keys) == ("0.250", ())
    assert pilot.window.side.inspector.values.rows[-1] == ("utility", "0.500")


def test_the_values_follow_the_robot_when_it_takes_a_coin(pilot):
    paint(pilot, "cS+")
    assert pilot.number((2, 1)) == "2.625"
    pilot.keys("N")
    pilot.settle()
    assert pilot.number((2, 1)) == "0.875"


def test_a_ghost_can_be_dragged_only_where_it_can_wander(pilot):
    paint(pilot, "S..g#. / +#####")
    pilot.drag((4, 2), (3, 2), (5, 2), (6, 2))
    assert pilot.settle().snapshot.view.situation != 0
    assert pilot.board.situation().ghosts == ((3, 2),)
    pilot.paint("wall", (6, 2))
    pilot.settle()
    assert pilot.board.situation().ghosts == ((4, 2),)


def test_a_backup_during_policy_evaluation_is_the_mean_of_the_policy(pilot):
    pilot.open("corners")
    pilot.method("policy-evaluation")
    pilot.click((2, 4))
    backups = []
    for _ in range(3):
        pilot.settle()
        backups += [row[1] for row in pilot.window.side.inspector.values.rows if "backup" in row[0]]
        pilot.keys("N")
    # Sutton and Barto, figure 4.1.
    assert backups == ["−1.000", "−1.750", "−2.438"]


def test_the_inspector_lists_the_actions_that_the_world_has(pilot):
    paint(pilot, ".+ / S.", actions=["stay", "up-right"])
    pilot.click((1, 1))
    pilot.settle()
    inspector = pilot.window.side.inspector
    assert inspector.values.rows[:2] == [("• stay", "0.750"), ("↗ up-right", "★ 0.875")]
    assert inspector.why.rows[0] == ("goes up-right, to (2,2)", "0.875")


def test_painted_arrows_outlast_other_actions_and_another_world(pilot):
    pilot.paint("policy", (1, 1), (3, 1))
    arrows, document = pilot.app_state.arrows, pilot.app_state.document
    document.edit(pilot.world.replace(actions=["stay", "left", "right"]), "Actions")
    assert arrows.painted.arrows[2].tolist() == [4, 4, 0, 0]
    document.undo()
    pilot.open("cliff")
    assert not arrows.painted.arrows.any()
    pilot.open("4x3")
    assert arrows.painted.arrows[2].tolist() == [2, 2, 0, 0]


def test_a_click_reveals_a_hidden_answer(pilot):
    pilot.window.board_panel.hide_answers(True)
    assert pilot.board.cell_texts((2, 1)) == []
    pilot.click((2, 1))
    assert [pilot.board.cell_texts((x, 1)) for x in (2, 3)] == [["0.655"], []]


def test_the_inspector_has_a_learners_weights_and_chances(pilot):
    inspector = pilot.window.side.inspector
    pilot.method("linear-td")
    assert inspector.isVisible()
    assert inspector.weights.rows == [("1", "0.000"), ("x", "0.000"), ("y", "0.000")]
    pilot.method("actor-critic")
    assert inspector.isHidden()
    pilot.click((3, 1))
    pilot.settle()
    assert [row[1] for row in inspector.values.rows[:4]] == ["25%"] * 4
