import csv
import json
import re
import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

import gridlab
from gridlab.app.compare import export_menu
from gridlab.app.compare.dialog import CompareDialog
from gridlab.app.figures.dialog import ExportDialog
from gridlab.app.theme.colours import load_theme
from gridlab.core.experiment.compare import run_design
from gridlab.core.experiment.figure_files import figure_names, load_figure
from gridlab.core.support.assets import ASSETS

WORLD = gridlab.load("4x3")
PATIENCE = 120_000  # kernels may have to compile


@pytest.fixture
def opened(qtbot):
    threads, dialogs = set(threading.enumerate()), []

    def open_dialog(*own_methods):
        dialogs.append(CompareDialog(WORLD, "4x3", load_theme("dark"), own_methods))
        qtbot.addWidget(dialogs[-1])
        dialogs[-1].show()
        return dialogs[-1]

    yield open_dialog
    assert not [t for t in set(threading.enumerate()) - threads if t.name.startswith("gridlab")]


def click(qtbot, widget):
    qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)


def settle(qtbot, dialog):
    qtbot.waitUntil(
        lambda: dialog.run.text() == "Run" and not dialog.results.queue.busy, timeout=PATIENCE
    )


def column(dialog, n):
    table = dialog.results.table
    return [table.item(row, n).text() for row in range(table.rowCount())]


def choose(dialog, text):
    dialog.export.menu().aboutToShow.emit()
    next(action for action in dialog.export.menu().actions() if action.text() == text).trigger()


def run(qtbot, dialog):
    click(qtbot, dialog.run)
    settle(qtbot, dialog)


def command(qtbot, dialog):
    choose(dialog, "Copy as command")
    qtbot.waitUntil(lambda: dialog.status.text() == "Copied the command.")
    return QGuiApplication.clipboard().text()


def test_one_click_shows_sutton_and_bartos_cliff(qtbot, opened):
    dialog = opened()
    click(qtbot, dialog.gallery.cards["cliff"])
    settle(qtbot, dialog)
    assert column(dialog, 0) == ["Q-learning", "SARSA"] and column(dialog, 1) == ["100", "100"]
    q_learning, sarsa, best = dialog.results.cards[0].chart.curves
    assert q_learning.y[10:].mean() == pytest.approx(-50.1, abs=1.5)
    assert sarsa.y[10:].mean() == pytest.approx(-28.0, abs=1.5)
    assert best.y == pytest.approx(-13)
    assert column(dialog, 3)[0] == "1.000 ± 0.000" and "long way" in dialog.see.text()
    assert command(qtbot, dialog) == "gridlab figure cliff --output figure.png"
    dialog.form.seeds.setValue(2)
    run(qtbot, dialog)
    assert command(qtbot, dialog) == (
        "gridlab compare cliff q-learning:alpha=0.5:epsilon=0.1 sarsa:alpha=0.5:epsilon=0.1 "
        "--seeds 2 --episodes 500 --measure undiscounted"
    )
    dialog.close()


def test_a_typed_sweep_shows_and_exports_its_numbers(qtbot, opened, tmp_path, monkeypatch):
    dialog = opened()
    qtbot.keyClick(dialog.form.boxes["q-learning"], Qt.Key.Key_Space)
    dialog.form.seeds.setValue(3)
    assert dialog.form.entries["alpha"].isVisible()
    qtbot.keyClicks(dialog.form.entries["alpha"], "0.1, 0.5")
    qtbot.keyClick(dialog.form.entries["alpha"], Qt.Key.Key_Return)
    dialog.results.pickers[0].show_value("length")
    settle(qtbot, dialog)
    runs = [gridlab.learn(WORLD, "sarsa", 500, seed=seed, alpha=0.5) for seed in range(3)]
    steps = np.mean([run.lengths[450:] for run in runs])
    assert column(dialog, 0) == ["SARSA α=0.1", "SARSA α=0.5"]
    assert float(column(dialog, 2)[1].split()[0]) == pytest.approx(steps, abs=0.05)
    monkeypatch.setattr(export_menu, "ask_to_save", lambda *_: tmp_path / "table.csv")
    choose(dialog, "Table, or every run…")
    qtbot.waitUntil(lambda: dialog.status.text() == "Saved table.csv.")
    rows = list(csv.DictReader((tmp_path / "table.csv").read_text("utf-8-sig").splitlines()))
    assert float(rows[1]["final_length"]) == pytest.approx(steps)
    choose(dialog, "Final policies…")
    qtbot.waitUntil(lambda: dialog.findChild(ExportDialog) is not None)
    qtbot.waitUntil(lambda: not dialog.findChild(ExportDialog).preview.image.isNull())
    dialog.reject()


def test_stop_keeps_the_finished_runs(qtbot, opened):
    dialog = opened()
    dialog.form.seeds.setValue(10_000)
    click(qtbot, dialog.run)
    qtbot.waitUntil(lambda: len(getattr(dialog.results.shown, "trials", ())) > 3, timeout=PATIENCE)
    assert dialog.progress.isVisible() and 0 < dialog.progress.value() < 20_000
    click(qtbot, dialog.run)
    settle(qtbot, dialog)
    runs = sum(int(text.replace(",", "")) for text in column(dialog, 1))
    assert f"{runs:,} of 20,000 runs finished. Stopped." in dialog.status.text()
    assert dialog.export.isEnabled()
    dialog.close()


