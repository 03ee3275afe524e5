"""The page where worlds are built and run: the board, and the panels around it."""

from PySide6.QtWidgets import QWidget

from gridlab.app.panels.breakpoint_marks import BreakpointMarks
from gridlab.app.panels.gauge import Gauge
from gridlab.app.panels.notice import Notice
from gridlab.app.panels.plots import Plots
from gridlab.app.panels.side import Side
from gridlab.app.panels.speed import SpeedControl
from gridlab.app.panels.timeline import TimelinePanel
from gridlab.app.state.app_state import AppState
from gridlab.app.widgets.basic import column, restyle, row, styled
from gridlab.app.widgets.toast import Toast
from gridlab.app.window.centre import Centre
from gridlab.app.window.lab_host import LabHost


class Workbench(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self.centre, self.plots = Centre(app_state), Plots(app_state)
        self.tools = styled(self.centre.tools, "panel")
        self.labs = LabHost(app_state, self.centre, self.plots)
        self.side = Side(app_state, self.labs, self.plots)
        self.marks = BreakpointMarks(app_state, self.side.rules)
        self.speed = SpeedControl(app_state.simulation)
        self.gauge, self.notice = Gauge(app_state), Notice(app_state)
        self.timeline = TimelinePanel(app_state)
        self.toast = Toast(self.centre)
        self._banner = styled(QWidget(), "banner")
        self._lay_out()
        app_state.told.connect(self.toast.tell)
        self.notice.tool_wanted.connect(self.centre.tools.select)
        self.notice.alarmed.connect(lambda alarm: restyle(self._banner, "alarm", alarm))
        self.centre.aside_changed.connect(self.notice.show_aside)
        self.centre.board.cell_hovered.connect(self.timeline.show_cell)
        self.labs.changed.connect(self._reveal_lab)

    def place_bar(self, bar: QWidget, presenting: bool) -> None:
        """At the top or, when `presenting`, under the board in place of all that can be spared."""
        (self._controls if presenting else self._column).insertWidget(0, bar)
        self.centre.header.setHidden(presenting)

    def hide_answers(self, hidden: bool) -> None:
        """The plots would give the answers away, so they fold."""
        self.centre.hide_answers(hidden)
        if hidden:
            self.side.show_plots(False)
            self.centre.tools.select("inspect")

    def _lay_out(self) -> None:
        self._controls = row(self.timeline, spacing=10)
        words = column(self.notice, self._controls, spacing=0)
        self._banner.setLayout(row(self.gauge, words, spacing=10, margins=(8, 3, 10, 3)))
        middle = column(self.centre, self._banner, spacing=2, margins=(6, 4, 6, 6))
        middle.setStretch(0, 1)
        body = row(self.tools, middle, self.side, spacing=0)
        body.setStretch(1, 1)
        self._column = column(body, spacing=1)
        self.setLayout(self._column)

    def _reveal_lab(self) -> None:
        if self.labs.lab:
            self.side.reveal(self.labs)
            self.labs.lab.changed.connect(self._reveal_chart)

    def _reveal_chart(self) -> None:
        if self.labs.lab and self.labs.lab.chart:
            self.side.offer_plots()
