"""Choose what to compare, or a figure of the course; watch the runs come in; take them out."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtWidgets import (
    QDialog,
    QPlainTextEdit,
    QProgressBar,
    QScrollArea,
    QStackedWidget,
    QWidget,
)

from gridlab.app.compare.export_menu import ExportMenu, ShownComparison
from gridlab.app.compare.form import ComparisonForm, Entries
from gridlab.app.compare.gallery import FigureGallery
from gridlab.app.compare.job import ComparisonJob
from gridlab.app.compare.results import PlotChoice, Results
from gridlab.app.compare.sweeps_page import SweepsForm, SweepsView
from gridlab.app.compare.world_picker import WorldChoice, WorldPicker
from gridlab.app.support.jobs import JobQueue
from gridlab.app.theme.colours import Theme
from gridlab.app.widgets.basic import button, column, described, label, panel, row
from gridlab.core.experiment.figure_files import CourseFigure, figure_names, load_figure
from gridlab.core.experiment.files import ComparisonRecipe
from gridlab.core.experiment.measures import MEASURES
from gridlab.core.experiment.packing import pack_comparison, unpack_comparison
from gridlab.core.formats.workspaces.parts import Arrays
from gridlab.core.mdp.method import Method
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import PathLike
from gridlab.core.support.kernels import compiling
from gridlab.core.world.world import World

POLL_MS = 100
_IDLE = "Tick some methods and press Run, or choose a figure."


class CompareDialog(QDialog):
    """`source` is the built-in name or the file that `world` came from."""

    def __init__(
        self,
        world: World,
        source: PathLike | None,
        theme: Theme,
        extra_methods: Iterable[Method[Any]] = (),
        parent: QWidget | None = None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Compare")
        self._open = WorldChoice((world,), source)
        self._job, self._running = ComparisonJob(), JobQueue(self)
        self._course: CourseFigure | None = None
        self._timer = QTimer(self, interval=POLL_MS)
        self.world, self.form = WorldPicker("World"), ComparisonForm(extra_methods)
        self.world.choose(self._open)
        self.form.change_to.choose(self._open)
        self.gallery, self.results = FigureGallery(theme), Results(theme)
        self.sweeps_form, self.sweeps = SweepsForm(), SweepsView(theme)
        self.title, self.see = label(role="title", wrap=True), label(wrap=True)
        self.figures = button("Figures of the course", self._show_gallery)
        self.run = button("Run", self._run_or_stop, "primary")
        self.run.setDefault(True)
        self.status = label(role="muted", wrap=True)
        self.progress = QProgressBar()
        self.progress.setFixedWidth(160)
        self.problem = described(QPlainTextEdit(readOnly=True), "What went wrong")
        self.problem.setStyleSheet(f"background: {theme.panel}; border-color: {theme.danger}")
        self.export, self._menu = button("Export ▾", lambda: None), ExportMenu(self)
        self.export.setMenu(self._menu)
        self._lay_out()
        self._connect()
        self._show_page(self.gallery)
        self.run.setFocus()

    def _lay_out(self) -> None:
        world = row(label("WORLD", "heading"), 4, self.world, grow=self.world)
        self._own_form = panel(column(world, self.form))
        scroll = QScrollArea(widgetResizable=True)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll.setWidget(
            panel(column(self._own_form, self.sweeps_form, None, margins=(0, 0, 4, 0)))
        )
        side = panel(column(scroll, self.figures, self.run, spacing=8))
        side.setFixedWidth(18 * self.fontMetrics().height())
        close = button("Close", self.reject)
        footer = row(self.progress, self.status, self.export, close, spacing=8, grow=self.status)
        self._banner = panel(
            column(self.title, self.see, spacing=2, margins=(12, 7, 12, 8)), "card"
        )
        self._pages = pages = QStackedWidget()
        for page in (self.gallery, self.results, self.sweeps):
            pages.addWidget(page)
        main = column(
            self._banner, self.problem, pages, spacing=8, margins=(8, 8, 8, 8), grow=pages
        )
        inset = panel(main, "inset")
        right = column(inset, footer, spacing=8, grow=inset)
        self.setLayout(row(side, right, spacing=12, margins=(14, 12, 12, 12)))
        self.resize(QSize(1320, 780).boundedTo(self.screen().availableSize() - QSize(30, 70)))

    def _connect(self) -> None:
        for changed in (self._running.busy_changed, self._timer.timeout, self.sweeps.drawn):
            changed.connect(self._poll)
        pickers = self.world.failed, self.form.change_to.failed
        for failed in (*pickers, *(queue.failed for queue in self._queues)):
            failed.connect(self._fail)
        self.results.table.error_chosen.connect(self._fail)
        self.gallery.chosen.connect(self.open_figure)
        self._menu.aboutToShow.connect(self._offer_exports)
        self._menu.told.connect(self.status.setText)

    @property
    def _queues(self) -> tuple[JobQueue, ...]:
        return self._running, self.results.queue, self.sweeps.queue, self._menu.queue

    def done(self, result: int) -> None:
        """Stop any runs. The results stay, for when the dialog is opened again."""
        for queue in self._queues:
            while queue.busy and queue in (self.results.queue, self._menu.queue):
                queue.finish()
            queue.close()
        super().done(result)

    def reject(self) -> None:
        for child in self.findChildren(QDialog):
            child.reject()
        super().reject()

    # Figures.

    def _show_page(self, page: QWidget) -> None:
        self._pages.setCurrentWidget(page)
        self._own_form.setHidden(page is self.sweeps)
        self.sweeps_form.setHidden(page is not self.sweeps)
        self._banner.setHidden(page is self.gallery or self._course is None)
        if self._course:
            self.title.setText(self._course.heading)
            self.see.setText(self._course.see)
        self.figures.setEnabled(page is not self.gallery or bool(self._job.comparison))
        self.figures.setText("Back to the results" if self._returns else "Figures of the course")
        self._fail("")
        self._poll()

    @property
    def _returns(self) -> bool:
        return self._pages.currentWidget() is self.gallery and bool(self._job.comparison)

    def _show_gallery(self) -> None:
        self._show_page(self.results if self._returns else self.gallery)

    def open_figure(self, source: PathLike) -> None:
        try:
            course = load_figure(source)
        except GridlabError as error:
            self._fail(str(error))
            return
        self._running.cancel()
        self._course, self._job = course, ComparisonJob()
        if course.planner:
            self.sweeps_form.show_figure(course)
            self._show_page(self.sweeps)
        else:
            self.world.choose(
                WorldChoice(course.variations or (course.world,), course.world_source)
            )
            if course.change:
                self.form.change_to.choose(WorldChoice((course.change[1],)))
            self.form.show_entries(Entries.of(course))
            view = course.against or "", course.early, course.y_range
            self.results.plot(PlotChoice(course.measure, "score", *view))
            self._show_page(self.results)
        self._start()
        self._job.as_filed = True

    # Running.

    def _run_or_stop(self) -> None:
        if self._running.busy:
            self._running.cancel()
        else:
            self._start()

    def _start(self) -> None:
        try:
            if self._course and self._pages.currentWidget() is self.sweeps:
                self._fail("")
                self._job.as_filed = not self.sweeps_form.changes()
                self.sweeps.show_figure(self._course.edited(self.sweeps_form.changes()))
            else:
                self._compare()
        except GridlabError as error:
            self._fail(str(error))

    def _compare(self) -> None:
        job, first = ComparisonJob(), self.world.chosen or self._open
        work = job.prepare(self.form, first)  # first, since a slip should leave the results up
        course = self._course
        if course and (course.planner or first.worlds != (course.variations or (course.world,))):
            self._course = None  # its sentence is about another world
            self.results.plot(self.results.plotted._replace(early=None, y_range=None))
        self.results.show_comparison(None)
        self._job = job
        self._running.start(work, None if self.form.marked_folder else self._explain_failure)
        self._show_page(self.results)

    def _explain_failure(self, _: object) -> None:
        if (comparison := self._job.comparison) and comparison.failures:
            self._fail(comparison.first_failure)

    def _poll(self) -> None:
        busy, comparison = self._running.busy, self._job.comparison
        if not busy:
            self._timer.stop()
        elif not self._timer.isActive():
            self._timer.start()
        self.run.setText("Stop" if busy else "Run")
        self.progress.setVisible(busy)
        runs, page = comparison.finished if comparison else 0, self._pages.currentWidget()
        self.export.setEnabled(bool(self.sweeps.shown) if page is self.sweeps else runs > 0)
        self.progress.setMaximum(comparison.design.runs if comparison and runs else 0)
        self.progress.setValue(runs)
        if comparison is None:
            idle = "Change a setting, and press Run." if page is self.sweeps else _IDLE
            self.status.setText(self._job.activity if busy else idle)
            return
        self.results.show_comparison(comparison)
        ending = "" if busy or comparison.complete else " Stopped."
        if busy and compiling():
            ending = " Compiling a method for its first use…"
        self.status.setText(f"{comparison.heading}.{ending} {comparison.notice}".rstrip())

    def _fail(self, message: str) -> None:
        self.problem.setPlainText(message)
        lines = min(message.count("\n") + 1 + len(message) // 150, 9)
        self.problem.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 24)
        self.problem.setVisible(bool(message))

    # Taking results out, and keeping them.

    def _offer_exports(self) -> None:
        comparison, plotted = self.results.shown or self._job.comparison, self.results.plotted
        if self._pages.currentWidget() is self.sweeps and self.sweeps.shown:
            self._menu.offer(self.sweeps.shown, self._course, self._job.as_filed)
        elif comparison:
            view = {"measure": plotted.left, "against": plotted.against or None}
            recipe = replace(self._job.recipe(comparison, **view), early=plotted.early)
            charts = [card.chart for card in self.results.cards]
            self._menu.offer(ShownComparison(recipe, charts), self._course, self._job.as_filed)

    def saved(self) -> tuple[dict[str, Any], Arrays] | None:
        """The comparison in hand, as plain data and arrays."""
        comparison, course = self._job.comparison, self._course
        if not (comparison and comparison.finished):
            return None
        if not self._job.packed or self._job.packed[0] is not comparison:
            self._job.packed = comparison, *pack_comparison(comparison)
        _, document, arrays = self._job.packed
        view = {"entries": self.form.entered(), "plotted": self.results.plotted}
        figure = course.source if course and course.source in figure_names() else None
        return {"comparison": document, "figure": figure, **view}, arrays

    def restore(self, document: Mapping[str, Any], arrays: Arrays) -> None:
        """Show what `saved` gave. No agent is run. Raises `GridlabError` if it is damaged."""
        comparison = unpack_comparison(document.get("comparison", {}), arrays)
        plan, self._job = comparison.design, ComparisonJob()
        self.world.choose(WorldChoice(plan.worlds[:1] if plan.change_at else plan.worlds))
        self.form.change_to.choose(WorldChoice(plan.worlds[-1:]))
        # The results matter, and how the dialog stood does not.
        with suppress(LookupError, TypeError, ValueError, AttributeError, OverflowError):
            left, right, against, early, y_range = document["plotted"]
            if {left, right} <= MEASURES.keys():
                ends = y_range and (float(y_range[0]), float(y_range[1]))
                self.results.plot(PlotChoice(left, right, str(against), early and int(early), ends))
            self.form.show_entries(Entries(*document["entries"]))
            if document["figure"] in figure_names():
                self._course = load_figure(document["figure"])
        self._job.comparison, (_, source) = comparison, self.world.chosen or self._open
        self._job.recipe = partial(ComparisonRecipe, source=source)
        self._show_page(self.results)
