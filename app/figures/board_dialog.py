"""The export dialog for the board, which also makes worksheets."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from gridlab.app.board.scene import Scene
from gridlab.app.figures.choices import ANSWERS, parse_strip
from gridlab.app.figures.dialog import ExportDialog
from gridlab.app.figures.figure import Figure, board_figure
from gridlab.app.figures.worksheet import result_caption, worksheet_figure
from gridlab.app.support.jobs import Check
from gridlab.app.widgets.basic import Picker, label, row
from gridlab.core.mdp.results import Result
from gridlab.core.series.chart_file import Repeatable
from gridlab.core.series.replay import has_sweeps


def export_board(
    parent: QWidget, scene: Scene, result: Result, recipe: Repeatable | None = None, name: str = ""
) -> "BoardExportDialog":
    """Open the dialog over `parent`, and return at once. `scene` shows `result`."""
    dialog = BoardExportDialog(parent, scene, result, recipe, name)
    dialog.open()
    return dialog


class BoardExportDialog(ExportDialog):
    def __init__(
        self, parent: QWidget, scene: Scene, result: Result, recipe: Repeatable | None, name: str
    ) -> None:
        super().__init__(parent, board_figure(scene), None, recipe, name)
        self._scene, self._result = scene, result
        self.answers = Picker("What the board shows", ANSWERS)
        self.answers.currentIndexChanged.connect(self._remake)
        self.caption = QCheckBox("Name the method and settings")
        self.strip = QCheckBox("Sweeps side by side")
        self.sweeps = QLineEdit("0, 1, 2, end")
        self.sweeps.setEnabled(False)
        self.sweeps.setAccessibleName("Which sweeps")
        self.sweeps.textEdited.connect(self._remake)
        self.strip.toggled.connect(self.sweeps.setEnabled)
        for box in (self.caption, self.strip):
            box.toggled.connect(self._remake)
        strip = row(self.strip, self.sweeps)
        self.add_options(label("SHOW", "heading"), self.answers, self.caption, strip)
        for widget in (self.strip, self.sweeps):
            widget.setVisible(has_sweeps(result.method) and scene.snapshot is not None)

    def _remake(self) -> None:
        sweeps = self.sweeps.text() if self.strip.isChecked() else None
        choices = self.answers.currentData(), self.caption.isChecked(), sweeps
        self.change_figure(partial(_figure, self._scene, self._result, *choices))


def _figure(
    scene: Scene, result: Result, show: str, captioned: bool, sweeps: str | None, check: Check
) -> Figure:
    strip = () if sweeps is None else parse_strip(sweeps)
    caption = result_caption(result, strip=bool(strip)) if captioned else ""
    return worksheet_figure(scene, result, show, caption, strip, check)
