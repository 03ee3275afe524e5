"""A comparison's plots, policies and table, made ready off the window's thread."""

from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from gridlab.app.compare.picture import PictureCard
from gridlab.app.compare.table import ResultsTable
from gridlab.app.figures.policies import policies_figure
from gridlab.app.plots.card import PlotCard
from gridlab.app.support.jobs import JobQueue
from gridlab.app.theme.colours import Theme
from gridlab.app.widgets.basic import Picker, column, panel, row, styled, tooltip
from gridlab.core.experiment.charts import framed, swept_settings
from gridlab.core.experiment.comparison import Comparison
from gridlab.core.experiment.design import Design
from gridlab.core.experiment.measures import MEASURES
from gridlab.core.experiment.variants import symbol
from gridlab.core.series import Chart
from gridlab.core.world.world import World

_MOST_BOARDS = 7
"""With more variants, the room is better spent on the table."""
_PICKS = {name: name.capitalize() for name in MEASURES} | {"length": "Steps", "rms": "RMS error"}


class PlotChoice(NamedTuple):
    """What the plots show. The last two are a figure's, and hold for its own plot alone."""

    left: str = "return"
    right: str = "score"
    against: str = ""
    early: int | None = None
    y_range: tuple[float, float] | None = None

    def charts(self, comparison: Comparison) -> list[Chart]:
        left = comparison.chart(self.left, self.against, self.early)
        return [framed(left, self.y_range), comparison.chart(self.right, self.against)]


class _Drawn(NamedTuple):
    comparison: Comparison
    charts: list[Chart]
    table: list[list[str]]
    policies: QImage


class Results(QWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.shown: Comparison | None = None
        self._wanted: Comparison | None = None
        self._asked, self._stale = PlotChoice(), False
        self.queue = JobQueue(self)
        self.cards = [PlotCard(), PlotCard()]
        self.pickers = [Picker("What to plot", _PICKS) for _ in self.cards]
        self.against = Picker("What to plot against", {})
        corners = zip((*self.cards, self.cards[0]), (*self.pickers, self.against), strict=True)
        for card, picker in corners:
            picker.currentIndexChanged.connect(self._redraw)
            card.add_corner_widget(styled(picker, "flat"))
            card.set_theme(theme)
        self.policies = PictureCard("Final policies", theme)
        self.policies.setToolTip(tooltip("Each method is shown by its run of median score."))
        self.policies.resized.connect(self._redraw)
        self.table = ResultsTable(theme)
        self._table_card = panel(column(self.table, margins=(8, 4, 8, 6)), "card")
        self._plots = row(*self.cards, spacing=8)
        self._rows = column(self._plots, self.policies, self._table_card, spacing=8)
        self.setLayout(self._rows)
        self.plot(PlotChoice())

    @property
    def plotted(self) -> PlotChoice:
        left, right, against = (p.currentData() or "" for p in (*self.pickers, self.against))
        as_asked = (left, against) == (self._asked.left, self._asked.against)
        return self._asked._replace(right=right) if as_asked else PlotChoice(left, right, against)

    def plot(self, plotted: PlotChoice) -> None:
        """For the next comparison."""
        self.show_comparison(None)
        self._asked = plotted
        self.against.clear()
        for picker, measure in zip(self.pickers, plotted, strict=False):
            picker.show_value(str(measure))

    def show_comparison(self, comparison: Comparison | None) -> None:
        if comparison is None:
            self.queue.cancel()
            self.shown = None
            self.policies.show_image(QImage())
            self._table_card.hide()
        elif comparison is self._wanted:
            return
        elif self._wanted is None or comparison.design is not self._wanted.design:
            self._wanted = None
            self._arrange(comparison.design)
        self._wanted = comparison
        self._redraw()

    def _arrange(self, design: Design) -> None:
        against = self.against.currentData() if self.against.count() else self._asked.against
        with QSignalBlocker(self.against):
            self.against.clear()
        self.against.addItem(f"by {design.unit}", "")
        for name, setting in swept_settings(design).items():
            self.against.addItem(f"by {symbol(setting)}", name)
        self.against.setCurrentIndex(max(self.against.findData(against), 0))
        self.against.setVisible(self.against.count() > 1)
        active = any(variant.method.kind != "passive" for variant in design.variants)
        few = len(design.variants) <= _MOST_BOARDS
        boards = active and few and all(isinstance(world, World) for world in design.worlds)
        self.policies.setVisible(boards)
        marking = not few and any(variant.file for variant in design.variants)
        self.table.fills = marking  # a class's curves would be a tangle
        self.cards[0].setHidden(marking)
        self.cards[1].setHidden(marking or not active)  # a given policy has no score to plot
        for n, stretch in enumerate((5 * (not marking), 3 * boards, marking)):
            self._rows.setStretch(n, stretch)
        self._plots.setStretch(0, 3)
        self._plots.setStretch(1, 2)

    def _redraw(self) -> None:
        comparison, plotted = self._wanted, self.plotted
        if comparison is None:
            for card, measure in zip(self.cards, (plotted.left, plotted.right), strict=True):
                card.show_chart(Chart(MEASURES[measure].title))
            return
        # Starting afresh at every change would never show anything while runs pour in.
        self._stale = self.queue.busy
        if self._stale:
            return
        render = None if self.policies.isHidden() else self.policies.renderer()

        def draw(_: object) -> _Drawn:
            image = render(policies_figure(comparison)) if render else QImage()
            table = comparison.table(plotted.left)
            return _Drawn(comparison, plotted.charts(comparison), table, image)

        self.queue.start(draw, self._show)

    def _show(self, drawn: _Drawn) -> None:
        self.shown = drawn.comparison
        for card, chart in zip(self.cards, drawn.charts, strict=True):
            card.show_chart(chart)
        self.policies.show_image(drawn.policies)
        self._table_card.show()
        errors = [s.failure.message if s.failure else "" for s in drawn.comparison.summaries]
        self.table.show_rows(drawn.table, errors, coloured=not self.plotted.against)
        if self._stale:
            self._redraw()
