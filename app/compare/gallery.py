"""The course's figures, each a click away."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QPushButton, QScrollArea, QSizePolicy

from gridlab.app.board.picture import WorldPicture
from gridlab.app.board.scene import Scene
from gridlab.app.theme.colours import Theme
from gridlab.app.widgets.basic import button, column, described, label, panel, row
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
            card.clicked.connect(lambda *_, name=name: self.chosen.emit(name))
            grid.addWidget(card, *divmod(n, _COLUMNS))
            grid.setColumnStretch(n % _COLUMNS, 1)
        own = button("Open a figure file…", self._ask_for_file, "link")
        heading = row(label("FIGURES OF THE COURSE", "heading"), None, own)
        page = column(heading, grid, None, spacing=8, margins=(4, 0, 4, 0))
        self.setWidget(panel(page, "inset"))
        self.viewport().setAutoFillBackground(False)

    def _ask_for_file(self) -> None:
        if path := ask_to_open(self, "Open a figure", "Figures (*.toml)"):
            self.chosen.emit(path)


class _FigureCard(QPushButton):
    def __init__(self, figure: CourseFigure, theme: Theme) -> None:
        super().__init__(autoDefault=False)
        described(self, figure.title, figure.see)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setStyleSheet(
            f"QPushButton {{ background: {theme.panel}; }} "
            f"QPushButton:hover {{ border-color: {theme.accent}; }}"
        )
        line = self.fontMetrics().height()
        picture = WorldPicture(Scene(grid_only(figure.world), overlay="world"))
        picture.setFixedSize(*(round(n * line) for n in _PICTURE))
        title, book = label(figure.title, "title", True), figure.book.replace(", ", "\n")
        words = column(None, title, label(book, "muted"), None, spacing=2)
        self.setLayout(row(picture, words, spacing=12, margins=(10, 10, 8, 10)))

    def sizeHint(self) -> QSize:
        return QSize(0, round((_PICTURE[1] + 1.7) * self.fontMetrics().height()))
