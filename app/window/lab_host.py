"""Holds the open lab, and hands it the board and the plots."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget
from shiboken6 import delete

from gridlab.app.board.tools import Tool
from gridlab.app.panels.plots import Plots
from gridlab.app.play.labs.crowd import CrowdLab
from gridlab.app.play.labs.drive import DriveLab
from gridlab.app.play.labs.given import GivenLab
from gridlab.app.play.labs.lab import Lab
from gridlab.app.play.labs.painted import PaintedLab
from gridlab.app.play.labs.plan import PlanLab
from gridlab.app.state.app_state import AppState
from gridlab.app.widgets.basic import column
from gridlab.app.window.centre import Centre

LABS: dict[str, type[Lab]] = {
    "drive": DriveLab,
    "painted": PaintedLab,
    "plan": PlanLab,
    "crowd": CrowdLab,
    "given": GivenLab,
}


class LabHost(QWidget):
    changed = Signal()

    def __init__(self, app_state: AppState, centre: Centre, plots: Plots) -> None:
        super().__init__()
        self._app_state, self._centre, self._plots = app_state, centre, plots
        self.lab: Lab | None = None
        self.name = ""
        self._column = column()
        self.setLayout(self._column)
        self.hide()
        centre.tools.tool_changed.connect(self._follow_tool)

    def toggle(self, name: str) -> None:
        self.open("" if name == self.name else name)

    def open(self, name: str) -> None:
        """Open a lab in place of any other. With no name, just close."""
        if name == self.name:
            return
        old, self.name = self.lab, name
        self._hand_over(None)
        if old:
            # Deleting it now also cuts it off from the signals that it listens to.
            self._app_state.lab_queue.cancel()
            old.leave()
            delete(old)
            self._centre.board.setFocus()
        if name:
            lab = LABS[name](self._app_state, self._centre.board)
            lab.changed.connect(self._show)
            lab.close_wanted.connect(self.close_later)
            self._column.addWidget(lab)
            self._hand_over(lab)
            self._centre.tools.select(lab.tool)
            (lab.focusProxy() or self._centre.board).setFocus()
        elif self._centre.options.tool.name == PaintedLab.tool:
            self._centre.tools.select("inspect")
        self.setVisible(bool(name))
        self._show()
        self.changed.emit()

    def close_lab(self) -> None:
        self.open("")

    def close_later(self) -> None:
        """For events that may have come through the lab, which must outlive them."""
        QTimer.singleShot(0, self, self.close_lab)

    def make_way(self) -> None:
        """Close a lab that hides the run, which is about to go on."""
        if self.lab and not self.lab.survives_play:
            self.close_lab()

    def _hand_over(self, lab: Lab | None) -> None:
        self.lab = self._centre.lab = self._plots.lab = lab

    def _show(self) -> None:
        self._centre.refresh()
        self._plots.refresh()

    def _follow_tool(self, tool: Tool) -> None:
        if tool.name == PaintedLab.tool:
            self.open("painted")
