"""A seeded random user of the real window.

uv run python tests/support/monkey.py [ACTIONS] [SEED]
"""

import gc
import logging
import os
import random
import sys
import tempfile
import threading
from collections import deque
from pathlib import Path

import numpy as np
from pilot import LEFT, RIGHT, Pilot, rest, until
from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox, QSpinBox

import gridlab
from gridlab.app.board.tools import SHAPES, TOOLS
from gridlab.app.compare.dialog import CompareDialog
from gridlab.app.figures.dialog import ExportDialog
from gridlab.app.panels.speed import SPEEDS
from gridlab.app.window.gallery import Gallery
from gridlab.app.window.map_preview import MapPreview
from gridlab.app.window.workbench import LABS
from gridlab.app.worker.reference import state_count

NUMBERS = ("0", "1", "0.5", "2/3", "-0.04", "0.1", "0.99", "3", "-2", "1e6", "1e-9", "x", "")
KEYS = ("Space", "Space", "N", "E", "Shift+R", "M", *"12345678H", "+", "-", "F", "Esc")
EXPORTS = ("policy", "board", "utility", "episodes", "error", "sweeps")
GHOSTS, MOST_STATES = ("ghost", "moving-goal"), 5000
TEXTS = ("up, up, right", "rrrdd", "(1,1) (1,2) (1,3)", "(1,1), right, -1, (2,1)", "?", "")


