"""Drive, paint a policy, list actions, release a crowd, and step through given episodes."""

import pytest
from pilot import until
from PySide6.QtTest import QTest

import gridlab


def test_driving_is_scored_against_the_best_policy(pilot):
    pilot.set("noise", "0")
    pilot.keys("D")
    pilot.settle()
    assert pilot.board.scene.snapshot is None  # the arrows would give the game away
    pilot.keys("Left")
    pilot.settle()
    assert pilot.lab.judgement.text() == "Left from (1,1) cost 0.040 in expectation."
    pilot.keys("Up", "Up", "Right", "Right", "Right")
    pilot.settle()
    assert pilot.lab.judgement.text() == "Right from (3,3) was a best move."
    assert pilot.lab.score.rows == [
        ("Last episode", "0.760", "0.800"),
        ("Mean of 1", "0.760", "0.800"),
    ]
    assert pilot.curves("episodes")["return"].y == pytest.approx([0.76])


def test_a_learner_learns_from_driving_only_when_asked(pilot):
    pilot.set("noise", "0")
    pilot.method("q-learning", alpha="1")
    pilot.keys("D")
    for teaching, worth in ((False, 0), (True, 0.96)):
        pilot.lab.teach.setChecked(teaching)
        pilot.settle()
        pilot.keys(*["Up", "Up", "Right", "Right", "Right"] * 2)
        assert pilot.settle().snapshot.q[0, 2, 1] == pytest.approx(worth)
    pilot.keys("Ctrl+Shift+C")
    until(lambda: "driven by hand" in pilot.notice)
    pilot.keys("Space")
    assert pilot.lab is None


def test_a_painted_policy_is_evaluated_exactly(pilot):
    pilot.set("noise", "0")
    pilot.paint("policy", (1, 1), (3, 1), (3, 2), (4, 2))
    until(lambda: pilot.settle() and pilot.lab.quality)
    assert dict(pilot.lab.figures.rows) == {
        "Your policy is worth": "−1.160",
        "The best is worth": "0.800",
        "Expected steps": "5.00",
    }
    assert pilot.lab.endings.rows == [("at (4,2)", "1.0000")]
    assert pilot.number((1, 1)) == "−1.160"
    pilot.click(pilot.lab.copy_best)
    until(lambda: pilot.settle() and pilot.lab.quality)
    assert pilot.lab.worst.text().startswith("No policy does better")
    pilot.keys("Ctrl+Z")
    until(lambda: pilot.settle() and pilot.lab.quality)
    assert pilot.number((1, 1)) == "−1.160"

    pilot.keys("Esc")
    until(lambda: pilot.lab is None)
    pilot.method("passive-adp", policy="painted")
    assert pilot.frame.exact.start_utility == pytest.approx(-1.16)
    assert not pilot.open("cliff").failure


def test_a_learned_policy_and_one_from_a_file_can_be_evaluated(pilot, tmp_path):
    pilot.method("policy-evaluation", evaluation="exact", policy="learned")
    until(lambda: "Nothing has been learned" in pilot.notice)
    pilot.method("active-adp")
    pilot.run_until(lambda frame: frame.progress.episodes > 2000)
    pilot.method("policy-evaluation", policy="learned")
    assert pilot.frame.exact.start_utility == pytest.approx(0.705, abs=0.035)
    gridlab.export_policy(gridlab.solve(pilot.world), tmp_path / "best.json")
    with pilot.answering(tmp_path / "best.json"):
        pilot.menu("drive", "Evaluate a policy file")
    until(lambda: pilot.settle().verdict)
    assert pilot.number((1, 1)) == "0.705"


def test_a_list_of_actions_spreads_probability(pilot):
    pilot.menu("drive", "List actions")
    QTest.keyClicks(pilot.lab.entry, "up, up, right, right, right")
    pilot.settle()
    assert pilot.lab.figures.rows[0] == ("Has reached (4,3)", "0.32776")
    assert pilot.number((4, 3)) == "0.32776"
    pilot.slide(pilot.lab.moves, 1 / 5)
    assert pilot.board.scene.chances[1:, :2].ravel() == pytest.approx([0.8, 0, 0.1, 0.1])
    QTest.keyClicks(pilot.lab.entry, ", sideways")
    pilot.settle()
    assert "sideways" in pilot.lab.problem.text()


def test_a_crowd_earns_the_policys_utility(pilot):
    pilot.keys("U")
    pilot.lab.robots.setValue(2000)
    pilot.click(pilot.lab.go)
    until(lambda: ("Finished", "2,000 of 2,000") in pilot.lab.figures.rows)
    figures = dict(pilot.lab.figures.rows)
    assert figures["Expected return"] == "0.705"
    assert float(figures["Their mean return"]) == pytest.approx(0.705, abs=0.03)
    assert pilot.curves("episodes")["robots"].y.sum() == 2000


