"""A comparison's plots, policies and table, made ready off the window's thread."""

from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from gridlab.app.figures.figure import TYPE_PIXELS
from gridlab.app.figures.policies import policies_figure
from gridlab.app.figures.saving import figure_image
from gridlab.app.figures.sizes import LEAST_SIDE, LONGEST_SIDE
from gridlab.app.plots.card import PlotCard
from gridlab.app.plots.style import series_colour
from gridlab.app.support.jobs import JobQueue
from gridlab.app.theme.colours import Theme
from gridlab.app.widgets.basic import Picker, column, row, styled, tooltip
from gridlab.core.experiment.comparison import Comparison
from gridlab.core.experiment.measures import MEASURES
from gridlab.core.series import Chart

MOST_ROWS = 6
_PICKS = (
    {"return": "Return", "undiscounted": "Undiscounted", "length": "Steps"},
    {"loss": "Loss", "error": "Error"},
)
_HINTS = (
    "What each method earns as it learns, exploring included.",
    "How much less than the best policy each method's greedy policy would earn.",
)
_COLUMN_TIPS = (
    "",
    "How many seeds have finished.",
    "Over the last tenth of the episodes: the mean of the runs, and its 95% confidence interval.",
    "How much less than the best policy the final greedy one earns from the start, exactly. "
    "It is ∞ if the policy loses for ever.",
    f"When the median run's loss fell to {0.02:.0%} of the best start utility, and stayed there.",
    "Processor time spent learning.",
)
_POLICIES_TIP = (
    "Each method is shown by its run of median loss. "
    "Where no move can slip, the route from the start is outlined."
)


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
        self._theme, self._stale = theme, False
        self.queue = JobQueue(self)
        self.cards = [PlotCard(), PlotCard()]
        self.pickers = [Picker("What to plot", picks) for picks in _PICKS]
        for card, picker in zip(self.cards, self.pickers, strict=True):
            picker.currentIndexChanged.connect(self._redraw)
            card.add_corner_widget(styled(picker, "flat"))
            card.set_theme(theme)
        self.policies = styled(_Picture(theme), "card")
        self.policies.resized.connect(self._redraw)
        self.table = QTableWidget(0, len(_COLUMN_TIPS))
        self.table.setAccessibleName("Results")
        self.table.setStyleSheet("QHeaderView::section { padding-left: 2px; }")
        self.table.setShowGrid(False)
        self.table.setWordWrap(False)
        self.table.setTabKeyNavigation(False)
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(round(1.6 * self.fontMetrics().height()))
        header = self.table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self._table_card = styled(QWidget(), "card")
        self._table_card.setLayout(column(self.table, margins=(8, 4, 8, 6)))
        layout = column(row(*self.cards, spacing=8), self.policies, self._table_card, spacing=8)
        layout.setStretch(0, 4)
        layout.setStretch(1, 3)
        self.setLayout(layout)
        self.show_comparison(None)

    @property
    def measures(self) -> list[str]:
        return [picker.currentData() for picker in self.pickers]

    def show_comparison(self, comparison: Comparison | None) -> None:
        if comparison is None:
            self.queue.cancel()
            self.shown = None
            self.policies.show_image(QImage())
            self._table_card.hide()
        elif comparison is self._wanted:
            return
        self._wanted = comparison
        self._redraw()

    def _redraw(self) -> None:
        comparison, measures, theme = self._wanted, self.measures, self._theme
        if comparison is None:
            for card, measure in zip(self.cards, measures, strict=True):
                card.show_chart(
                    Chart(MEASURES[measure].title, hint=_HINTS[MEASURES[measure].kind == "now"])
                )
            return
        # Starting afresh at every change would never show anything while runs pour in.
        self._stale = self.queue.busy
        if self._stale:
            return
        room, ratio = self.policies.room(), self.devicePixelRatioF()
        width, height = (min(max(round(n * ratio), LEAST_SIDE), LONGEST_SIDE) for n in room)
        unit = ratio * self.fontInfo().pixelSize() / TYPE_PIXELS

        def draw(_: object) -> _Drawn:
            figure = replace(policies_figure(comparison), page=(width / unit, height / unit))
            image = figure_image(figure, (width, height), theme)
            image.setDevicePixelRatio(ratio)
            charts = [comparison.chart(measure) for measure in measures]
            return _Drawn(comparison, charts, comparison.table(measures[0]), image)

        self.queue.start(draw, self._show)

    def _show(self, drawn: _Drawn) -> None:
        self.shown = drawn.comparison
        for card, chart in zip(self.cards, drawn.charts, strict=True):
            card.show_chart(chart)
        self.policies.show_image(drawn.policies)
        self._fill_table(drawn.table[0], drawn.table[1:])
        if self._stale:
            self._redraw()

    def _fill_table(self, header: list[str], rows: list[list[str]]) -> None:
        table = self.table
        table.setRowCount(len(rows))
        for n, (text, tip) in enumerate(zip(header, _COLUMN_TIPS, strict=False)):
            table.setHorizontalHeaderItem(n, item := QTableWidgetItem(text))
            item.setToolTip(tip and tooltip(tip))
        for r, cells in enumerate(rows):
            swatch = QPixmap(10, 10)
            swatch.fill(series_colour(self._theme, r))
            table.setItem(r, 0, QTableWidgetItem(QIcon(swatch), cells[0]))
            for n, text in enumerate(cells[1:], 1):
                table.setItem(r, n, QTableWidgetItem(text))
        height = table.rowHeight(0) * min(len(rows), MOST_ROWS + 0.5)
        table.setFixedHeight(table.horizontalHeader().sizeHint().height() + round(height))
        self._table_card.show()
        table.resizeColumnsToContents()
        spare = max(0, self.width() - 30 - table.horizontalHeader().length()) // len(header)
        for n in range(len(header)):
            table.setColumnWidth(n, table.columnWidth(n) + spare)


class _Picture(QWidget):
    resized = Signal()
    MARGIN = 5

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._image, self._theme = QImage(), theme
        self.setAccessibleName("Final policies")
        self.setToolTip(tooltip(_POLICIES_TIP))
        self.setMinimumHeight(LEAST_SIDE + 2 * self.MARGIN)

    def room(self) -> tuple[int, int]:
        return self.width() - 2 * self.MARGIN, self.height() - 2 * self.MARGIN

    def show_image(self, image: QImage) -> None:
        self._image = image
        self.update()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self.resized.emit()

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self._image.isNull():
                painter.setPen(QColor(self._theme.muted))
                text = "The final policies appear here, beside the exact one."
                painter.drawText(QRectF(self.rect()), Qt.AlignmentFlag.AlignCenter, text)
            painter.drawImage(QPointF(self.MARGIN, self.MARGIN), self._image)
