"""The words around a level's board: the task beside it, and the card of a win beneath it."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QLabel, QScrollArea, QWidget

from gridlab.app.play.levels.level import STARS, Level
from gridlab.app.play.views.controls import Control
from gridlab.app.play.views.goals import Goals, Tries
from gridlab.app.play.views.stars import Stars
from gridlab.app.widgets.basic import button, column, label, row, styled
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


def enlarged(widget: QLabel, points: int) -> QLabel:
    widget.setStyleSheet(f"font-size: {widget.font().pointSizeF() + points}pt")
    return widget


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
        self.message, self.hint = label(role="title", wrap=True), label(level.hint, "formula", True)
        self.hint.hide()
        # A drive or a plan is scored as it is made, so there is nothing to set off.
        self.go.setHidden(level.kind in ("drive", "plan"))
        kind = label(KINDS[level.kind].upper(), "heading")
        content = styled(QWidget(), "panel")
        content.setLayout(
            column(
                column(kind, enlarged(label(level.title, "title", True), 7), spacing=0),
                enlarged(label(level.task, wrap=True), 1),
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
        )
        self.setWidget(content)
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
        self.cheer, self.why = enlarged(label(role="title"), 4), enlarged(label(wrap=True), 1)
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