def test_the_books_three_trials_give_its_estimates(pilot):
    pilot.method("direct-utility")
    pilot.keys("V")
    trials = "11 12 13 12 13 23 33 43", "11 12 13 23 33 32 33 43", "11 21 31 32 42"
    cells = (" ".join(f"({x},{y})" for x, y in trial.split()) for trial in trials)
    pilot.lab.entry.setPlainText("\n".join(cells))
    until(lambda: pilot.lab.used.text() == "0 of 21 steps used")
    pilot.keys("Esc", "M", "E")
    until(lambda: not pilot.app_state.simulation.playing)
    assert pilot.number((1, 1)) == "0.720"
    pilot.keys("Space")
    until(lambda: not pilot.app_state.simulation.playing)
    assert [pilot.number((1, y)) for y in (1, 2, 3)] == ["0.093", "0.787", "0.827"]

    assert pilot.curves("utility")["(1,1)"].y == pytest.approx([0, 0.72, 0.72, 0.093333], abs=1e-6)

    pilot.method("passive-adp")
    pilot.keys("Space")
    until(lambda: not pilot.app_state.simulation.playing)
    pilot.click((1, 3))
    pilot.settle()
    model = pilot.window.side.inspector.model.rows
    assert sorted(model) == [("right, to (1,2)", "1", "0.333"), ("right, to (2,3)", "2", "0.667")]


def test_stepping_on_leaves_an_episodes_plotted_utility_as_it_was(pilot):
    pilot.method("q-learning", alpha="0.5")
    pilot.keys("V")
    assert pilot.lab.entry.hasFocus()
    pilot.lab.entry.setPlainText("33, right, -0.04, 43\n43, exit, 1, end\n" * 2)
    until(lambda: pilot.lab.upcoming.text() == "Next: (3,3), right, to (4,3)")
    for _ in range(4):
        pilot.click("step")
        pilot.settle()
    curve = pilot.curves("utility")["(3,3)"]
    assert (list(curve.x), list(curve.y)) == ([0, 1, 2], [0, 0, pytest.approx(0.22)])


def _open(pilot, tmp_path, drawing, *lines):
    rules = "discount = 1", "noise = 0", "living_reward = -1", 'reward_timing = "entry"'
    path = tmp_path / "world.toml"
    path.write_text("\n".join([*rules, f"map = '''\n{drawing}\n'''", *lines]), "utf-8")
    pilot.open(path)


def test_driving_takes_diagonals_and_knows_what_has_been_taken(pilot, tmp_path):
    _open(pilot, tmp_path, "c.+\n.S.", 'actions = "king"', "legend.c = { coin = 5 }")
    pilot.keys("D")
    pilot.settle()
    for key, comment in (
        ("Q", "Up-left from (2,1) was a best move."),
        ("Right", "Right from (1,2) was a best move."),
        ("Left", "Left from (2,2) cost 2.000 in expectation."),
    ):
        pilot.keys(key)
        pilot.settle()
        assert pilot.lab.judgement.text() == comment


def test_painted_arrows_hold_in_every_situation(pilot, tmp_path):
    _open(pilot, tmp_path, "Sc+", "legend.c = { coin = 5 }")
    pilot.paint("policy", (1, 1), (3, 1))
    until(lambda: pilot.settle() and pilot.lab.quality)
    assert dict(pilot.lab.figures.rows)["Your policy is worth"] == "5.000"
    pilot.drag((2, 1), (1, 1))
    until(lambda: pilot.settle() and pilot.lab.quality)
    assert pilot.lab.endings.rows == [("never", "1.0000")]
    assert pilot.lab.worst.text().startswith("It loses most at (")


def test_a_list_of_actions_can_stay_and_meet_a_ghost(pilot, tmp_path):
    _open(pilot, tmp_path, "Sg.+", 'actions = ["right", "stay"]', "legend.g = { ghost = -1 }")
    pilot.menu("drive", "List actions")
    assert not pilot.lab.pad.buttons["up"].isVisible()
    pilot.click(pilot.lab.pad.buttons["stay"])
    pilot.settle()
    assert dict(pilot.lab.figures.rows)["Has met a ghost"] == "0.50000"


def test_a_crowd_that_cannot_finish_is_counted_as_cut_short(pilot, tmp_path):
    _open(pilot, tmp_path, "S.D+", 'legend.D = { door = "red" }')
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gridlab.app.play.labs.crowd.HURRY", 0.3)
        pilot.keys("U")
        until(lambda: ("Cut short", "200") in pilot.lab.figures.rows)
    assert ("Finished", "0 of 200") in pilot.lab.figures.rows


def test_given_episodes_name_the_worlds_own_actions(pilot, tmp_path):
    _open(pilot, tmp_path, ".+\nS.", 'actions = ["stay", "up-right"]')
    pilot.method("q-learning", alpha="0.5")
    pilot.keys("V")
    pilot.lab.entry.setPlainText("(1,1), up-right, 4, (2,2)")
    until(lambda: pilot.lab.upcoming.text() == "Next: (1,1), up-right, to (2,2)")
    pilot.click("step")
    assert list(pilot.settle().snapshot.q[1, 0]) == [0, 2]
