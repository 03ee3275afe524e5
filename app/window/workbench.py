"""The page where worlds are built and run: the board, and the panels around it."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget
from shiboken6 import delete

from gridlab.app.board.tools import Tool
from gridlab.app.panels.gauge import Gauge
from gridlab.app.panels.notice import Notice
from gridlab.app.panels.plots import Plots
from gridlab.app.panels.rules import BreakpointMarks
from gridlab.app.panels.side import SidePanel
from gridlab.app.panels.speed import SpeedControl
from gridlab.app.panels.timeline import TimelinePanel
from gridlab.app.play.labs.crowd import CrowdLab
from gridlab.app.play.labs.drive import DriveLab
from gridlab.app.play.labs.given import GivenLab
from gridlab.app.play.labs.lab import Lab
from gridlab.app.play.labs.painted import PaintedLab
from gridlab.app.play.labs.plan import PlanLab
from gridlab.app.state.app_state import AppState
from gridlab.app.widgets.basic import column, restyle, row, styled
from gridlab.app.widgets.toast import Toast
from gridlab.app.window.board_panel import BoardPanel

LABS: dict[str, type[Lab]] = {
    "drive": DriveLab,
    "painted": PaintedLab,
    "plan": PlanLab,
    "crowd": CrowdLab,
    "given": GivenLab,
}


class Workbench(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self.board_panel, self.plots = BoardPanel(app_state), Plots(app_state)
        self.tools = styled(self.board_panel.tools, "panel")
        self.labs = LabHost(app_state, self.board_panel, self.plots)
        self.side = SidePanel(app_state, self.labs, self.plots)
        self.marks = BreakpointMarks(app_state, self.side.rules)
        self.speed = SpeedControl(app_state.simulation)
        self.gauge, self.notice = Gauge(app_state), Notice(app_state)
        self.timeline = TimelinePanel(app_state)
        self.toast = Toast(self.board_panel)
        self._banner = styled(QWidget(), "banner")
        self._lay_out()
        app_state.told.connect(self.toast.tell)
        self.notice.tool_wanted.connect(self.board_panel.tools.select)
        self.notice.alarmed.connect(lambda alarm: restyle(self._banner, "alarm", alarm))
        self.board_panel.aside_changed.connect(self.notice.show_aside)
        self.board_panel.board.cell_hovered.connect(self.timeline.show_cell)
        self.labs.changed.connect(self._reveal_lab)

    def place_bar(self, bar: QWidget, presenting: bool) -> None:
        """At the top or, when `presenting`, under the board in place of all that can be spared."""
        (self._controls if presenting else self._column).insertWidget(0, bar)
        self.board_panel.header.setHidden(presenting)

    def hide_answers(self, hidden: bool) -> None:
        """The plots would give the answers away, so they fold."""
        self.board_panel.hide_answers(hidden)
        if hidden:
            self.side.show_plots(False)
            self.board_panel.tools.select("inspect")

    def _lay_out(self) -> None:
        self._controls = row(self.timeline, spacing=10)
        words = column(self.notice, self._controls, spacing=0)
        self._banner.setLayout(row(self.gauge, words, spacing=10, margins=(8, 3, 10, 3)))
        middle = column(
            self.board_panel, self._banner, spacing=2, margins=(6, 4, 6, 6), grow=self.board_panel
        )
        self._column = column(row(self.tools, middle, self.side, spacing=0, grow=middle), spacing=1)
        self.setLayout(self._column)

    def _reveal_lab(self) -> None:
        if self.labs.lab:
            self.side.reveal(self.labs)
            self.labs.lab.changed.connect(self._reveal_chart)

    def _reveal_chart(self) -> None:
        if self.labs.lab and self.labs.lab.chart:
            self.side.offer_plots()


class LabHost(QWidget):
    """Holds the open lab, and hands it the board and the plots."""

    changed = Signal()

    def __init__(self, app_state: AppState, board_panel: BoardPanel, plots: Plots) -> None:
        super().__init__()
        self._app_state, self._board_panel, self._plots = app_state, board_panel, plots
        self.lab: Lab | None = None
        self.name = ""
        self._column = column()
        self.setLayout(self._column)
        self.hide()
        board_panel.tools.tool_changed.connect(self._follow_tool)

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
            self._board_panel.board.setFocus()
        if name:
            lab = LABS[name](self._app_state, self._board_panel.board)
            lab.changed.connect(self._show)
            lab.close_wanted.connect(self.close_later)
            self._column.addWidget(lab)
            self._hand_over(lab)
            self._board_panel.tools.select(lab.tool)
            (lab.focusProxy() or self._board_panel.board).setFocus()
        elif self._board_panel.options.tool.name == PaintedLab.tool:
            self._board_panel.tools.select("inspect")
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
        self.lab = self._board_panel.lab = self._plots.lab = lab

    def _show(self) -> None:
        self._board_panel.refresh()
        self._plots.refresh()

    def _follow_tool(self, tool: Tool) -> None:
        if tool.name == PaintedLab.tool:
            self.open("painted")
