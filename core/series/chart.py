"""A plot as plain data, which any thread can build, and a card, a figure or a CSV file can show."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from gridlab.core.support.arrays import Floats

Style: TypeAlias = Literal["line", "dashed", "dots", "band", "bars"]

LONG_RUN = 5000
"""Beyond this many episodes or sweeps, a linear axis would squeeze the learning into its edge."""
BEST_ON_AVERAGE = "best on average"
"""The name of the best policy's expected return, which a lucky episode can beat."""


class Milestone(NamedTuple):
    x: float
    text: str
    """Two or three words."""
    sentence: str = ""
    """What the pointer reads there."""


@dataclass(frozen=True, eq=False)
class Curve:
    name: str
    x: Floats
    y: Floats
    """nan leaves a gap."""
    colour: int | None = None
    """An index into the theme's series, or None for the colour of text."""
    style: Style = "line"
    key: str | None = None
    """Its entry in the legend, if not its name. Curves can share one, and "" is none."""
    band: tuple[Floats, Floats] | None = None
    """The lower and upper edge, for the style "band"."""
    width: float = 1.0
    """Of each bar, for the style "bars"."""
    points: bool = False
    """Whether a line has a dot at each point, as when each is an experiment of its own."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Curve) and self._content() == other._content()

    def _content(self) -> tuple[object, ...]:
        """Arrays as bytes, in which a gap equals a gap."""
        arrays = [array.tobytes() for array in (self.x, self.y, *(self.band or ()))]
        return self.name, self.colour, self.style, self.key, self.width, self.points, arrays


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str = ""
    y_label: str = ""
    curves: tuple[Curve, ...] = ()
    log_x: bool = False
    log_y: bool = False
    marks: tuple[float, ...] = ()
    """Where on the x axis the world changed."""
    hint: str = ""
    """What to do to get some data, shown while there is none."""
    infinity: str = "∞"
    """What the legend says of the sign that stands for an infinite value."""
    milestones: tuple[Milestone, ...] = ()
    cursor: float | None = None
    """The moment that the user has dragged back to."""
    x_ticks: tuple[tuple[float, str], ...] = ()
    """Places on the x axis and their labels, such as a setting's values, if not round numbers."""
    y_range: tuple[float, float] | None = None
    """What the y axis shows, if that is not for the data to decide."""

    @property
    def empty(self) -> bool:
        return not any(curve.x.size for curve in self.curves)
