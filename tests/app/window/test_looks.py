"""Themes, layout, and the keyboard."""

from collections import Counter

import pytest
from contrast import contrast
from pilot import until
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLabel,
    QLineEdit,
    QScrollBar,
    QWidget,
)

from gridlab.app.board.surface import as_pixels
from gridlab.app.window.workbench import LABS
from gridlab.core.registry import METHODS


def controls(window):
    kinds = QAbstractButton | QAbstractSlider | QComboBox | QLineEdit
    shown = (w for w in window.findChildren(QWidget) if w.isVisible() and isinstance(w, kinds))
    return [w for w in shown if not isinstance(w, QScrollBar) and not w.objectName()]


def clipped(window):
    for _ in range(8):  # each round lays out one more level of panels
        QApplication.processEvents()
    side = window.side.area
    if side.widget().width() > side.viewport().width():
        yield side
    for widget in controls(window):
        inside = widget.parentWidget().rect().contains(widget.geometry())
        if not inside or (
            isinstance(widget, QAbstractButton) and widget.width() < widget.sizeHint().width()
        ):
            yield widget.accessibleName()


def test_the_theme_is_remembered(launch):
    first = launch(size=(790, 560))
    first.menu("menu", "Light")
    assert first.board.grab().toImage().pixelColor(1, 1).lightness() > 200
    first.window.close()
    assert not launch(size=(790, 560)).app_state.appearance.theme.dark


@pytest.mark.parametrize("presenting", [False, True])
def test_nothing_is_clipped_on_a_small_laptop(pilot, presenting):
    points = pilot.board.font().pointSizeF()
    pilot.window.commands["present"].setChecked(presenting)
    until(lambda: (pilot.board.font().pointSizeF() > 1.3 * points) == presenting)
    for panel in ("tools", "side"):
        pilot.window.commands[panel].setChecked(True)
    pilot.keys("7", "B")
    pilot.window.side.rules.form.more.click()
    for name in METHODS:
        pilot.app_state.choices.choose(name)
        pilot.window.side.method.form.more.click()
        assert list(clipped(pilot.window)) == [], name
    for name in LABS:
        pilot.window.labs.open(name)
        assert list(clipped(pilot.window)) == [], name
    assert pilot.window.size().toTuple() == (1366, 740)


def test_the_board_has_most_of_the_window_and_more_as_panels_fold(pilot):
    def share():
        return pilot.board.width() * pilot.board.height() / (1366 * 740)

    assert share() > 0.5
    pilot.keys("9", "0")
    until(lambda: share() > 0.75)
    pilot.keys("0", "F5")
    until(lambda: share() > 0.8 and pilot.window.side.isHidden())
    pilot.keys("F5")
    assert (pilot.window.side.isVisible(), pilot.window.board_panel.tools.isVisible()) == (
        True,
        False,
    )


def test_inspecting_a_cell_unfolds_the_side_panel(pilot):
    pilot.keys("0")
    pilot.click((3, 2))
    until(pilot.window.side.inspector.isVisible)


def test_the_play_button_fits_its_words_in_any_font(pilot):
    play, font = pilot.window.top.buttons["play"], pilot.window.top.font()
    font.setStretch(200)
    play.setFont(font)
    pilot.window.resize(1300, 740)
    pilot.keys("Space")
    assert (play.text().strip(), play.width() >= play.sizeHint().width()) == ("Pause", True)


@pytest.mark.parametrize(("key", "noise"), [("Return", 0.5), ("Esc", 0.2)])
def test_a_field_hands_the_keyboard_back(pilot, key, noise):
    entry = pilot.field("noise").entry
    entry.setFocus()
    entry.selectAll()
    pilot.keys(".", "5", key, "N")
    assert (pilot.world.noise, pilot.settle().progress.steps) == (noise, 1)


def test_every_control_is_named_and_can_be_tabbed_to(pilot):
    pilot.method("q-learning")
    pilot.keys("C")
    reached = set()
    for _ in range(120):
        pilot.keys("Tab")
        reached.add(QApplication.focusWidget())
    for control in controls(pilot.window):
        assert control.accessibleName()
        # The arrow keys move within a group of buttons.
        group = control.group() if isinstance(control, QAbstractButton) else None
        assert not control.isEnabled() or reached & {control, *(group.buttons() if group else ())}


def test_space_presses_a_button_that_was_tabbed_to_and_otherwise_plays(pilot):
    pilot.window.top.buttons["step"].setFocus(Qt.FocusReason.TabFocusReason)
    pilot.keys("Space")
    assert (pilot.settle().progress.steps, pilot.app_state.simulation.playing) == (1, False)
    pilot.board.setFocus()
    pilot.keys("Space")
    assert pilot.app_state.simulation.playing


def test_every_shortcut_is_listed_and_has_one_meaning(pilot):
    actions = [action for action in pilot.window.findChildren(QAction) if action.shortcuts()]
    keys = Counter(key.toString() for action in actions for key in action.shortcuts())
    assert max(keys.values()) == 1
    pilot.keys("F1")
    listed = "\n".join(t.text() for t in pilot.window.findChild(QDialog).findChildren(QLabel))
    assert all(action.text().removesuffix("…") in listed for action in actions)


def test_a_narrow_window_does_not_squeeze_a_tools_options(launch):
    pilot = launch(size=(1024, 700))
    panel = pilot.window.board_panel
    pilot.keys("B")
    until(lambda: panel.options.width() >= panel.options.minimumSizeHint().width(), 5)
    pilot.keys("I")
    assert all(pill.isVisible() for pill in panel.pills.values())


@pytest.mark.parametrize("theme", ["Light", "Dark"])
def test_the_way_up_can_be_seen_in_qts_own_file_dialog(pilot, theme):
    pilot.menu("menu", theme)
    dialog = QFileDialog(pilot.window, options=QFileDialog.Option.DontUseNativeDialog)
    up = as_pixels(dialog.findChild(QAbstractButton, "toParentButton").grab().toImage())
    inside = up[4:-4, 4:-4]
    assert contrast(inside, inside[0, 0]).max() >= 3  # WCAG 2's least for an icon


def test_each_equation_of_a_rule_begins_a_line(pilot):
    pilot.method("active-adp")
    lines = pilot.window.side.method.rule.text().splitlines()
    assert [line.split(" = ")[0] for line in lines] == ["P(s′|s,a)", "U(s)"]
