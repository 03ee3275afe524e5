"""Taking a comparison or a figure out of the dialog."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from gridlab.app.figures.dialog import export_figure
from gridlab.app.figures.figure import Figure, chart_figure, with_caption
from gridlab.app.figures.policies import policies_figure
from gridlab.app.figures.sweeps import PlannerFigure
from gridlab.app.support.jobs import JobQueue
from gridlab.app.widgets.dialogs import ask_to_save
from gridlab.core.experiment.figure_files import CourseFigure, figure_names
from gridlab.core.experiment.files import COMPARISON_FORMATS, ComparisonRecipe, save_numbers
from gridlab.core.formats.exports.recipe import file_word
from gridlab.core.series import Chart
from gridlab.core.series.chart_file import Repeatable
from gridlab.core.support.files import write_text
from gridlab.core.support.shell import runnable_command
from gridlab.core.world.world import World

T = TypeVar("T")


class ShownComparison(NamedTuple):
    recipe: ComparisonRecipe
    charts: list[Chart]


class ExportMenu(QMenu):
    told = Signal(str)
    """A sentence on what has been done."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._dialog = parent
        self.queue = JobQueue(self)

    def offer(
        self, shown: ShownComparison | PlannerFigure, course: CourseFigure | None, as_filed: bool
    ) -> None:
        """`as_filed`: whether what is shown is `course` with nothing changed."""
        self.clear()
        caption, recipe = course.caption if course else "", shown.recipe
        if isinstance(shown, PlannerFigure):
            picture = partial(with_caption, shown.figure, caption)
            self._add_picture("Figure…", picture, shown.chart, recipe, shown.figure.title)
        else:
            self._offer_comparison(shown, caption)
        if course:
            copy = course.title, {".toml": "Figure"}, partial(write_text, text=course.text)
            self.addAction("The figure's file, to edit…", partial(self._save, *copy))
        self.addSeparator()
        if isinstance(shown, ShownComparison):
            table = partial(shown.recipe.comparison.text, shown.recipe.measure)
            self.addAction("Copy the table", partial(self._copy, "table", table))
        command = recipe.command
        if course and as_filed:
            source = course.source if course.source in figure_names() else file_word(course.source)
            words = ["gridlab", "figure", str(source), "--output", "figure.png"]
            command = partial(runnable_command, words)
        self.addAction("Copy as command", partial(self._copy, "command", command))

    def _offer_comparison(self, shown: ShownComparison, caption: str) -> None:
        (recipe, (left, right)), comparison = shown, shown.recipe.comparison
        name = comparison.design.world.name
        for text, chart, words in (("Left plot…", left, caption), ("Right plot…", right, "")):
            picture = partial(with_caption, chart_figure(chart), words)
            self._add_picture(text, picture, chart, recipe, f"{name} {chart.y_label}")
        if all(isinstance(world, World) for world in comparison.design.worlds):
            picture = partial(policies_figure, comparison)
            self._add_picture("Final policies…", picture, None, recipe, f"{name} policies")
        numbers = f"{name} comparison", COMPARISON_FORMATS, partial(save_numbers, recipe)
        self.addAction("Table, or every run…", partial(self._save, *numbers))

    def _add_picture(
        self, text: str, make: Callable[[], Figure], chart: Chart | None, recipe: Repeatable,
        name: str,
    ) -> None:  # fmt: skip
        def preview(figure: Figure) -> None:
            export_figure(self._dialog, figure, chart, recipe, name).exported.connect(self.told)

        self.addAction(text, lambda: self._work(make, preview))

    def _save(self, name: str, formats: Mapping[str, str], write: Callable[[Path], None]) -> None:
        if path := ask_to_save(self._dialog, "Export", name, formats):
            self._work(partial(write, path), lambda _: self.told.emit(f"Saved {path.name}."))

    def _copy(self, what: str, make: Callable[[], str]) -> None:
        def copy(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            self.told.emit(f"Copied the {what}.")

        self._work(make, copy)

    def _work(self, work: Callable[[], T], then: Callable[[T], object]) -> None:
        self.queue.finish()
        self.queue.start(lambda _: work(), then)
