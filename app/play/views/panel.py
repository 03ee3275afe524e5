"""The words around a level's board: its task and goals beside it, and the card of a win below."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QGridLayout, QScrollArea, QWidget

from gridlab.app.play.levels.level import STARS, Attempt, Level
from gridlab.app.play.levels.measures import MEASURES, show_figure
from gridlab.app.play.levels.scoring import LevelResult
from gridlab.app.play.views.controls import Control
from gridlab.app.play.views.stars import Stars
from gridlab.app.widgets.basic import Note, button, column, label, panel, row, styled, tooltip
from gridlab.app.widgets.table import FigureTable
from gridlab.core.registry import METHODS
from gridlab.core.support.numbers import counted, show_setting

KINDS = {
    "drive": "Drive",
    "plan": "Plan ahead",
    "paint": "Paint a policy",
    "rules": "Set the rules",
    "build": "Build",
    "tune": "Tune",
    "answer": "Work it out",
}
CHEERS = ("A first star!", "Nicely done!", "Perfect!")
WIDTH_IN_LETTERS = 48
MOST_TRIES = 5


def fixed_rules(level: Level) -> list[str]:
    """What the player needs to know and cannot change, in a few words each."""
    world, robot = level.world, level.robot
    rules = {
        "discount": f"Discount γ = {show_setting(world.discount)}",
        "noise": f"{world.noise:.0%} of moves slip" if world.noise else "No slips",
        "living_reward": f"Each step pays {show_setting(world.living_reward, signed=True)}",
    }
    if not world.living_reward:
        rules["living_reward"] = "Steps are free"
    if world.bump_reward:
        rules["bump_reward"] = f"A bump pays {show_setting(world.bump_reward, signed=True)}"
    if robot.method != "auto":
        rules["method"] = METHODS[robot.method].title
    for name, sign in (("alpha", "α"), ("epsilon", "ε")):
        if isinstance(robot.settings.get(name), int | float):
            rules[name] = f"{sign} = {show_setting(robot.settings[name])}"
    if robot.steps:
        rules["budget"] = f"{counted(robot.seeds, 'run')} of {counted(robot.steps, 'step')}"
    free = {slider.name for slider in level.sliders}
    return [text for name, text in rules.items() if name not in free]


class TaskPanel(QScrollArea):
    go_wanted = Signal()
    restart_wanted = Signal()

    def __init__(self, level: Level, controls: list[Control]) -> None:
        super().__init__(widgetResizable=True)
        self.goals, self.tries = Goals(level), Tries(level)
        self.go = button("Go", self.go_wanted.emit, "primary", "Try it (Space)")
        self.go.setMinimumHeight(round(2.4 * self.fontMetrics().height()))
        self.hint_button = button("Hint", self.toggle_hint, tip="Show or hide the hint (H)")
        self.restart = button(
            "Start again", self.restart_wanted.emit, tip="Clear all that you have done"
        )
        self.message, self.hint = Note("title"), label(level.hint, "formula", True)
        self.hint.hide()
        # A drive or a plan is scored as it is made, so there is nothing to set off.
        self.go.setHidden(level.kind in ("drive", "plan"))
        kind = label(KINDS[level.kind].upper(), "heading")
        layout = column(
            column(kind, label(level.title, "large", wrap=True), spacing=0),
            label(level.task, "lead", wrap=True),
            self.goals,
            *controls,
            column(self.go, row(self.hint_button, self.restart)),
            self.message,
            self.hint,
            self.tries,
            None,
            spacing=12,
            margins=(16, 14, 16, 14),
        )
        self.setWidget(panel(layout, "panel"))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFixedWidth(WIDTH_IN_LETTERS * self.fontMetrics().horizontalAdvance("n"))

    def toggle_hint(self) -> None:
        self.hint.setVisible(self.hint.isHidden())
        # Once the layout has made room for it.
        QTimer.singleShot(0, self, lambda: self.ensureWidgetVisible(self.hint))


class WinCard(QWidget):
    next_wanted = Signal()
    explore_wanted = Signal()

    def __init__(self, level: Level) -> None:
        super().__init__()
        styled(self, "banner")
        self.stars = Stars(round(2.4 * self.fontMetrics().height()))
        self.cheer, self.why = label(role="large"), label(role="lead", wrap=True)
        self._level = level
        self.next = button("Next level", self.next_wanted.emit, "primary", "Go on (N)")
        tip = "Open this world in the workbench, where every method and tool can work on it"
        self.explore = button("Explore", self.explore_wanted.emit, tip=tip)
        top = row(self.stars, self.cheer, None, self.explore, self.next)
        self.setLayout(column(top, self.why, spacing=2, margins=(14, 4, 14, 12)))
        self.hide()

    def celebrate(self, stars: int) -> None:
        self.cheer.setText(CHEERS[stars - 1])
        # The reason gives most of the game away, so one star is not enough to be told it.
        wanted = "Earn the second to win the level, and see why it works."
        self.why.setText(self._level.why if stars > 1 else wanted)
        self.explore.setVisible(stars == STARS)
        self.stars.show_stars(stars, pop=True)
        self.show()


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
