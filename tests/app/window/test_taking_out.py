"""Exports, commands, comparisons and users' own agents, from the window."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from commands import words_of
from PIL import Image
from pilot import until
from PySide6.QtWidgets import QApplication

import gridlab
from gridlab.core.learners.agents import process
from gridlab.core.support.assets import ASSETS

EXAMPLE = ASSETS / "agents" / "example.py"


def repeated(pilot):
    """The utilities that the copied command prints."""
    QApplication.clipboard().clear()
    pilot.menu("export", "Copy as command")
    words = words_of(until(QApplication.clipboard().text))
    program = "from gridlab.app.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", program, *words[1:], "--json"], capture_output=True, check=True
    )
    return np.array(json.loads(done.stdout)["utilities"], float)


def export(pilot, title, path):
    def save(dialog):
        pilot.pick(dialog.format, path.suffix)
        pilot.click(dialog.save)

    with pilot.answering(save, path):
        pilot.menu("export", title)
    return path


def test_the_copied_command_repeats_a_learner(pilot):
    pilot.set("noise", "1/3")
    pilot.method("sarsa", alpha="0.2")
    frame = pilot.run_until(lambda frame: frame.progress.episodes > 100)
    np.testing.assert_array_equal(repeated(pilot), frame.snapshot.utilities)
    pilot.set("noise", "0.1")
    pilot.keys("Ctrl+Shift+C")
    until(lambda: "changed midway" in pilot.notice)


def test_the_copied_command_repeats_a_planner_stopped_midway(pilot):
    pilot.method("value-iteration")
    for sweeps in (1, 2, 3):
        pilot.keys("N")
        until(lambda n=sweeps: pilot.settle().progress.shown_sweep == n)
    np.testing.assert_array_equal(repeated(pilot), pilot.frame.snapshot.utilities)


def test_plots_and_the_board_are_exported(pilot, tmp_path):
    pilot.method("q-learning")
    pilot.run_until(lambda frame: frame.progress.episodes > 100)
    with Image.open(export(pilot, "plot of episodes", tmp_path / "returns.png")) as picture:
        assert picture.getpixel((0, 0))[:3] == (255, 255, 255)
        assert json.loads(picture.text["Description"])["method"] == "q-learning"
    for title, text in (("plot of utilities", "(3,3)"), ("The board", "Utility")):
        drawing = ElementTree.parse(export(pilot, title, tmp_path / f"{len(title)}.svg"))
        assert text in "".join(drawing.getroot().itertext())


@pytest.mark.parametrize("title", ["An episode", "The sweeps"])
def test_animations_are_exported(pilot, tmp_path, title):
    pilot.set("noise", "0")
    pilot.method("value-iteration")
    pilot.run_until(lambda frame: frame.verdict)
    with Image.open(export(pilot, title, tmp_path / "film.gif")) as film:
        assert film.n_frames > 5


def test_the_comparison_opens_on_the_present_world(pilot):
    pilot.open("windy")
    titles = []
    with pilot.answering(
        lambda dialog: (titles.append(dialog.world.currentText()), dialog.reject())
    ):
        pilot.click("compare")
    assert titles == [pilot.world.name]


def test_an_agent_is_loaded_fails_with_its_traceback_and_is_reloaded(pilot, tmp_path):
    file = tmp_path / "my agent.py"
    file.write_text(EXAMPLE.read_text().replace("target = r if", "target = 1 / 0 if"))
    with pilot.answering(file):
        pilot.keys("Ctrl+L")
    until(lambda: pilot.settle().setup.method.name == "MyAgent")
    frame = pilot.run_until(lambda frame: frame.progress.episodes)
    line = 1 + file.read_text().partition("1 / 0")[0].count("\n")
    assert pilot.notice == f"my agent.py, line {line}: ZeroDivisionError: division by zero"
    assert ("my agent.py" in frame.failure, frame.playing) == (True, False)

    file.write_text(EXAMPLE.read_text())
    pilot.keys("Ctrl+Shift+L")
    until(lambda: not pilot.settle().failure)
    pilot.set("alpha", "0.05")
    frame = pilot.run_until(lambda frame: frame.progress.episodes > 1500)
    assert pilot.curves("utility")["(3,3)"].y[-1] == pytest.approx(0.918, abs=0.1)
    np.testing.assert_array_equal(repeated(pilot), frame.snapshot.utilities)
    assert pilot.world == gridlab.load("4x3")


def test_an_agent_in_an_endless_loop_can_be_stopped(pilot, tmp_path):
    file = tmp_path / "stuck.py"
    file.write_text(EXAMPLE.read_text().replace("target = r if", "while True: pass\n#"))
    pilot.window.imports.load_agent(file)
    until(lambda: pilot.settle().setup.method.name == "MyAgent")
    pilot.keys("N")
    until(lambda: "endless loop" in pilot.notice)
    pilot.click(pilot.window.notice.remedy)
    assert "while True" in pilot.settle().failure


def test_cancel_stops_an_agent_that_is_stuck_at_import(pilot, tmp_path, monkeypatch):
    monkeypatch.setattr(process, "ANSWER_SECONDS", 999)
    file = tmp_path / "stuck.py"
    file.write_text("import time; open(__file__ + '.ran', 'w').close(); time.sleep(999)")
    pilot.window.imports.load_agent(file)
    until(lambda: (tmp_path / "stuck.py.ran").exists() and pilot.notice == "Reading…")
    pilot.click(pilot.window.notice.remedy)
    pilot.window.imports.load_agent(EXAMPLE)  # which waits for the thread of the first
    until(lambda: pilot.settle().setup.method.name == "MyAgent")


def test_a_reloaded_agent_has_the_defaults_and_the_mending_of_its_file(pilot, tmp_path):
    file, source = tmp_path / "mine.py", EXAMPLE.read_text()
    file.write_text(
        source.replace("return self.q[s]", "return self.q[s] if not any(self.q[s]) else 1 / 0")
    )
    pilot.window.imports.load_agent(file)
    until(lambda: pilot.settle().setup.method.name == "MyAgent")
    pilot.set("epsilon", "0.5")
    pilot.keys("N")
    assert "ZeroDivisionError" in pilot.settle().failure
    file.write_text(source.replace("alpha=0.1", "alpha=0.7").replace("epsilon", "daring"))
    pilot.keys("Ctrl+Shift+L")
    until(lambda: not pilot.settle().failure)
    pilot.keys("Ctrl+Z")
    assert (pilot.settle().failure, pilot.frame.setup.settings["alpha"]) == ("", 0.7)


def test_a_comparison_is_still_there_when_its_dialog_is_opened_again(pilot):
    def run(dialog):
        dialog.form.seeds.setValue(2)
        dialog.form.length.setValue(10)
        pilot.click(dialog.run)
        pilot.pick(dialog.results.pickers[0], "length")
        until(lambda: dialog.results.shown and dialog.results.shown.complete)
        dialog.reject()

    def copy(dialog):
        dialog.export.menu().aboutToShow.emit()
        dialog.export.menu().actions()[-1].trigger()
        until(lambda: "compare" in QApplication.clipboard().text())
        dialog.reject()

    for answer in (run, copy):
        with pilot.answering(answer):
            pilot.click("compare")
    assert QApplication.clipboard().text().endswith("--seeds 2 --episodes 10 --measure length")
