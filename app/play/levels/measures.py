"""What a star can measure, and how its figure is shown."""

from typing import NamedTuple

from gridlab.app.play.levels.level import Level
from gridlab.core.support.numbers import show_number, show_setting


class LevelMeasure(NamedTuple):
    about: str
    """Ends the sentence "Your figure is …"."""
    percent: bool = False
    decimals: int = 3


MEASURES = {
    "return": LevelMeasure("the discounted sum of rewards, on average"),
    "ends": LevelMeasure("the chance that an episode ends there", percent=True, decimals=1),
    "regret": LevelMeasure("what the moves give away, on average, against the best ones"),
    "steps": LevelMeasure("the number of moves in an episode, on average", decimals=1),
    "visits": LevelMeasure("how often an episode comes there, on average", decimals=2),
    "pieces": LevelMeasure("the number of pieces on the board"),
    "learned": LevelMeasure(
        "how near its policy comes to the best, on average", percent=True, decimals=1
    ),
    "earned": LevelMeasure("the reward of an episode while it learns, on average", decimals=1),
    "error": LevelMeasure("the root mean square error of its utilities, on average"),
}


def measures_of(level: Level) -> tuple[str, ...]:
    """Those that mean something in `level`. A slider that holds a number is one too."""
    names = ["return", "ends"]
    if level.steers != "plan":
        names += ["regret", "steps", "visits"]
    if level.learns:
        names += ["learned", "earned", "error"]
    if level.pieces:
        names.append("pieces")
    return (*names, *(s.name for s in level.sliders if not isinstance(s.default, str)))


def show_figure(measure: str, value: float) -> str:
    if measure not in MEASURES or measure == "pieces":
        return show_setting(value)
    _, percent, decimals = MEASURES[measure]
    text = show_number(100 * value if percent else value, decimals)
    return (text if "e" in text else text.rstrip("0").rstrip(".")) + "%" * percent
