"""What stands on a cell: its art and caption, and its arrows and marks. Its number comes apart."""

import math
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPolygonF, QTransform

from gridlab.app.board.arrows import Arrows, paint_arrows, paint_darts
from gridlab.app.board.colours import COLOURS
from gridlab.app.board.readings import CHANGED, ENDLESS, MISTAKE, UNSEEN
from gridlab.app.board.sectors import heading, number_place, number_width, sectors
from gridlab.app.board.style import (
    AMBER,
    INK,
    PORTAL_INK,
    WIND,
    BoardStyle,
    faint,
    fill_round,
    outline,
    pen,
)
from gridlab.app.board.viewport import inset, square
from gridlab.core.support.numbers import show_setting
from gridlab.core.world.cell import STAY, Cell, show_cell

LABELLED = 36
"""The size in pixels from which a cell has room for text."""
BADGED = 27
"""The size from which it has room for whole arrows, and for a badge beside them."""
ARROW_HEIGHT = 0.44
"""How far down a cell its arrows are, when it has a number under them."""
LIKELIHOODS = 12
_WORDED = 104
"""The size from which a cell says in words what it is, clear of the robot."""


class Face(NamedTuple):
    cell: Cell
    emblem: str = ""
    """The name of the art for what it pays."""
    caption: str = ""
    arrows: Arrows = ()
    marks: int = 0
    numbered: bool = False
    """Whether it leaves room for one number at the bottom, or for one in each of its sectors."""
    sectors: tuple[int, ...] = ()
    """The directions among which it is shared, if it shows Q-values."""
    landing: bool = False
    """Whether a portal leads here."""
    stale: bool = False
    likelihood: int = 0
    """From 0 to `LIKELIHOODS`: how likely the robot is to be here."""

    def paint(self, painter: QPainter, style: BoardStyle, rect: QRectF) -> None:
        _FacePainter(painter, style, rect, self).paint()


def caption(cell: Cell, emblem: str, living_reward: float) -> str:
    """What a cell says of itself, whatever the overlay."""
    if cell.portal:
        return f"to {show_cell(cell.portal)}"
    if cell.reward is None or (emblem == "hole" and not cell.reward):
        return ""
    # It costs what any step costs, which is no property of the goal.
    return "Goal" if emblem == "home" and cell.reward == living_reward else amount(cell.reward)


def amount(reward: float) -> str:
    return show_setting(reward, signed=True, digits=5)


