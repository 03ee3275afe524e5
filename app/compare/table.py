"""A comparison's table: a row for each variant, with its numbers or its error."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPixmap, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from gridlab.app.plots.style import series_colour
from gridlab.app.theme.colours import Theme
from gridlab.app.widgets.basic import tooltip
from gridlab.core.analysis.score import LEARNED

_MOST_ROWS = 4.5
"""Part of a row shows that there are more."""
_ANY_HEIGHT = 1 << 20
_FINAL = (
    "The mean of the runs, and its 95% confidence interval. What episodes earn is taken over the "
    "last tenth of a run, and anything else at its end."
)
_TIPS = {
    "Method": "",
    "Runs": "How many seeds have finished.",
    "Final score": "How well the final policy has learned: 1 for a best policy, and 0 for one that "
    "is no better than wandering.",
    "Near-optimal after": f"When the median run's score reached {LEARNED:g}, and stayed there.",
    "Episodes cut": "Stopped by the step limit before they ended, which biases their returns.",
    "Time a run": "Spent learning, in the median run.",
}


class ResultsTable(QTableWidget):
    error_chosen = Signal(str)

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.fills = False
        """Whether it takes all the room that it is given, rather than that of a few rows."""
        self._theme = theme
        self._errors: list[str] = []
        self._widths: list[int] = []
        self.setAccessibleName("Results")
        self.setStyleSheet("QHeaderView::section { padding-left: 2px; }")
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(round(1.6 * self.fontMetrics().height()))
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.currentCellChanged.connect(self._chosen)

    def show_rows(self, table: list[list[str]], errors: list[str], coloured: bool) -> None:
        """`coloured`: whether each row has a curve of its own."""
        (header, *rows), self._errors = table, errors
        self.clearSpans()
        self.clearContents()
        self.setColumnCount(len(header))
        self.setRowCount(len(rows))
        for n, text in enumerate(header):
            self.setHorizontalHeaderItem(n, item := QTableWidgetItem(text))
            item.setToolTip((tip := _TIPS.get(text, _FINAL)) and tooltip(tip))
        for r, (cells, error) in enumerate(zip(rows, errors, strict=True)):
            items = [QTableWidgetItem(text) for text in cells]
            if coloured:
                swatch = QPixmap(10, 10)
                swatch.fill(series_colour(self._theme, r, 0.0 if error else 1.0))
                items[0].setIcon(QIcon(swatch))
            if error:
                items[1].setForeground(QColor(self._theme.danger))
                items[1].setToolTip("Click for the whole message.")
                self.setSpan(r, 1, 1, len(header) - 1)
            for n, item in enumerate(items):
                self.setItem(r, n, item)
        whole = [r for r in table if len(r) == len(header)]
        advance = self.fontMetrics().horizontalAdvance
        self._widths = [
            max(advance(r[n]) for r in (whole if n else table)) + (20 if n else 40)
            for n in range(len(header))
        ]
        rows_high = self.verticalHeader().defaultSectionSize() * min(len(rows), _MOST_ROWS)
        height = self.horizontalHeader().sizeHint().height() + round(rows_high)
        self.setMinimumHeight(height)
        self.setMaximumHeight(_ANY_HEIGHT if self.fills else height)
        self._share_width()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _share_width(self) -> None:
        spare = self.viewport().width() - sum(self._widths)
        for n, width in enumerate(self._widths):
            self.setColumnWidth(n, width + spare // len(self._widths))

    def _chosen(self, row: int, *_: int) -> None:
        if 0 <= row < len(self._errors):
            self.error_chosen.emit(self._errors[row])
