"""The dialog that previews a figure or an animation, and saves or copies it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMargins, QRectF, QSignalBlocker, QSizeF, Qt, Signal
from PySide6.QtGui import QGuiApplication, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QDialog, QProgressBar, QSpinBox, QWidget

from gridlab.app.figures.animation import Animation, save_animation
from gridlab.app.figures.choices import (
    ANIMATION_FORMATS,
    CHART_FORMATS,
    FIGURE_FORMATS,
    LEAST_SIDE,
    LONGEST_GIF_SIDE,
    LONGEST_SIDE,
    Size,
    scaled,
)
from gridlab.app.figures.figure import Figure
from gridlab.app.figures.saving import export_theme, figure_image, recorded, save_figure
from gridlab.app.support.jobs import Check, JobQueue
from gridlab.app.theme.colours import Theme
from gridlab.app.widgets.basic import (
    Part,
    Picker,
    button,
    column,
    described,
    label,
    panel,
    row,
    styled,
)
from gridlab.app.widgets.dialogs import ask_to_save
from gridlab.core.series import Chart
from gridlab.core.series.chart_file import Repeatable, save_chart_data
from gridlab.core.support.files import checked_suffix

PREVIEW_SIDE = 1200
_ADVICE = {
    ".png": "For slides and documents.",
    ".svg": "Sharp at any size, and can be edited.",
    ".pdf": "Sharp at any size. Best for LaTeX.",
    ".csv": "A row for each point, to plot for yourself.",
    ".gif": "Plays in a loop, from the beginning to the end.",
}


def export_figure(
    parent: QWidget,
    figure: Figure | Animation,
    chart: Chart | None = None,
    recipe: Repeatable | None = None,
    name: str = "",
) -> "ExportDialog":
    """Open the dialog over `parent`, and return at once. With `chart`, CSV is offered too."""
    dialog = ExportDialog(parent, figure, chart, recipe, name)
    dialog.open()
    return dialog


class ExportDialog(QDialog):
    exported = Signal(str)
    """A sentence for the status bar."""

    def __init__(
        self,
        parent: QWidget,
        subject: Figure | Animation,
        chart: Chart | None,
        recipe: Repeatable | None,
        name: str,
    ) -> None:
        super().__init__(parent)
        self._subject, self._chart, self._recipe = subject, chart, recipe
        moving = isinstance(subject, Animation)
        self._still = subject.preview if isinstance(subject, Animation) else subject
        self._name = name or self._still.title
        self._formats = ANIMATION_FORMATS if moving else CHART_FORMATS if chart else FIGURE_FORMATS
        self._shape = subject.size
        self._current = True
        """Whether the subject is what the options ask for."""
        self._queues = [JobQueue(self) for _ in range(3)]
        self._making, self._previewing, self._exporting = self._queues
        self._exporting.busy_changed.connect(self._refresh)

        self.preview = ImageView("Preview", "inset", 14)
        self.preview.setMinimumSize(320, 240)
        self.format = Picker("Format", self._formats)
        self.format.currentIndexChanged.connect(self._refresh)
        self.advice = label(role="muted", wrap=True)
        longest = LONGEST_GIF_SIDE if moving else LONGEST_SIDE
        self.sides = [QSpinBox(minimum=LEAST_SIDE, maximum=longest, singleStep=100) for _ in "xy"]
        for n, side in enumerate(self.sides):
            side.setAccessibleName(("Width", "Height")[n])
            side.setValue(self._shape[n])
            side.setKeyboardTracking(False)
            side.valueChanged.connect(partial(self._resized, n))
        self.keep_shape = QCheckBox("Keep the shape")
        self.keep_shape.setChecked(True)
        self.dark = QCheckBox("Dark background")
        self.dark.toggled.connect(self._draw)
        self.problem = label(role="danger", wrap=True)
        for queue in self._queues:
            queue.failed.connect(self.problem.setText)
        self.progress = QProgressBar(maximum=0)
        self.copy = button("Copy", self._copy, tip="Put the picture on the clipboard")
        self.save = button("Save…", self._save, "primary")
        self.save.setDefault(True)
        self._more = column(spacing=8)
        sides = row(self.sides[0], label("×", "muted"), self.sides[1], None)
        look = label("SIZE IN PIXELS", "heading"), sides, self.keep_shape, self.dark
        self._options = panel(column(self._more, *look, spacing=8))
        buttons = row(button("Cancel", self.reject), self.copy, self.save)
        top = label("FORMAT", "heading"), self.format, self.advice, 10, self._options
        side_panel = panel(column(*top, None, self.problem, self.progress, buttons, spacing=8))
        side_panel.setFixedWidth(19 * self.fontMetrics().height())
        self.setLayout(row(self.preview, side_panel, spacing=16, margins=(16, 16, 16, 16)))
        self.copy.setVisible(not moving)
        self.setWindowTitle(f"Export {self._still.title}")
        self.finished.connect(self.deleteLater)
        self.resize(900, 440)
        self._refresh()
        self._draw()

    def add_options(self, *parts: Part) -> None:
        self._more.addLayout(column(*parts, 10, spacing=8))

    def change_figure(self, make: Callable[[Check], Figure]) -> None:
        """`make` runs in the background. Until it succeeds, nothing can be saved."""

        def show(figure: Figure) -> None:
            self._subject = self._still = figure
            self._current = True
            self.problem.clear()
            if self.keep_shape.isChecked():
                chosen = self.sides[0].value(), self.sides[1].value()
                longest = max(figure.size if chosen == self._shape else chosen)
                self._shape = figure.size
                for side, value in zip(self.sides, scaled(*figure.size, longest), strict=True):
                    with QSignalBlocker(side):
                        side.setValue(value)
            self._refresh()
            self._draw()

        self._current = False
        self._refresh()
        self._making.start(make, show)

    def done(self, result: int) -> None:
        for queue in self._queues:
            queue.close()
        super().done(result)

    def _look(self) -> tuple[Size, Theme]:
        for side in self.sides:
            side.interpretText()
        width, height = (side.value() for side in self.sides)
        return (width, height), export_theme(self.dark.isChecked())

    def _resized(self, changed: int, value: int) -> None:
        other = self.sides[1 - changed]
        if self.keep_shape.isChecked():
            with QSignalBlocker(other):
                other.setValue(round(value * self._shape[1 - changed] / self._shape[changed]))
        else:
            self._shape = self.sides[0].value(), self.sides[1].value()
        self._draw()

    def _draw(self) -> None:
        size, theme = self._look()
        size = scaled(*size, min(max(size), PREVIEW_SIDE))
        still = recorded(self._still, size, theme)
        self._previewing.start(lambda _: figure_image(still, size, theme), self.preview.show_image)

    def _refresh(self) -> None:
        suffix, idle = self.format.currentData(), not self._exporting.busy
        self.advice.setText(_ADVICE[suffix])
        self._options.setEnabled(idle and suffix != ".csv")
        self.format.setEnabled(idle)
        for widget in (self.copy, self.save):
            widget.setEnabled(idle and self._current)
        self.progress.setVisible(not idle)
        if not idle:
            self.problem.clear()

    def _copy(self) -> None:
        def copied(image: QImage) -> None:
            QGuiApplication.clipboard().setImage(image)
            self._succeed("Copied the picture.")

        look = self._look()
        still = recorded(self._still, *look)
        self._exporting.start(lambda _: figure_image(still, *look), copied)

    def _save(self) -> None:
        suffix = self.format.currentData()
        formats = {suffix: self._formats[suffix], **self._formats}
        if path := ask_to_save(self, self.windowTitle(), self._name, formats):
            self._exporting.start(self._job(path), lambda _: self._succeed(f"Saved {path.name}."))

    def _job(self, path: Path) -> Callable[[Check], None]:
        subject, chart, recipe, formats = self._subject, self._chart, self._recipe, self._formats
        size, theme = self._look()
        if isinstance(subject, Figure):
            subject = recorded(subject, size, theme)

        def write(check: Check) -> None:
            if checked_suffix(path, formats) == ".csv" and chart:
                save_chart_data(chart, path, recipe)
            elif isinstance(subject, Animation):
                save_animation(subject, path, size, recipe, theme, check)
            else:
                save_figure(subject, path, size, recipe, theme, check)

        return write

    def _succeed(self, message: str) -> None:
        self.exported.emit(message)
        self.accept()


class ImageView(QWidget):
    """An image, as large as fits within a margin."""

    def __init__(self, name: str, role: str, margin: int) -> None:
        super().__init__()
        self.image, self._margin = QImage(), margin
        described(styled(self, role), name)

    def show_image(self, image: QImage) -> None:
        self.image = image
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        if self.image.isNull():
            return
        room, ratio = QRectF(self.rect() - QMargins(*[self._margin] * 4)), self.devicePixelRatioF()
        fitted = self.image.scaled(
            (room.size() * ratio).toSize(),
            Qt.AspectRatioMode.KeepAspectRatio,
            Qt.TransformationMode.SmoothTransformation,
        )
        place = QRectF(room.topLeft(), QSizeF(fitted.size()) / ratio)
        place.moveCenter(room.center())
        with QPainter(self) as painter:
            painter.drawImage(place, fitted)
