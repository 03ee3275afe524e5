"""What each star asks for, and how near the tries have come."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from gridlab.app.play.levels.level import Attempt, Level
from gridlab.app.play.levels.measures import MEASURES, show_figure
from gridlab.app.play.levels.scoring import LevelResult
from gridlab.app.play.views.stars import Stars
from gridlab.app.widgets.basic import label, styled, tooltip
from gridlab.app.widgets.table import FigureTable

MOST_TRIES = 5


class Goals(QWidget):
    def __init__(self, level: Level) -> None:
        super().__init__()
        styled(self, "inset")
        self._level = level
        self.stars = [Stars(self.fontMetrics().height() + 5, 1) for _ in level.stars]
        self.texts = [label(star.text, wrap=True) for star in level.stars]
        self.figures = [label(role="title") for _ in level.stars]
        grid = QGridLayout(self)
        grid.setContentsMargins(8, 8, 12, 8)
        grid.setColumnStretch(1, 1)
        for n, star in enumerate(level.stars):
            grid.addWidget(self.stars[n], n, 0)
            grid.addWidget(self.texts[n], n, 1)
            grid.addWidget(self.figures[n], n, 2, Qt.AlignmentFlag.AlignRight)
            if star.measure in MEASURES:
                self.figures[n].setToolTip(tooltip(f"This is {MEASURES[star.measure].about}."))

    def show_report(self, report: LevelResult | None) -> None:
        for n, star in enumerate(self._level.stars):
            earned = bool(report and n < report.stars)
            self.stars[n].show_stars(earned, pop=not self.stars[n].earned)
            # A later question would distract from the open one, whose numbers are on the board.
            later = bool(star.question) and n > (report.stars if report else 0)
            self.texts[n].setText("…" if later else star.text)
            figure = ""
            if report and report.figures:
                value = report.figures[n]
                figure = f"{show_figure(star.measure, value)} {'✓' if star.met_by(value) else '✗'}"
            self.figures[n].setText(figure)


class Tries(FigureTable):
    """Where the sliders stood in the latest tries, so that the player can close in."""

    def __init__(self, level: Level) -> None:
        super().__init__("Your latest tries")
        self._level = level

    def add(self, attempt: Attempt, report: LevelResult) -> None:
        level = self._level
        if level.sliders:
            values = level.values(attempt)
            tried = ", ".join(slider.show(values[slider.name]) for slider in level.sliders)
            line = tried, show_figure(level.stars[0].measure, report.figures[0]), "★" * report.stars
            rows = [line, *(row for row in self.rows if row != line)]
            self.show_rows(("YOUR TRIES", "", ""), rows[:MOST_TRIES])
