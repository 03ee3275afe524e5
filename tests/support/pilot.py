"""Works the real window with mouse and key events, as a person would."""

import time
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QEventLoop, QPoint, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMenu, QMessageBox

from gridlab.app.window.main_window import Window

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PATIENCE = 120
"""Seconds. The first test to use a kernel waits for the compiler."""


def rest(milliseconds):
    """Unlike `QTest.qWait`, this lets other threads run Python."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def until(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        rest(2)
    return value


class Pilot:
    def __init__(self, size=(1366, 740)):
        self.window = Window()
        self.app_state, self.board = self.window.app_state, self.window.board_panel.board
        self.window.resize(*size)
        self.window.show()
        self.window.start()
        self.activate()

    def activate(self):
        until(lambda: self.window.isActiveWindow() or self.window.activateWindow())

    def close(self):
        """Close without saving, and wait for every thread."""
        with self.answering(QMessageBox.StandardButton.Discard, optional=True):
            assert self.window.close()
        self.app_state.shut_down()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    # What is shown.

    @property
    def world(self):
        return self.app_state.document.world

    @property
    def frame(self):
        return self.app_state.simulation.frame

    @property
    def lab(self):
        return self.window.labs.lab

    @property
    def notice(self):
        return self.window.notice.message.text()

    def number(self, at):
        return self.board.cell_texts(at)[-1]

    def curves(self, plot):
        return {curve.name: curve for curve in self.window.plots.cards[plot].chart.curves}

    def settle(self):
        """Wait until the worker has answered everything, and has the exact answer."""

        def settled():
            frame = self.frame
            caught_up = self.app_state.simulation.caught_up
            quiet = not (self.app_state.doing or self.app_state.lab_queue.busy)
            return caught_up and quiet and (frame.failure or (frame.snapshot and frame.exact))

        until(settled)
        return self.frame

    def run_until(self, condition):
        """Play at full speed until `condition` holds for a frame, and pause."""
        self.window.speed.set_speed(float("inf"))
        self.click("play")
        until(lambda: self.frame and (condition(self.frame) or self.frame.failure))
        if self.app_state.simulation.playing:
            self.click("play")
        return self.settle()

    # Input.

    def keys(self, *sequences):
        if not self.window.isActiveWindow():
            self.activate()
        for keys in sequences:
            key = QKeySequence(keys)[0]
            QTest.keyClick(
                self.window.focusWidget() or self.window, key.key(), key.keyboardModifiers()
            )

    def click(self, target):
        """A widget, a button of the top bar by name, or a cell."""
        if isinstance(target, tuple):
            self.drag(target)
        else:
            QTest.mouseClick(self.window.top.buttons.get(target, target), LEFT)

    def drag(self, *cells, button=LEFT, release=True):
        places = [self.board.cell_centre(at) for at in cells]
        self.board.setFocus()
        QTest.mousePress(self.board, button, pos=places[0])
        for place in places[1:]:
            QTest.mouseMove(self.board, place)
        if release:
            QTest.mouseRelease(self.board, button, pos=places[-1])

    def paint(self, tool, *cells):
        self.click(self.window.board_panel.tools.buttons[tool])
        self.drag(*cells)

    def slide(self, slider, *fractions):
        places = [QPoint(round(slider.pixel_of(f)), slider.height() // 2) for f in fractions]
        QTest.mousePress(slider, LEFT, pos=places[0])
        for place in places[1:]:
            QTest.mouseMove(slider, place)
        QTest.mouseRelease(slider, LEFT, pos=places[-1])

    def pick(self, picker, value):
        picker.showPopup()
        view = picker.view()
        view.setCurrentIndex(picker.model().index(picker.findData(value), 0))
        QTest.keyClick(view, Qt.Key.Key_Return)

    def method(self, name, **settings):
        self.pick(self.window.side.method.picker, name)
        for setting, value in settings.items():
            self.set(setting, value)
        return self.settle()

    def field(self, name):
        side = self.window.side
        return {**side.rules.form.fields, **side.method.form.fields}[name]

    def set(self, name, value):
        field = self.field(name)
        if hasattr(field, "picker"):
            self.pick(field.picker, value)
        else:
            self.type(field.entry, str(value))
            self.board.setFocus()

    def type(self, entry, text):
        entry.setFocus()
        entry.selectAll()
        # `QTest` has keys only for ASCII.
        QTest.keyClicks(entry, text) if text.isascii() else entry.insert(text)
        QTest.keyClick(entry, Qt.Key.Key_Return)

    def menu(self, button, *titles):
        menu = self.window.top.buttons[button].menu()
        for title in titles:
            menu.popup(QPoint(0, 0)) if not menu.isVisible() else None
            action = next(a for a in menu.actions() if title in a.text())
            QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
            menu = next((m for m in menu.findChildren(QMenu)[::-1] if title in m.title()), None)

    def open(self, source):
        opened = self.app_state.document.opened
        with self.answering(QMessageBox.StandardButton.Discard, optional=True):
            self.window.files.open(str(source))
            until(lambda: self.app_state.document.opened > opened)
        return self.settle()

    @contextmanager
    def answering(self, *answers, optional=False):
        """Answer the dialogs that open meanwhile, in turn, each with a button, path or function."""
        waiting, seen, faults = list(answers), [], []

        def answer():
            dialog = QApplication.activeModalWidget()
            if dialog is None or any(dialog is each for each in seen):
                return
            seen.append(dialog)
            # From a timer of its own, since the answer may open the next dialog.
            QTimer.singleShot(0, lambda: reply(dialog))

        def reply(dialog):
            try:
                _answer(dialog, waiting.pop(0))
            except Exception as fault:
                faults.append(fault)
                dialog.reject()

        timer = QTimer(interval=2, timeout=answer)
        timer.start()
        try:
            yield
            until(lambda: optional or faults or not (waiting or QApplication.activeModalWidget()))
        finally:
            timer.stop()
        if faults:
            raise faults[0]


def _answer(dialog, answer):
    if callable(answer):
        answer(dialog)
    elif isinstance(dialog, QFileDialog):
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(answer))
        dialog.accept()
    else:
        QTest.mouseClick(dialog.button(answer), LEFT)