def test_closing_in_mid_run_leaves_no_thread(qtbot, opened):
    dialog = opened()
    dialog.form.length.setValue(10**9)
    click(qtbot, dialog.run)
    qtbot.waitUntil(lambda: dialog.results.shown is not None, timeout=PATIENCE)
    assert any(thread.name.startswith("gridlab-trial") for thread in threading.enumerate())
    qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    assert not any(thread.name.startswith("gridlab-") for thread in threading.enumerate())


def test_a_bad_setting_and_a_broken_agent_are_explained(qtbot, opened, tmp_path):
    (tmp_path / "bad.py").write_text("class Bad:\n def act(self, s): 1 / 0\n def learn(*_): pass")
    dialog = opened(gridlab.load_agent(tmp_path / "bad.py"))
    qtbot.keyClicks(dialog.form.entries["epsilon"], "2")
    click(qtbot, dialog.run)
    assert "epsilon must be a number from 0 to 1" in dialog.problem.toPlainText()
    dialog.form.entries["epsilon"].clear()
    click(qtbot, dialog.run)
    settle(qtbot, dialog)
    assert dialog.problem.isVisible() and 'bad.py", line 2' in dialog.problem.toPlainText()
    dialog.close()


def test_closing_stops_an_agent_in_an_endless_loop(qtbot, opened, tmp_path):
    source = "class Stuck:\n def learn(*_): pass\n def act(self, s):\n"
    source += "  open({!r}, 'w').close()\n  while True: pass"
    (tmp_path / "stuck.py").write_text(source.format(str(tmp_path / "begun")))
    dialog = opened(gridlab.load_agent(tmp_path / "stuck.py"))
    dialog.form.boxes["q-learning"].setChecked(False)
    click(qtbot, dialog.run)
    qtbot.waitUntil((tmp_path / "begun").exists, timeout=PATIENCE)
    qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    assert not any(thread.name.startswith("gridlab-") for thread in threading.enumerate())


@pytest.mark.parametrize("name", [n for n in figure_names() if not load_figure(n).planner])
def test_the_form_holds_all_that_a_figure_file_says(qtbot, opened, name, tmp_path):
    text = re.sub(r"seeds = \d+", "seeds = 1", load_figure(name).text)
    (tmp_path / "copy.toml").write_text(text, "utf-8")
    figure, dialog = load_figure(tmp_path / "copy.toml"), opened()
    dialog.open_figure(tmp_path / "copy.toml")
    settle(qtbot, dialog)
    expected, found = figure.chart(run_design(figure.design())), dialog.results.cards[0].chart
    assert (found.title, found.y_range, found.marks) == (
        expected.title,
        expected.y_range,
        expected.marks,
    )
    assert {c.name: c.y.tolist() for c in found.curves} == {
        c.name: c.y.tolist() for c in expected.curves
    }
    dialog.close()


def test_a_planners_figure_follows_its_settings(qtbot, opened):
    dialog = opened()
    click(qtbot, dialog.gallery.cards["value-iteration"])
    qtbot.waitUntil(lambda: dialog.sweeps.shown is not None, timeout=PATIENCE)
    dialog.sweeps_form.entries["noise"].setText("0")
    dialog.sweeps_form.entries["cells"].setText("(1,1)")
    click(qtbot, dialog.run)
    qtbot.waitUntil(lambda: dialog.sweeps.shown is not None, timeout=PATIENCE)
    assert dialog.sweeps.card.chart.curves[0].y[-1] == pytest.approx(1 - 5 * 0.04)
    dialog.sweeps_form.entries["cells"].setText("(2,2)")
    click(qtbot, dialog.run)
    assert "(2,2) is a wall" in dialog.problem.toPlainText()
    click(qtbot, dialog.figures)
    click(qtbot, dialog.gallery.cards["policy-evaluation"])
    qtbot.waitUntil(lambda: not dialog.sweeps.boards.image.isNull(), timeout=PATIENCE)
    choose(dialog, "Figure…")
    qtbot.waitUntil(lambda: dialog.findChild(ExportDialog) is not None)
    dialog.reject()


def test_a_folder_is_marked_and_comes_back_without_running_it(qtbot, opened, tmp_path):
    (tmp_path / "ada.py").write_bytes((ASSETS / "agents" / "example.py").read_bytes())
    (tmp_path / "bob.py").write_text("clas Agent: pass")
    dialog = opened()
    dialog.form.mark_folder(tmp_path)
    dialog.form.seeds.setValue(2)
    dialog.form.length.setValue(20)
    dialog.results.pickers[0].show_value("length")
    run(qtbot, dialog)
    assert column(dialog, 0) == ["Q-learning", "SARSA", "ada.py", "bob.py"]
    assert column(dialog, 1)[2] == "2" and "SyntaxError" in column(dialog, 1)[3]
    dialog.results.table.setCurrentCell(3, 1)
    assert "clas Agent" in dialog.problem.toPlainText()
    document, arrays = dialog.saved()
    (tmp_path / "ada.py").unlink()
    again = opened()
    again.restore(json.loads(json.dumps(document)), arrays)
    settle(qtbot, again)
    assert again.results.shown.table("length") == dialog.results.shown.table("length")
    assert again.form.entered() == dialog.form.entered() and again.results.plotted.left == "length"
    with pytest.raises(gridlab.GridlabError, match="damaged"):
        again.restore(document, {**arrays, "values": arrays["values"][1:]})
    for each in (dialog, again):
        each.close()
