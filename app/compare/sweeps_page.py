"""A course figure of a planner: its few settings, and its plot or its boards."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFormLayout, QLineEdit, QStackedWidget, QWidget

from gridlab.app.compare.picture import PictureCard
from gridlab.app.figures.sweeps import PlannerFigure, sweeps_figure
from gridlab.app.plots.card import PlotCard
from gridlab.app.support.jobs import Check, JobQueue
from gridlab.app.theme.colours import Theme
from gridlab.app.widgets.basic import described, label
from gridlab.core.experiment.figure_files import CourseFigure
from gridlab.core.formats.exports.recipe import typed
from gridlab.core.registry import PLANNERS
from gridlab.core.series.picks import pick_label

_RULES = {"discount": "Discount γ", "noise": "Noise", "living_reward": "Living reward"}


class SweepsForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._rows = QFormLayout(self)
        self._rows.setContentsMargins(0, 0, 0, 0)
        self.entries: dict[str, QLineEdit] = {}
        self._shown: dict[str, str] = {}

    def show_figure(self, figure: CourseFigure) -> None:
        assert figure.planner
        method, world, layout = PLANNERS[figure.planner], figure.world, figure.world.layout
        while self._rows.rowCount():
            self._rows.removeRow(0)
        self.entries = {}
        self._rows.addRow(label(method.title.upper(), "heading"))
        if figure.strip:
            self._add("strip", "Sweeps to show", ", ".join(map(str, figure.strip)))
        else:
            cells = (pick_label(layout, layout.state(cell)) for cell in figure.cells)
            self._add("cells", "Cells", " ".join(cells))
        for setting in method.settings:
            # An exact evaluation would have no sweeps to show.
            is_folded = setting.advanced or setting.name == "evaluation"
            if setting.name in figure.settings or not is_folded:
                value = figure.settings.get(setting.name, "")
                entry = self._add(setting.name, setting.label, typed(value), setting.help)
                entry.setPlaceholderText(setting.show(setting.default))
        for rule in filter(world.rules.__contains__, _RULES):
            self._add(rule, _RULES[rule], typed(getattr(world, rule)))
        self._shown = {name: entry.text() for name, entry in self.entries.items()}

    def changes(self) -> dict[str, str]:
        return {n: e.text() for n, e in self.entries.items() if e.text() != self._shown[n]}

    def _add(self, name: str, title: str, text: str, tip: str = "") -> QLineEdit:
        entry = self.entries[name] = described(QLineEdit(text, cursorPosition=0), title, tip)
        self._rows.addRow(label(title), entry)
        return entry


class SweepsView(QStackedWidget):
    drawn = Signal()

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.queue = JobQueue(self)
        self.shown: PlannerFigure | None = None
        self._figure: CourseFigure | None = None
        self.card, self.boards = PlotCard(), PictureCard("Sweeps", theme)
        self.card.set_theme(theme)
        self.addWidget(self.card)
        self.addWidget(self.boards)
        self.boards.resized.connect(self._redraw)

    def show_figure(self, figure: CourseFigure) -> None:
        self._figure, self.shown = figure, None
        self.setCurrentWidget(self.boards if figure.strip else self.card)
        self._redraw()

    def _redraw(self) -> None:
        figure, known, render = self._figure, self.shown, self.boards.renderer()
        if figure is None:
            return

        def draw(check: Check) -> tuple[PlannerFigure, QImage]:
            sweeps = known or sweeps_figure(figure, check)
            return sweeps, QImage() if sweeps.chart else render(sweeps.figure)

        self.queue.start(draw, self._show)

    def _show(self, drawn: tuple[PlannerFigure, QImage]) -> None:
        self.shown = drawn[0]
        self.boards.show_image(drawn[1])
        if self.shown.chart:
            self.card.show_chart(self.shown.chart)
        self.drawn.emit()
