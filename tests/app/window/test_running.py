"""Pick a method, and watch it work."""

import numpy as np
import pytest
from pilot import until

import gridlab
from gridlab.core.registry import METHODS

PUBLISHED = {(1, 1): "0.705", (2, 1): "0.655", (4, 1): "0.388", (3, 2): "0.660", (3, 3): "0.918"}


def test_the_window_opens_on_the_solved_4x3_world(pilot):
    assert {at: pilot.number(at) for at in PUBLISHED} == PUBLISHED
    assert pilot.board.robot_pose()[:2] == (1, 1)


def test_value_iteration_converges_and_then_the_robot_earns_the_start_utility(pilot):
    pilot.method("value-iteration")
    assert pilot.number((1, 1)) == "0"
    frame = pilot.run_until(lambda frame: (frame.progress.episodes or 0) > 100_000)
    assert frame.verdict.status == "converged"
    assert {at: pilot.number(at) for at in PUBLISHED} == PUBLISHED
    curves = pilot.curves("episodes")
    assert curves["moving mean"].y[-1] == pytest.approx(0.705308, abs=0.015)
    assert curves["best on average"].y[-1] == pytest.approx(0.705308, abs=1e-5)


def test_sweeps_can_be_stepped_through_and_dragged_back(pilot):
    pilot.set("discount", "0.9")
    pilot.set("living_reward", "0")
    pilot.method("value-iteration")
    shown = []
    for _ in range(3):
        pilot.keys("N")
        pilot.settle()
        shown.append(pilot.number((3, 3)))
    assert shown == ["0", "0.720", "0.785"]
    pilot.run_until(lambda frame: frame.verdict)
    timeline = pilot.window.workbench.timeline.slider
    pilot.slide(timeline, 2 / timeline.maximum())
    until(lambda: pilot.settle().progress.shown_sweep == 2)
    assert pilot.number((3, 3)) == "0.720"
    pilot.slide(timeline, 1)
    until(lambda: pilot.settle().verdict)
    assert pilot.number((1, 1)) == "0.491"


def test_quick_presses_of_step_all_count(pilot):
    pilot.method("value-iteration")
    pilot.keys(*"NNNNNNN")
    until(lambda: pilot.settle().progress.shown_sweep == 7, 20)


def test_policy_iteration_marks_the_arrows_that_changed(pilot):
    pilot.method("policy-iteration")
    pilot.keys("N")
    until(lambda: pilot.settle().progress.shown_sweep == 1)
    pilot.keys("N")
    until(lambda: pilot.settle().progress.shown_sweep == 2)
    assert pilot.board.scene.snapshot.changed.sum() == 9


def test_q_learnings_curves_approach_the_dashed_lines(pilot):
    pilot.method("q-learning")
    pilot.keys("7")
    pilot.run_until(lambda frame: frame.progress.episodes > 200_000)
    curves = pilot.curves("utility")
    assert curves["exact (1,1)"].y[-1] == pytest.approx(0.705308, abs=1e-5)
    for cell in ("(1,1)", "(3,3)", "(3,2)"):
        assert curves[cell].y[0] == 0
        assert curves[cell].y[-1] == pytest.approx(curves[f"exact {cell}"].y[-1], abs=0.08)
    errors = pilot.curves("error")
    assert errors["largest error"].y[0] == 1
    assert errors["policy loss"].y[-1] < 0.035


@pytest.mark.parametrize("name", METHODS)
def test_every_method_gives_the_numbers_of_the_python_api(pilot, name):
    pilot.method(name)
    pilot.keys("N", "N")
    if METHODS[name].kind == "planner":
        frame = pilot.run_until(lambda frame: frame.verdict)
        expected = gridlab.solve(pilot.world, name)
    else:
        frame = pilot.run_until(lambda frame: frame.progress.episodes > 50)
        expected = gridlab.learn(pilot.world, name, steps=frame.progress.steps)
    np.testing.assert_array_equal(pilot.board.scene.snapshot.utilities, expected.utilities)


def test_step_episode_and_reset(pilot):
    pilot.method("q-learning", alpha="1/2")
    pilot.click("step")
    assert pilot.settle().progress.steps == 1
    assert "s = (1,1)" in pilot.notice
    assert "← 0 + 0.5 × (−0.04 − 0) = −0.02" in pilot.notice
    pilot.keys("M", "E")
    until(lambda: not pilot.app_state.simulation.playing)
    assert pilot.settle().progress.episodes == 1
    assert pilot.frame.robot.moves[-1].ended
    pilot.keys("Shift+R")
    assert pilot.settle().progress.steps == 0


def test_the_robot_is_at_work_at_every_speed(pilot):
    for speed in (16, 400, float("inf")):
        pilot.window.speed.set_speed(speed)
        pilot.keys("Space")
        places = set()
        until(lambda seen=places: seen.add(pilot.board.robot_pose()[:2]) or len(seen) > 3)
        pilot.keys("Space")
        steps = pilot.settle().progress.steps
        pilot.keys("N")
        assert pilot.settle().progress.steps == steps + 1


