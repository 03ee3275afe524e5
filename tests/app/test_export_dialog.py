import threading

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

import gridlab
from gridlab.app.board.scene import Scene
from gridlab.app.figures import dialog as module
from gridlab.app.figures.animation import episode_animation
from gridlab.app.figures.board_dialog import export_board
from gridlab.app.figures.dialog import export_figure
from gridlab.app.figures.figure import chart_figure
from gridlab.core.series import Chart, Curve

CHART = Chart("Line", "x", "y", (Curve("a", np.array([0.0, 1]), np.array([2.0, 3]), 0),))


@pytest.fixture
def window(qtbot):
    threads, window = set(threading.enumerate()), QWidget()
    qtbot.addWidget(window)
    yield window
    assert set(threading.enumerate()) <= threads


@pytest.fixture
def save(qtbot, monkeypatch):
    def save(dialog, path):
        monkeypatch.setattr(module, "ask_to_save", lambda *_: path)
        qtbot.mouseClick(dialog.save, Qt.MouseButton.LeftButton)

    return save


def test_a_typed_width_keeps_the_shape_and_is_saved(qtbot, window, save, tmp_path):
    dialog = export_figure(window, chart_figure(CHART), CHART)
    dialog.sides[0].selectAll()
    qtbot.keyClicks(dialog.sides[0], "800")
    with qtbot.waitSignal(dialog.exported) as told:
        save(dialog, tmp_path / "a.png")
    assert told.args == ["Saved a.png."]
    assert Image.open(tmp_path / "a.png").size == (800, 500)


def test_copy_puts_the_picture_on_the_clipboard_on_white(qtbot, window):
    dialog = export_figure(window, chart_figure(CHART), CHART)
    with qtbot.waitSignal(dialog.exported):
        qtbot.mouseClick(dialog.copy, Qt.MouseButton.LeftButton)
    image = QGuiApplication.clipboard().image()
    assert (image.width(), image.pixelColor(0, 0).name()) == (1600, "#ffffff")
    QGuiApplication.clipboard().clear()


def test_a_failure_is_shown_and_can_be_put_right(qtbot, window, save, tmp_path):
    dialog = export_figure(window, chart_figure(CHART), CHART)
    save(dialog, tmp_path / "missing" / "a.csv")
    qtbot.waitUntil(lambda: "folder does not exist" in dialog.problem.text())
    with qtbot.waitSignal(dialog.exported):
        save(dialog, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "curve,x,y,recipe\na,0,2,\na,1,3,\n"


def test_a_worksheet_is_chosen_in_the_dialog(qtbot, window, save, tmp_path):
    result = gridlab.solve(gridlab.load("4x3"), "value-iteration")
    dialog = export_board(window, Scene(result.world, result.snapshot()), result)
    dialog.answers.show_value("numbers")
    dialog.caption.click()
    dialog.strip.click()
    qtbot.keyClicks(dialog.sweeps, "less")
    qtbot.waitUntil(lambda: "'endless' is not a sweep" in dialog.problem.text())
    assert not dialog.save.isEnabled()
    dialog.sweeps.selectAll()
    qtbot.keyClicks(dialog.sweeps, "1 2 3")
    qtbot.waitUntil(dialog.save.isEnabled)
    assert not dialog.problem.text() and dialog.sides[0].value() > 2 * dialog.sides[1].value()
    with qtbot.waitSignal(dialog.exported):
        save(dialog, tmp_path / "a.svg")
    drawing = (tmp_path / "a.svg").read_text("utf-8")
    assert all(f">{text}<" in drawing for text in ("Value iteration", "Sweep 3", "0.752"))


def test_cancelling_a_long_export_keeps_the_old_file(qtbot, window, save, tmp_path):
    (path := tmp_path / "a.gif").write_text("old")
    dialog = export_figure(window, episode_animation(gridlab.solve(gridlab.load("cliff"))))
    dialog.sides[0].setValue(1600)
    save(dialog, path)
    assert dialog.progress.isVisible() and not dialog.save.isEnabled()
    qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]
