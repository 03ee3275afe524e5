"""The level map: a column for each chapter, and a trail that winds through its levels."""

from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainterPath, QPaintEvent, QPixmap
from PySide6.QtWidgets import QAbstractButton, QScrollArea, QSizePolicy, QWidget

from gridlab.app.board.picture import thumbnail
from gridlab.app.board.scene import Scene
from gridlab.app.board.style import BoardStyle, faint, fill_round, mix, outline, pen
from gridlab.app.board.viewport import square
from gridlab.app.play.levels.chapters import Chapter, SavedStars, chapters
from gridlab.app.play.levels.level import STARS, Level
from gridlab.app.play.views.panel import KINDS
from gridlab.app.play.views.stars import GOLD, paint_star
from gridlab.app.theme.art import smooth_painter
from gridlab.app.theme.colours import Theme
from gridlab.app.widgets.basic import column, described, label, panel, row


class LevelMap(QScrollArea):
    chosen = Signal(object)

    def __init__(self, progress: SavedStars, upcoming: Level, theme: Theme) -> None:
        """The robot stands at `upcoming`."""
        super().__init__(widgetResizable=True)
        self.buttons: dict[str, LevelButton] = {}
        columns = []
        for number, chapter in enumerate(chapters()):
            colour = theme.series[number % len(theme.series)]
            stops = [
                LevelButton(level, progress.stars(level), level is upcoming, colour, theme)
                for level in chapter.levels
            ]
            for stop in stops:
                stop.clicked.connect(lambda _=False, level=stop.level: self.chosen.emit(level))
                self.buttons[stop.level.key] = stop
            columns.append(_ChapterColumn(number + 1, chapter, stops, colour, theme))
        layout = row(*columns, spacing=8, margins=(10, 10, 10, 10))
        for n in range(len(columns)):
            layout.setStretch(n, 1)
        self.setWidget(panel(layout, "inset"))
        self.setFocusProxy(self.buttons[upcoming.key])


class _ChapterColumn(QWidget):
    def __init__(
        self, number: int, chapter: Chapter, stops: list["LevelButton"], colour: str, theme: Theme
    ) -> None:
        super().__init__()
        self._stops, self._colour, self._theme = stops, colour, theme
        about = label(chapter.about, "muted", wrap=True)
        about.setAlignment(Qt.AlignmentFlag.AlignTop)
        about.setMinimumHeight(2 * about.fontMetrics().lineSpacing() + 2)
        head = column(
            label(f"CHAPTER {number}", "heading"),
            label(chapter.title, "subtitle"),
            about,
            spacing=1,
            margins=(6, 0, 0, 0),
        )
        layout = column(head, spacing=0, margins=(6, 16, 6, 4))
        for n, stop in enumerate(stops):
            # Each stop takes four fifths of the width, on the left and the right by turns.
            line = row(*((stop, None), (None, stop))[n % 2], spacing=0)
            line.setStretch(n % 2, 4)
            layout.addLayout(line, 1)
        self.setLayout(layout)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, box = self._theme, QRectF(self.rect())
        with smooth_painter(self) as painter:
            fill_round(painter, box, 14, mix(theme.panel, self._colour, 0.09))
            fill_round(painter, QRectF(12, 0, box.width() - 24, 4), 2, self._colour)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for n, (stop, following) in enumerate(pairwise(self._stops)):
                # The trail leaves by the free side of one stop, and drops onto the next.
                here, there = (s.picture().translated(s.pos()) for s in (stop, following))
                side = -1 if n % 2 else 1
                first = QPointF(here.center().x() + side * here.width() / 2, here.center().y())
                last = QPointF(there.center().x() + side * there.width() * 0.4, there.top())
                trail = QPainterPath(first)
                bend = box.center().x() + side * box.width() * 0.47
                trail.cubicTo(QPointF(bend, first.y()), QPointF(bend, last.y() - 24), last)
                walked = self._colour if stop.stars else faint(theme.muted, 0.45)
                painter.setPen(pen(walked, 3.2, dashed=not stop.stars))
                painter.drawPath(trail)


class LevelButton(QAbstractButton):
    """A picture of the level's world, with its stars on the lower edge and its name beneath."""

    def __init__(self, level: Level, stars: int, upcoming: bool, colour: str, theme: Theme) -> None:
        super().__init__()
        self.level, self.stars = level, stars
        self._upcoming, self._colour, self._theme = upcoming, colour, theme
        self._thumbnail = QPixmap()
        described(self, f"{level.title}, {stars} of {STARS} stars", level.task)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def minimumSizeHint(self) -> QSize:
        return QSize(9 * self.fontInfo().pixelSize(), 8 * self.fontInfo().pixelSize())

    def picture(self) -> QRectF:
        em = self.fontInfo().pixelSize()
        width = self.width() - 1.2 * em
        height = min(self.height() - 4.1 * em, 0.7 * width)
        return QRectF(0.6 * em, (self.height() - height) / 2 - 1.4 * em, width, height)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, box = self._theme, self.picture()
        look = BoardStyle(theme, self.font(), em := self.fontInfo().pixelSize())
        lit = self.underMouse() or self.hasFocus()
        inside, ratio = box.adjusted(6, 6, -6, -0.8 * em).toRect(), self.devicePixelRatioF()
        if self._thumbnail.size() != inside.size() * ratio:
            self._thumbnail = thumbnail(
                Scene(self.level.world, overlay="world"), inside.size(), ratio
            )
        with smooth_painter(self) as painter:
            fill_round(painter, box, 10, theme.canvas)
            painter.drawPixmap(inside.topLeft(), self._thumbnail)
            rim = GOLD if self.stars == STARS else self._colour if self.stars else theme.line
            outline(painter, box, 10, pen(theme.accent if lit else rim, 3 if lit else 2))
            foot = QPointF(box.center().x(), box.bottom())
            plate = QRectF(foot.x() - 2.4 * em, foot.y() - 0.8 * em, 4.8 * em, 1.6 * em)
            fill_round(painter, plate, 0.8 * em, theme.panel)
            for n in range(STARS):
                place = square(foot + QPointF((n - 1) * 1.4 * em, 0), 1.3 * em)
                paint_star(painter, place, self.palette(), n < self.stars)
            title, kind = self.level.title, KINDS[self.level.kind]
            room = self.width()
            look.write(
                painter, foot + QPointF(0, 1.5 * em), title, em, theme.text, bold=True, room=room
            )
            look.write(painter, foot + QPointF(0, 2.6 * em), kind, 0.85 * em, theme.muted)
            if self._upcoming:
                corner = box.topRight() + QPointF(-0.6 * em, 0.9 * em)
                look.draw(painter, "minibot", square(corner, 2.4 * em))
