"""Choose what to compare, watch the runs come in, and take the results out."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QMenu, QPlainTextEdit, QProgressBar, QScrollArea, QWidget

from gridlab.app.compare.results import Results
from gridlab.app.compare.setup import Setup
from gridlab.app.figures.dialog import export_figure
from gridlab.app.figures.figure import Figure, chart_figure
from gridlab.app.figures.policies import policies_figure
from gridlab.app.support.jobs import Check, JobQueue
from gridlab.app.theme.colours import Theme
from gridlab.app.widgets.basic import Picker, button, column, label, row, styled
from gridlab.app.widgets.dialogs import ask_to_save
from gridlab.core.experiment.compare import carry_out
from gridlab.core.experiment.comparison import Comparison
from gridlab.core.experiment.files import COMPARISON_FORMATS, ComparisonRecipe, export_comparison
from gridlab.core.formats.notation import one_line
from gridlab.core.formats.worlds.builtin import builtin_world
from gridlab.core.mdp.method import Method
from gridlab.core.series import Chart
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import PathLike
from gridlab.core.support.kernels import compiling
from gridlab.core.world.world import World

T = TypeVar("T")

POLL_MS = 100
CLIFF = "cliff"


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
        self._worlds = {"open": (world, source), CLIFF: (builtin_world(CLIFF), CLIFF)}
        self._source = source
        self._latest: list[Comparison] = []
        """Holds the newest state of the comparison. Each job writes to a list of its own."""
        self._running, self._writing = JobQueue(self), JobQueue(self)
        self._running.busy_changed.connect(self._poll)
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self._poll)
        self.setup, self.results = Setup(extra_methods), Results(theme)
        for queue in (self._running, self._writing, self.results.queue):
            queue.failed.connect(self._fail)
        self.world = Picker("World", {"open": one_line(world.name)})
        self.example = button(
            "Try Sutton and Barto's cliff",
            self._try_cliff,
            tip="Q-learning against SARSA on the cliff, at α = 0.5 and ε = 0.1, with 100 seeds",
        )
        self.run = button("Run", self._run_or_stop, "primary")
        self.run.setDefault(True)
        self.status = label(role="muted", wrap=True)
        self.progress = QProgressBar()
        self.progress.setFixedWidth(160)
        self.problem = QPlainTextEdit(readOnly=True)
        self.problem.setAccessibleName("What went wrong")
        self.problem.setStyleSheet(f"background: {theme.panel}; border-color: {theme.danger}")
        self.problem.hide()
        self.export = button("Export ▾", lambda: None)
        self.export.setMenu(self._export_menu())
        self._lay_out()
        self.run.setFocus()
        self._poll()

    def _lay_out(self) -> None:
        scroll = QScrollArea(widgetResizable=True)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll.setWidget(self.setup)
        self.setup.setContentsMargins(0, 0, 4, 0)
        side = QWidget()
        side.setFixedWidth(18 * self.fontMetrics().height())
        world = row(label("WORLD", "heading"), 4, self.world)
        world.setStretch(2, 1)
        side.setLayout(column(world, scroll, self.example, self.run, spacing=8))
        footer = row(self.progress, self.status, self.export, button("Close", self.reject))
        footer.setSpacing(8)
        footer.setStretch(1, 1)
        main = styled(QWidget(), "inset")
        main.setLayout(column(self.problem, self.results, spacing=8, margins=(8, 8, 8, 8)))
        right = column(main, footer, spacing=8)
        right.setStretch(0, 1)
        self.setLayout(row(side, right, spacing=12, margins=(14, 12, 12, 12)))
        self.resize(QSize(1320, 780).boundedTo(self.screen().availableSize() - QSize(30, 70)))

    def _export_menu(self) -> QMenu:
        menu = QMenu(self)
        menu.addAction("Left plot…", partial(self._export_plot, 0))
        menu.addAction("Right plot…", partial(self._export_plot, 1))
        menu.addAction("Final policies…", self._export_policies)
        menu.addAction("Table, or every run…", self._export_numbers)
        menu.addSeparator()
        menu.addAction("Copy the table", self._copy_table)
        menu.addAction("Copy as command", self._copy_command)
        return menu

    def done(self, result: int) -> None:
        """Stop any runs. The results stay, for when the dialog is opened again."""
        self._running.close()
        while self.results.queue.busy:
            self.results.queue.finish()
        self.results.queue.close()
        self._writing.finish()
        self._writing.close()
        super().done(result)

    def reject(self) -> None:
        for child in self.findChildren(QDialog):
            child.reject()
        super().reject()

    # Running.

    def _try_cliff(self) -> None:
        if self.world.findData(CLIFF) < 0 and self._worlds["open"][0] != self._worlds[CLIFF][0]:
            self.world.addItem("Sutton and Barto's cliff", CLIFF)
        self.world.setCurrentIndex(self.world.count() - 1)
        self.setup.choose(("q-learning", "sarsa"), {"alpha": 0.5, "epsilon": 0.1}, 100, 500)
        self.results.pickers[0].show_value("undiscounted")
        self._start()

    def _run_or_stop(self) -> None:
        if self._running.busy:
            self._running.cancel()
        else:
            self._start()

    def _start(self) -> None:
        world, source = self._worlds[self.world.currentData()]
        try:
            plan = self.setup.design(world)
        except GridlabError as error:
            self._fail(str(error))
            return
        self.problem.hide()
        self.results.show_comparison(None)
        self._source, self._latest = source, []
        latest = self._latest

        def work(check: Check) -> None:
            def report(comparison: Comparison) -> None:
                check()
                if not latest or len(comparison.trials) > len(latest[0].trials):
                    latest[:] = [comparison]

            carry_out(plan, on_progress=report, on_slice=check)

        self._running.start(work)

    def _poll(self) -> None:
        busy, comparison = self._running.busy, next(iter(self._latest), None)
        if not busy:
            self._timer.stop()
        elif not self._timer.isActive():
            self._timer.start()
        self.run.setText("Stop" if busy else "Run")
        self.progress.setVisible(busy)
        runs = len(comparison.trials) if comparison else 0
        self.export.setEnabled(runs > 0)
        self.progress.setMaximum(comparison.design.runs if comparison and runs else 0)
        self.progress.setValue(runs)
        if comparison is None:
            idle = "Choose methods, or several values of a setting, and press Run."
            self.status.setText("Solving the world exactly…" if busy else idle)
            return
        self.results.show_comparison(comparison)
        ending = "" if busy or comparison.complete else " Stopped."
        if busy and compiling():
            ending = " Compiling a method for its first use…"
        self.status.setText(f"{comparison.heading}.{ending} {comparison.notice}".rstrip())

    def _fail(self, message: str) -> None:
        self.problem.setPlainText(message)
        lines = min(message.count("\n") + 1 + len(message) // 300, 9)
        self.problem.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 24)
        self.problem.show()

    # Taking results out.

    @property
    def _recipe(self) -> ComparisonRecipe:
        return ComparisonRecipe(
            self.results.shown or self._latest[0], self._source, self.results.measures[0]
        )

    def _name(self, what: str) -> str:
        return f"{self._recipe.comparison.design.world.name} {what}"

    def _export_plot(self, which: int) -> None:
        measure = self.results.measures[which]
        chart = self._recipe.comparison.chart(measure)
        self._export_figure(chart_figure(chart), chart, measure)

    def _export_policies(self) -> None:
        self._export_figure(policies_figure(self._recipe.comparison), None, "policies")

    def _export_figure(self, figure: Figure, chart: Chart | None, what: str) -> None:
        dialog = export_figure(self, figure, chart, self._recipe, self._name(what))
        dialog.exported.connect(self.status.setText)

    def _export_numbers(self) -> None:
        recipe, name = self._recipe, self._name("comparison")
        if path := ask_to_save(self, "Export the comparison", name, COMPARISON_FORMATS):
            self._write(
                lambda: export_comparison(recipe.comparison, path, recipe.source),
                lambda _: self.status.setText(f"Saved {path.name}."),
            )

    def _copy_table(self) -> None:
        self._copy("table", self._recipe.comparison.text(self.results.measures[0]))

    def _copy_command(self) -> None:
        self._write(self._recipe.command, partial(self._copy, "command"))

    def _copy(self, what: str, text: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self.status.setText(f"Copied the {what}.")

    def _write(self, work: Callable[[], T], then: Callable[[T], object]) -> None:
        self._writing.finish()
        self._writing.start(lambda _: work(), then)
