"""The challenges: a page that stands in for the whole workbench, and leaves it untouched."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from gridlab.app.play.levels.chapters import SavedStars, all_levels, chapters
from gridlab.app.play.levels.level import STARS, Attempt, Level
from gridlab.app.play.levels.reader import load_level
from gridlab.app.play.views.level_map import LevelMap
from gridlab.app.play.views.level_view import LevelView
from gridlab.app.play.views.stars import Stars
from gridlab.app.support.jobs import JobQueue
from gridlab.app.support.storage import state_folder
from gridlab.app.theme.appearance import Appearance
from gridlab.app.theme.art import icon
from gridlab.app.widgets.basic import Note, button, column, label, panel, row
from gridlab.app.widgets.dialogs import ask_to_open
from gridlab.core.support.errors import GridlabError


class Challenges(QWidget):
    left = Signal()
    world_wanted = Signal(object)
    """A level's `World`, to be opened in the workbench."""

    def __init__(self, appearance: Appearance, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._appearance = appearance
        self.progress = SavedStars(state_folder() / "stars.txt")
        self.queue = JobQueue(self)
        self.view: LevelMap | LevelView | None = None
        self._attempts: dict[str, Attempt] = {}
        """So that a level is found as it was left."""
        self.back = button("", self.go_back, tip="Go back (Esc)")
        self.place, self.total = label(role="title"), label(role="title")
        self.stars = Stars(self.fontMetrics().height() + 4, 1)
        self.stars.show_stars(1)
        self.open_button = button("Open a level…", self._choose_file, tip="Play a level file")
        self.problem = Note("danger")
        self.problem.setMargin(10)
        parts = self.back, 8, self.place, None, self.stars, self.total, 12, self.open_button
        bar = panel(row(*parts, margins=(10, 7, 10, 7)), "panel")
        self._column = column(bar, self.problem, spacing=1)
        self.setLayout(self._column)
        QShortcut(QKeySequence("Esc"), self, self.go_back, autoRepeat=False)
        QShortcut(QKeySequence("N"), self, self._go_on, autoRepeat=False)
        appearance.changed.connect(self._restyle)

    def show_map(self) -> None:
        self._leave_view()
        view = LevelMap(self.progress, self._upcoming(), self._appearance.theme)
        view.chosen.connect(self.play)
        self._show(view, "Workbench", "Challenges")

    def play_next(self) -> None:
        self.play(self._upcoming())

    def play(self, level: Level) -> None:
        self._leave_view()
        attempt = self._attempts.get(level.key, Attempt())
        view = LevelView(level, attempt, self.queue, self._appearance.theme)
        view.scored.connect(self._record)
        view.revealed.connect(self._count_stars)
        view.card.next_wanted.connect(self._go_on)
        view.card.explore_wanted.connect(self._explore)
        places = (
            f"{chapter.title}: level {chapter.levels.index(level) + 1} of {len(chapter.levels)}"
            for chapter in chapters()
            if level in chapter.levels
        )
        self._show(view, "Levels", next(places, "A level from a file"))

    def open_file(self, path: Path) -> None:
        try:
            self.play(load_level(path))
        except GridlabError as error:
            self.show_map()
            self.problem.say(str(error))

    def go_back(self) -> None:
        if isinstance(self.view, LevelView):
            self.show_map()
        else:
            self.left.emit()

    def shut_down(self) -> None:
        self.queue.close()

    def _leave_view(self) -> None:
        if self.view:
            self.view.hide()
            self.view.deleteLater()
        if isinstance(self.view, LevelView):
            self._attempts[self.view.level.key] = self.view.attempt
            self.view.replay.stop()
        self.queue.cancel()

    def _show(self, view: LevelMap | LevelView, back: str, place: str) -> None:
        self.view = view
        self._column.addWidget(view, 1)
        self.setFocusProxy(view)
        view.show()
        view.setFocus()
        self.back.setText(back)
        self.back.setIcon(icon("chevron-left", self._appearance.theme.text))
        self.place.setText(place)
        self.problem.say("")
        self._count_stars()

    def _upcoming(self) -> Level:
        """The first level without a star or, failing that, the first with fewest."""
        return min(all_levels(), key=self.progress.stars)

    def _go_on(self) -> None:
        if isinstance(self.view, LevelView) and not self.view.card.isHidden():
            levels, level = all_levels(), self.view.level
            if level in levels[:-1]:
                self.play(levels[levels.index(level) + 1])
            else:
                self.show_map()

    def _explore(self) -> None:
        if isinstance(self.view, LevelView):
            self.world_wanted.emit(self.view.board.scene.world)

    def _record(self, stars: int) -> None:
        if isinstance(self.view, LevelView):
            try:
                self.progress.record(self.view.level, stars)
            except GridlabError as error:
                self.problem.say(str(error))

    def _count_stars(self) -> None:
        levels = all_levels()
        self.total.setText(f"{sum(map(self.progress.stars, levels))} of {STARS * len(levels)}")

    def _choose_file(self) -> None:
        if path := ask_to_open(self, "Open a level", "Levels (*.toml);;All files (*)"):
            self.open_file(path)

    def _restyle(self) -> None:
        """A screen is cheap to build, and takes its colours and sizes of type as it is built."""
        if isinstance(self.view, LevelView):
            self.play(self.view.level)
        elif self.view:
            self.show_map()