def test_episode_lengths_are_plotted_against_the_best_policys(pilot):
    pilot.open("cliff")
    pilot.pick(pilot.window.plots.kind, "length")
    pilot.run_until(lambda frame: frame.progress.episodes)
    curves = pilot.curves("episodes")
    assert (curves["steps"].y[-1], curves["best policy"].y[-1]) == (13, pytest.approx(13))


def test_a_learner_keeps_what_it_knows_when_the_world_changes(pilot):
    pilot.method("q-learning")
    before = pilot.run_until(lambda frame: frame.progress.episodes > 1000)
    robot, known = before.robot.position, pilot.number((4, 1))
    pilot.set("living_reward", "-0.5")
    after = pilot.settle()
    assert (after.progress.steps, after.robot.position) == (before.progress.steps, robot)
    assert pilot.number((4, 1)) == known
    pilot.run_until(lambda frame: frame.progress.episodes > before.progress.episodes + 1000)
    exact = pilot.curves("utility")["exact (1,1)"].y
    assert exact[0] == pytest.approx(0.705308, abs=1e-5)
    assert exact[-1] == pytest.approx(gridlab.solve(pilot.world).start_utility, abs=1e-5)
    assert pilot.window.plots.cards["utility"].chart.marks == pytest.approx(
        (before.progress.episodes,), abs=0.5
    )


def test_a_learner_is_kept_while_another_method_is_tried(pilot):
    pilot.method("q-learning")
    steps = pilot.run_until(lambda frame: frame.progress.episodes).progress.steps
    assert pilot.method("sarsa").progress.steps == 0
    pilot.method("auto")
    pilot.paint("wall", (4, 1))
    assert pilot.method("q-learning").progress.steps == steps
    pilot.method("auto")
    pilot.open("4x3")
    assert pilot.method("q-learning").progress.steps == 0


def test_reset_a_new_seed_and_another_world_can_all_be_gone_back_on(pilot):
    pilot.method("q-learning")
    learned = pilot.run_until(lambda frame: frame.progress.episodes > 100)

    def is_back():
        frame = pilot.settle()
        np.testing.assert_array_equal(frame.snapshot.q, learned.snapshot.q)
        return frame.progress.steps == learned.progress.steps

    pilot.keys("R")
    assert is_back()
    pilot.click("reset")
    pilot.keys("N")
    assert pilot.settle().progress.steps == 1
    pilot.method("sarsa")
    pilot.keys("Ctrl+Z")
    assert is_back()
    pilot.keys("Ctrl+Y")
    assert pilot.settle().progress.steps == 1
    pilot.keys("Ctrl+Z")
    pilot.set("seed", "7")
    assert pilot.settle().progress.steps == 0
    pilot.keys("Ctrl+Z")
    assert is_back()
    pilot.pick(pilot.window.side.rules.moves, "left right")
    assert pilot.settle().progress.steps == 0
    pilot.keys("Ctrl+Z")
    assert is_back()
    assert pilot.open("cliff").progress.steps == 0
    pilot.open("4x3")
    assert is_back()


def test_a_robot_that_is_painted_over_begins_again(pilot):
    pilot.method("sarsa")
    while pilot.settle().robot.position == (1, 1):
        pilot.keys("N")
    pilot.paint("wall", pilot.frame.robot.position)
    assert pilot.settle().robot.position == (1, 1)


def test_an_error_in_the_worker_is_a_message_and_the_learner_is_kept(pilot):
    pilot.method("q-learning")
    steps = pilot.run_until(lambda frame: frame.progress.episodes).progress.steps
    pilot.app_state.document.edit(gridlab.parse("####\n####\n###+"), "Walls")
    pilot.settle()
    assert "nowhere to begin" in pilot.notice
    pilot.keys("Ctrl+Z")
    assert pilot.settle().progress.steps == steps
    assert "nowhere" not in pilot.notice


def test_a_robot_that_cannot_finish_is_told_so(pilot, tmp_path):
    (tmp_path / "shut.txt").write_text("S#+")
    pilot.open(tmp_path / "shut.txt")
    pilot.method("q-learning")
    assert "No way leads from the start to the goal" in pilot.notice
    pilot.keys("Space")
    until(lambda: pilot.frame.progress.steps)
    assert "No terminal can be reached" in pilot.notice


def test_closing_during_a_run_ends_every_thread(pilot):
    pilot.method("dyna-q")
    pilot.keys("M", "Space")
    assert until(lambda: pilot.frame.progress.episodes) > 0  # the fixture closes, and checks


def test_a_passive_learner_follows_the_best_policy_of_the_world_as_it_now_is(pilot):
    pilot.method("passive-td")
    pilot.run_until(lambda frame: frame.progress.episodes)
    pilot.set("living_reward", "-2")
    frame = pilot.settle()
    assert frame.exact.start_utility == pytest.approx(frame.best.start_utility)
    assert (frame.exact.action((3, 2)), frame.progress.steps > 0) == ("right", True)
