"""The live plots."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from gridlab.app.play.labs.lab import Lab
from gridlab.app.state.app_state import AppState
from gridlab.app.widgets.basic import Picker, column, styled
from gridlab.core.series import Chart

if TYPE_CHECKING:
    from gridlab.app.plots.card import PlotCard

KINDS = {"return": "Return", "undiscounted": "Undiscounted", "length": "Steps"}
EMPTY = {
    "utility": Chart(
        "Utility of picked cells",
        hint="The utilities of the cells that you inspect appear here, as they are worked out.",
    ),
    "episodes": Chart("Return per episode", hint="Each finished episode adds a dot here."),
    "error": Chart(
        "Distance from exact", hint="How far the estimates are from the exact answer appears here."
    ),
}
"""What each card shows until the run has a chart for it."""
TURN_MS = 17
"""The board and each plot are drawn on different refreshes of the screen, so that none is late."""


class Plots(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state = app_state
        self.lab: Lab | None = None
        self._opened = 0
        about = "What to plot for each episode"
        self.kind = styled(Picker(about, KINDS, about), "flat")
        self.kind.currentIndexChanged.connect(
            lambda: app_state.simulation.look(episode_kind=self.kind.currentData())
        )
        self.cards: dict[str, PlotCard] = {}

    def make_cards(self) -> None:
        """Once the window is on the screen, since pyqtgraph would take a fifth of the launch."""
        from gridlab.app.plots.card import PlotCard

        self.cards = {name: PlotCard() for name in EMPTY}
        self.cards["episodes"].add_corner_widget(self.kind)
        self.setLayout(column(*self.cards.values(), spacing=2))
        self.cards["error"].hide()
        self._app_state.simulation.changed.connect(self.refresh)
        self._app_state.appearance.changed.connect(self._restyle)
        self._restyle()
        self.refresh()

    def show_error(self, shown: bool) -> None:
        self.cards["error"].setVisible(shown)
        self._app_state.simulation.look(error_plot=shown)

    def refresh(self) -> None:
        frame, opened = self._app_state.simulation.frame, self._app_state.document.opened
        charts: dict[str, Chart] = {}
        if frame or opened != self._opened:
            charts = {**EMPTY, **(frame.charts if frame else {})}
        self._opened = opened
        if own := self.lab and self.lab.chart:
            charts["episodes"] = own
        self.kind.setVisible(not own)
        for turn, (name, chart) in enumerate(charts.items(), 1):
            self.cards[name].show_chart(chart, turn * TURN_MS)

    def _restyle(self) -> None:
        for card in self.cards.values():
            card.set_theme(self._app_state.appearance.theme)