class _FacePainter:
    def __init__(self, painter: QPainter, style: BoardStyle, rect: QRectF, face: Face) -> None:
        self.painter, self.style, self.face, self.cell = painter, style, face, face.cell
        self.rect, self.side = rect, rect.width()
        self.labelled = self.side >= LABELLED
        self.small_type = style.type_size(self.side, 0.095, 0.21)

    def paint(self) -> None:
        if self.cell.cliff:
            size = self.style.type_size(self.side, 0.17, 0.26)
            self._write(self.face.caption, 0.5, 0.66, size, 0.86, ink="#ffffff")
        elif self.cell.terminal:
            self._terminal()
        elif self.cell.portal:
            self._portal()
        elif not self.cell.wall:
            self._ground()
            self._features()
            self._arrows()
        if self.face.likelihood and not self.cell.terminal:
            size = 0.12 + (0.42 if self.labelled else 0.7) * self.face.likelihood / LIKELIHOODS
            self._draw("minibot", 0.5, 0.42 if self.labelled else 0.5, size)

    def _at(self, x: float, y: float) -> QPointF:
        return self.rect.topLeft() + QPointF(x, y) * self.side

    def _draw(
        self, name: str, x: float, y: float, size: float, colour: str = INK, turn: float = 0
    ) -> None:
        self.style.draw(self.painter, name, square(self._at(x, y), size * self.side), colour, turn)

    def _write(
        self,
        text: str,
        x: float,
        y: float,
        size: float,
        room: float,
        anchor: float = 0.5,
        ink: str = INK,
    ) -> None:
        if text and self.labelled:
            at, room = self._at(x, y), room * self.side
            self.style.write(self.painter, at, text, size, ink, bold=True, anchor=anchor, room=room)

    def _terminal(self) -> None:
        art, words, side = self.face.emblem, self.face.caption, self.side
        size = self.style.type_size(side, 0.17, 0.27)
        if art == "hole":
            self._draw(art, 0.5, 0.38 if self.face.numbered else 0.5, 1 - 0.25 * self.face.numbered)
            self._write(words, 0.5, 0.42 if self.face.numbered else 0.52, size, 0.6, ink="#ffffff")
            return
        plate, radius = inset(self.rect, side * 0.06), side * 0.13
        fill_round(self.painter, plate, radius, COLOURS[art])
        outline(self.painter, plate, radius, pen(INK, max(1, side * 0.022)))
        if not self.labelled:
            self._draw(art, 0.5, 0.5, 0.68)
        elif self.face.numbered:
            self._draw(art, 0.5, 0.29, 0.32)
            self._write(words, 0.5, 0.58, min(size, side * 0.2), 0.76)
        else:
            self._draw(art, 0.5, 0.38, 0.46)
            self._write(words, 0.5, 0.77, size, 0.78)

    def _portal(self) -> None:
        if not self.labelled:
            self._draw("portal", 0.5, 0.5, 0.9)
            return
        crowded = self.face.numbered
        self._draw("portal", 0.5, *((0.3, 0.42) if crowded else (0.42, 0.62)))
        self._write(self.face.caption, 0.5, 0.62 if crowded else 0.85, self.small_type * 0.9, 0.9)
        if self.cell.reward is not None:
            self._write(amount(self.cell.reward), 0.96, 0.13, self.small_type * 0.9, 0.3, 1)

    def _ground(self) -> None:
        """What covers the whole cell, under everything else."""
        painter, face = self.painter, self.face
        if face.marks & UNSEEN:
            painter.setPen(pen(faint("#ffffff", 0.22), max(1, self.side * 0.015)))
            lines = 4 if self.labelled else 2
            for n in range(1, lines + 1):
                painter.drawLine(self._at(n / lines, 0), self._at(0, n / lines))
                painter.drawLine(self._at(n / lines, 1), self._at(1, n / lines))
        if face.sectors:
            place = QTransform(self.side, 0, 0, self.side, self.rect.left(), self.rect.top())
            painter.setPen(pen(faint(INK, 0.1), 1))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for sector in sectors(face.sectors):
                painter.drawPolygon(place.map(sector))
            outline(painter, inset(self.rect, 0.5), 0, pen(faint(INK, 0.55), 1))
        if face.marks & ENDLESS and self.labelled:
            line = pen(faint(INK, 0.6), max(1, self.side * 0.014), dashed=True)
            outline(painter, inset(self.rect, self.side * 0.05), self.side * 0.05, line)
        if face.landing and not face.sectors:
            self._draw("landing", 0.5, *((0.45, 0.6) if self.labelled else (0.5, 0.9)), PORTAL_INK)

    def _features(self) -> None:
        """Each has a corner of its own, and takes the middle if nothing else wants it."""
        cell, face = self.cell, self.face
        windy = cell.wind != (0, 0)
        art = "" if face.emblem == "road" else face.emblem
        alone = cell.start + windy + bool(art) == 1
        # In small cells, what a cell is matters more than its arrow, which goes on top.
        taken = self.side >= BADGED and (face.arrows or face.likelihood or face.marks & ENDLESS)
        free = alone and not (taken or face.sectors)
        badge = max(0.2, self.small_type * 1.3 / self.side) if self.labelled else 0.42
        edge = badge / 2 + 0.04

        def place(right: bool, low: bool = False) -> tuple[float, float, float]:
            if free:
                return (
                    (0.5, 0.47, 0.52 if face.numbered else 0.62)
                    if self.labelled
                    else (0.5, 0.5, 0.8)
                )
            return 1 - edge if right else edge, 1 - edge if low else edge, badge

        if windy:
            x, y, size = place(right=False, low=cell.start)
            self._draw("chevrons", x, y, size * 0.7, WIND, math.degrees(math.atan2(*cell.wind)))
            if not cell.start:
                strength = ",".join(str(abs(part)) for part in cell.wind if part)
                self._write(strength, 0.07 if free else badge + 0.04, edge, self.small_type, 0.3, 0)
        if cell.start and self.side >= _WORDED and alone and not (face.sectors or free):
            self._write("START", 0.05, 0.1, self.small_type * 0.9, 0.33, 0)
        elif cell.start:
            x, y, size = place(right=False)
            fill_round(
                self.painter, square(self._at(x, y), size * self.side * 0.9), self.side, "#ffffff"
            )
            self._draw("start", x, y, size, "#1257b8")
        if art:
            self._draw(art, *place(right=True))
        words, size = face.caption, self.small_type
        if face.sectors:
            self._write(words, 0.95, 0.9, size * 0.85, 0.26, 1)
        elif free and art:
            self._write(words, 0.5, 0.13, size, 0.9)
        else:
            self._write(words, 0.94 - badge * bool(art), edge, size, 0.6, 1)
        if art == "reward" and free and not face.numbered and self.side >= 1.5 * LABELLED:
            self._write("every visit", 0.5, 0.88, size * 0.9, 0.9)

    def _arrows(self) -> None:
        painter, face, marks, side = self.painter, self.face, self.face.marks, self.side
        centre, reach = self._at(0.5, 0.5), side * 0.25
        if face.numbered and not face.sectors:
            centre, reach = self._at(0.5, ARROW_HEIGHT), side * 0.16
        tagged = face.sectors and face.numbered
        # A disc for a change, and a cross or a square for a mistake, so that colour is not needed.
        plated = marks & MISTAKE and side < BADGED
        if plated:
            fill_round(painter, square(centre, reach * 3), reach * 0.3, "#c41e55")
        elif marks & CHANGED and not tagged:
            fill_round(painter, square(centre, reach * 3), side, AMBER)
        ink = QColor("#ffffff") if plated else faint(INK, 0.4 if face.stale else 0.9)
        if marks & ENDLESS and not self.labelled and len(face.arrows) not in (1, 2, 3):
            self._draw("endless", 0.5, 0.5, 0.62)
        elif tagged:
            for direction, length in face.arrows:
                if length == max(length for _, length in face.arrows):
                    self._tag(direction)
        elif face.arrows and side < BADGED:
            if not marks & (MISTAKE | CHANGED):
                ink.setAlphaF(ink.alphaF() * 0.55)
            paint_darts(painter, centre, max(side * 0.17, 2.6), face.arrows, ink)
        elif face.arrows:
            paint_arrows(painter, centre, reach, face.arrows, ink)
        if marks & MISTAKE and not plated:
            at = (0.8, 0.24) if face.sectors else (0.82, 0.5) if self.labelled else (0.78, 0.78)
            self._draw("mistake", *at, max(0.16, 11 / side))

    def _tag(self, direction: int) -> None:
        """Behind the Q-value of a best action: a label that points its way."""
        directions, side = self.face.sectors, self.side
        box = QRectF(0, 0, number_width(directions) * side * 0.96, side * 0.23)
        box.moveCenter(self._at(*number_place(direction, directions).toTuple()))
        tag, point = QPainterPath(), QPainterPath()
        tag.addRoundedRect(box, side * 0.05, side * 0.05)
        if direction < STAY:
            way = heading(direction)
            across = QPointF(way.y(), way.x()) * side * 0.085
            base = box.center() + QPointF(way.x() * box.width(), way.y() * box.height()) * 0.46
            point.addPolygon(QPolygonF([base + across, base + way * side * 0.075, base - across]))
        self.painter.setPen(pen(INK, max(1, side * 0.016)))
        self.painter.setBrush(QColor(AMBER if self.face.marks & CHANGED else "#ffffff"))
        self.painter.drawPath(tag | point)
