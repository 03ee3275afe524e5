"""The course's figures, each a click away."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QPushButton, QScrollArea, QSizePolicy, QWidget

from gridlab.app.board.thumbnail import Thumbnail
from gridlab.app.theme.colours import Theme
from gridlab.app.widgets.basic import button, column, label, row, styled, tooltip
from gridlab.app.widgets.dialogs import ask_to_open
from gridlab.core.experiment.figure_files import CourseFigure, figure_names, load_figure
from gridlab.core.formats.worlds.files import grid_only

_COLUMNS = 3
_PICTURE = 7.0, 5.2
"""In lines of text."""


class FigureGallery(QScrollArea):
    chosen = Signal(object)
    """A figure's built-in name, or its file."""

    def __init__(self, theme: Theme) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.cards = {name: _FigureCard(load_figure(name), theme) for name in figure_names()}
        grid = QGridLayout()
        grid.setSpacing(8)
        for n, (name, card) in enumerate(self.cards.items()):
            card.clicked.connect(partial(self._choose, name))
            grid.addWidget(card, *divmod(n, _COLUMNS))
            grid.setColumnStretch(n % _COLUMNS, 1)
        own = button("Open a figure file…", self._ask_for_file, "link")
        heading = row(label("FIGURES OF THE COURSE", "heading"), None, own)
        page = styled(QWidget(), "inset")
        page.setLayout(column(heading, grid, None, spacing=8, margins=(4, 0, 4, 0)))
        self.setWidget(page)
        self.viewport().setAutoFillBackground(False)

    def _choose(self, name: str, _checked: bool = False) -> None:
        self.chosen.emit(name)

    def _ask_for_file(self) -> None:
        if path := ask_to_open(self, "Open a figure", "Figures (*.toml)"):
            self.chosen.emit(path)


class _FigureCard(QPushButton):
    def __init__(self, figure: CourseFigure, theme: Theme) -> None:
        super().__init__(autoDefault=False)
        self.setAccessibleName(figure.title)
        self.setToolTip(tooltip(figure.see))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setStyleSheet(
            f"QPushButton {{ background: {theme.panel}; }} "
            f"QPushButton:hover {{ border-color: {theme.accent}; }}"
        )
        line = self.fontMetrics().height()
        picture = _WorldPicture(
            Thumbnail(grid_only(figure.world), replace(theme, canvas=theme.panel))
        )
        picture.setFixedSize(*(round(n * line) for n in _PICTURE))
        words = column(
            None,
            label(figure.title, "title", True),
            label(figure.book.replace(", ", "\n"), "muted"),
            None,
        )
        words.setSpacing(2)
        self.setLayout(row(picture, words, spacing=12, margins=(10, 10, 8, 10)))

    def sizeHint(self) -> QSize:
        return QSize(0, round((_PICTURE[1] + 1.7) * self.fontMetrics().height()))


class _WorldPicture(QWidget):
    def __init__(self, thumbnail: Thumbnail) -> None:
        super().__init__()
        self._thumbnail = thumbnail

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._thumbnail.paint(painter, QRectF(self.rect()))