class Monkey:
    def __init__(self, seed, folder):
        self.random, self.folder = random.Random(seed), Path(folder)
        self.recent, self.faults = deque(maxlen=25), []
        self.pilot = None
        self._dialogs = QTimer(interval=2, timeout=self._notice_dialog)
        self._weights = {
            self.paint: 22,
            self.press_a_key: 22,
            self.undo_or_redo: 8,
            self.pick_a_method: 7,
            self.change_a_setting: 14,
            self.change_the_speed: 3,
            self.open_a_lab: 3,
            self.use_the_lab: 5,
            self.rewind: 2,
            self.open_a_world: 1.5,
            self.file_command: 1.5,
            self.export: 0.6,
            self.compare: 0.05,
            self.restyle: 0.05,
            self.reopen_the_window: 0.2,
            self.verify: 4,
        }

    def run(self, actions):
        threads, log, hook = (
            set(threading.enumerate()),
            logging.getLogger("gridlab"),
            sys.excepthook,
        )
        handler = logging.Handler()
        handler.emit = lambda record: self.faults.append(record.exc_info[1])
        log.addHandler(handler)
        sys.excepthook = lambda _, error, __: self.faults.append(error)
        gc.disable()
        self.pilot = Pilot()
        self._dialogs.start()
        try:
            for done in range(actions):
                (action,) = self.random.choices(list(self._weights), list(self._weights.values()))
                self.recent.append(f"{done} {action.__name__}")
                action()
                rest(self.random.choice((0, 0, 0, 2, 10)))
                until(lambda: not QApplication.activeModalWidget())
                self.check()
                gc.collect(0 if done % 500 else 2)
        except BaseException as fault:
            fault.add_note("\n".join([*self.recent, self.pilot.app_state.choices.method.name]))
            gridlab.save(self.pilot.world, self.folder / "last.toml")
            raise
        finally:
            self._dialogs.stop()
            self.pilot.close()
            log.removeHandler(handler)
            sys.excepthook = hook
            gc.enable()
        assert not set(threading.enumerate()) - threads

    # What must always hold.

    def check(self):
        if self.faults:
            raise self.faults[0]
        pilot = self.pilot
        scene, frame = pilot.board.scene, pilot.frame
        assert scene.world is pilot.world
        if frame:
            assert frame.setup.world is pilot.world
            assert frame.setup.method is pilot.app_state.choices.method
            for shown in filter(None, (frame.snapshot, frame.best, frame.exact)):
                assert shown.world is pilot.world

    def verify(self):
        """The numbers on the board are those of the world on the board."""
        frame, world = self.pilot.settle(), self.pilot.world
        if frame.failure or world.tiles.size > 5000:
            return
        fresh = gridlab.solve(world)
        if "imprecise" not in (fresh.verdict.status, frame.best.verdict.status):
            slack = 2 * (frame.setup.settings.get("tolerance", 0) + 1e-6)
            np.testing.assert_allclose(frame.best.utilities, fresh.utilities, slack, slack)
        if frame.setup.method.name == "auto" and not self.pilot.lab:
            shown = self.pilot.board.scene.snapshot
            np.testing.assert_array_equal(
                shown.utilities,
                frame.best.snapshot(shown.view.situation).utilities[shown.view.slices],
            )
        if frame.robot.position and frame.progress.steps:
            assert not world[frame.robot.position].wall

    # Actions.

    def paint(self):
        pilot, pick = self.pilot, self.random
        options = pilot.window.board_panel.options
        if pick.random() < 0.5:
            pilot.click(pilot.window.board_panel.tools.buttons[self.choice(TOOLS)])
        if options.tool.shape in SHAPES and pick.random() < 0.2:
            pilot.click(options.shapes[self.choice(("brush",) * 5 + SHAPES)])
        if options.tool.amount and pick.random() < 0.2:
            pilot.type(options.value, self.choice(NUMBERS))
        world = pilot.world
        cells = [
            (pick.randint(1, world.width), pick.randint(1, world.height))
            for _ in range(pick.choice((1, 1, 1, 2, 3)))
        ]
        # Each item multiplies the states, and millions of them would take minutes to solve.
        if growth := {"coin": 2, "key": 2}.get(
            options.tool.name, world.tiles.size * (options.tool.name in GHOSTS)
        ):
            if state_count(world) * growth > MOST_STATES:
                return
            if options.tool.shape in SHAPES:
                pilot.click(options.shapes["brush"])
            cells = cells[:1]
        button = pick.choice((LEFT, LEFT, RIGHT))
        if pick.random() < 0.1:
            pilot.drag(*cells, button=button, release=False)
            pilot.keys(self.choice(("Ctrl+Z", "Space", "Esc", "W", "R")))
        pilot.drag(*cells, button=button)

    def press_a_key(self):
        self.pilot.board.setFocus()
        self.pilot.keys(self.choice(KEYS))

    def undo_or_redo(self):
        self.pilot.board.setFocus()
        self.pilot.keys(*[self.choice(("Ctrl+Z", "Ctrl+Z", "Ctrl+Y"))] * self.random.randint(1, 4))

    def pick_a_method(self):
        self.pilot.pick(
            self.pilot.window.side.method.picker, self.choice(self.pilot.app_state.choices.methods)
        )

    def change_a_setting(self):
        pilot, side = self.pilot, self.pilot.window.side
        form = self.choice((side.rules.form, side.method.form))
        if self.random.random() < 0.2:
            form.more.click()
        for field in filter(lambda f: f.isVisible(), [form.fields[self.choice(form.fields)]]):
            if hasattr(field, "picker"):
                pilot.pick(
                    field.picker, field.picker.itemData(self.choice(range(field.picker.count())))
                )
            elif field.slider.isVisible() and self.random.random() < 0.6:
                pilot.slide(field.slider, *(self.random.random() for _ in range(3)))
            else:
                pilot.type(field.entry, self.choice(NUMBERS))

    def change_the_speed(self):
        self.pilot.window.speed.set_speed(self.choice((*SPEEDS, *[None] * 8)))

    def open_a_lab(self):
        self.pilot.window.commands[self.choice(LABS)].trigger()

    def use_the_lab(self):
        pilot, lab = self.pilot, self.pilot.lab
        pilot.board.setFocus()
        pilot.keys(*(self.choice(("Up", "Right", "Down", "Left")) for _ in range(4)))
        if lab:
            if entry := getattr(lab, "entry", None):
                (getattr(entry, "setPlainText", None) or entry.setText)(self.choice(TEXTS))
            for name in ("teach", "go", "copy_best", "clear"):
                if hasattr(lab, name) and self.random.random() < 0.4:
                    getattr(lab, name).click()

    def rewind(self):
        if (timeline := self.pilot.window.workbench.timeline.slider).isVisible():
            self.pilot.slide(timeline, self.random.random(), self.choice((0, 0.5, 1)))

    def open_a_world(self):
        saved = [str(path) for path in sorted(self.folder.glob("file*.[tg]*"))]
        self.pilot.window.files.open(self.choice((*gridlab.builtin_names(), *saved)))

    def file_command(self):
        names = (
            "new",
            "resize",
            "resize",
            "save",
            "save-workspace",
            "copy",
            "paste",
            "gallery",
            "command",
            "evaluate",
        )
        self.pilot.window.commands[self.choice(names)].trigger()

    def export(self):
        self.pilot.window.commands[f"export-{self.choice(EXPORTS)}"].trigger()

    def compare(self):
        self.pilot.click("compare")

    def restyle(self):
        self.pilot.window.commands[self.choice(("light", "dark", "present"))].trigger()

    def reopen_the_window(self):
        if self.pilot.window.close():
            self.pilot.app_state.shut_down()
            self.pilot.window.deleteLater()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            self.pilot = Pilot()
            self.pilot.window.autosave.pick_up()

    # Dialogs.

    def choice(self, options):
        chosen = self.random.choice(list(options))
        self.recent.append(f"    {chosen!s:.60}")
        return chosen

    def _notice_dialog(self):
        dialog = QApplication.activeModalWidget()
        if dialog and not dialog.property("answered"):
            dialog.setProperty("answered", True)
            dialog.finished.connect(lambda: dialog.setProperty("answered", False))
            QTimer.singleShot(0, dialog, lambda: self._answer(dialog))

    def _answer(self, dialog):
        self.recent.append(f"    {type(dialog).__name__}")
        if isinstance(dialog, QMessageBox):
            self.choice(dialog.buttons()).click()
        elif isinstance(dialog, QFileDialog):
            name = self.folder / f"file{self.random.randrange(3)}"
            if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptOpen:
                name = name.with_suffix(".csv")
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(name))
            dialog.accept()
            dialog.reject() if dialog.isVisible() else None
        elif isinstance(dialog, ExportDialog | CompareDialog):
            (dialog.save if isinstance(dialog, ExportDialog) else dialog.run).click()
            QTimer.singleShot(self.choice((0, 30, 300)), dialog, dialog.reject)
        elif isinstance(dialog, MapPreview):  # for pasted text, such as a copied command
            dialog.queue.finish()
            dialog.open_button.click()
            dialog.reject() if dialog.isVisible() else None
        elif isinstance(dialog, Gallery):
            dialog.cards.itemClicked.emit(dialog.cards.item(self.choice(range(6))))
        else:
            plain = self.pilot.world.layout.situations.count == 1
            columns, rows = dialog.findChildren(QSpinBox)
            columns.setValue(self.choice((1, 2, 5, 9, *(40, 150) * plain)))
            rows.setValue(self.choice((1, 3, 6, *(30, 100) * plain)))
            dialog.accept()


if __name__ == "__main__":
    actions, seed = [*map(int, sys.argv[1:]), *(1000, 0)[len(sys.argv) - 1 :]]
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["GRIDLAB_HOME"] = scratch = tempfile.mkdtemp(prefix="gridlab-monkey-")
    app = QApplication()
    print(f"A failing world is left in {scratch}", flush=True)
    Monkey(seed, scratch).run(actions)
    print(f"{actions:,} actions with seed {seed}: no fault")
