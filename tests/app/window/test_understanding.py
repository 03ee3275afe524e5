"""The inspector, the overlays, and the marks on the sliders."""

import pytest
from pilot import LEFT, until
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest


def test_a_cell_shows_its_bellman_equation(pilot):
    pilot.method("q-learning")
    pilot.click((3, 2))
    pilot.settle()
    inspector = pilot.window.side.inspector
    assert inspector.values.header == ("CELL (3,2)", "learned", "exact")
    assert [row[2] for row in inspector.values.rows[:4]] == ["★ 0.660", "−0.687", "0.415", "0.641"]
    assert inspector.why.header == ("WHY “UP” IS WORTH", "0.660")
    assert inspector.why.rows[:2] == [
        ("goes up, to (3,3)", "0.702"),
        ("   0.8 × (−0.04 + 1 × 0.918)",),
    ]
    until(lambda: inspector.values.height() == inspector.values.sizeHint().height())
    pitch = inspector.values.height() / (1 + len(inspector.values.rows))
    QTest.mouseClick(inspector.values, LEFT, pos=QPoint(20, round(2.5 * pitch)))
    assert inspector.why.rows[0] == ("goes right, to (4,2)", "−0.832")
    pilot.keys("Esc")
    pilot.settle()
    assert inspector.isHidden()


def test_a_click_adds_a_cell_to_the_plot_with_its_past(pilot):
    pilot.method("passive-td")
    pilot.run_until(lambda frame: frame.progress.episodes > 500)
    pilot.click((1, 3))
    pilot.settle()
    curves = pilot.curves("utility")
    assert curves["(1,3)"].x[0] == 0
    assert curves["exact (1,3)"].y[-1] == pytest.approx(0.812, abs=5e-4)


def test_overlays_show_q_visits_and_error(pilot):
    pilot.keys("3")
    assert [float(t.replace("−", "-")) for t in pilot.board.cell_texts((3, 2))] == pytest.approx(
        [0.660, -0.687, 0.415, 0.641], abs=0.006
    )
    pilot.keys("4")
    assert pilot.window.board_panel.options.hint.text() == "Only a learner counts visits."
    pilot.method("q-learning")
    pilot.keys("N")
    pilot.settle()
    assert pilot.number((1, 1)) == "1"
    pilot.keys("5", "6")
    assert pilot.number((1, 1)).lstrip("−") == "0.705"
    assert pilot.board.scene.mark_mistakes


def test_a_planners_residual_is_plotted_on_a_log_scale(pilot):
    pilot.method("value-iteration")
    pilot.keys("7")
    pilot.run_until(lambda frame: frame.verdict)
    assert pilot.window.plots.cards["error"].chart.log_y
    residuals = pilot.curves("error")["largest change"].y
    assert (residuals[0], residuals[-1] < 1e-5) == (1, True)


def test_the_living_reward_slider_marks_the_eight_breakpoints(pilot):
    until(lambda: pilot.window.workbench.marks.complete)
    slider = pilot.field("living_reward").slider
    negative = [text.split(":")[0][1:] for text in slider.marks.values() if text.startswith("−")]
    published = "1.649707 1.564259 0.731138 0.452624 0.084989 0.044833 0.027357 0.022145"
    assert " ".join(negative) == published
    marks = slider.marks
    pilot.slide(slider, 0.2)
    assert slider.marks is marks
    assert not pilot.field("noise").slider.marks


def test_a_world_too_large_for_breakpoints_says_so(pilot):
    pilot.open("expedition")
    until(lambda: pilot.window.workbench.marks.complete)
    assert "too large" in pilot.field("noise").slider.toolTip()
