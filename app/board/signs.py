"""What a method has to say about a cell, but for its number: arrows, marks and a place in line."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPolygonF, QTransform

from gridlab.app.board.sectors import (
    ARROW_HEIGHT,
    CellArrows,
    heading,
    number_place,
    number_width,
    paint_arrows,
    paint_darts,
    sectors,
)
from gridlab.app.board.style import (
    AMBER,
    INK,
    BoardStyle,
    CellPainter,
    faint,
    fill_round,
    outline,
    pen,
)
from gridlab.app.board.surface import Stamps, distinct, stamps_of
from gridlab.app.board.view_values import CHANGED, ENDLESS, MISTAKE, QUEUED, UNSEEN, ViewValues
from gridlab.app.board.viewport import BADGED, LABELLED, inset, square
from gridlab.core.mdp.policy import unpack_arrows
from gridlab.core.support.arrays import Ints, Mask
from gridlab.core.world.cell import PORTAL, STAY, TERMINAL

_RANKED = 9
_LIKELIHOODS = 12


class Signs(NamedTuple):
    arrows: CellArrows = ()
    marks: int = 0
    numbered: bool = False
    """Whether there is a number at the foot of the cell, or one in each of its sectors."""
    sectors: tuple[int, ...] = ()
    """The directions among which Q-values share the cell, if they do."""
    pale: bool = False
    """Whether the arrows say little: they are out of date, or every action ties."""
    likelihood: int = 0
    """From 0 to `_LIKELIHOODS`: how likely the robot is to be here."""
    rank: int = 0
    """Its place in a learner's priority queue, from 1, if it is near the front."""

    def paint(self, painter: QPainter, style: BoardStyle, rect: QRectF) -> None:
        on = CellPainter(painter, style, rect)
        self._rulings(on)
        self._arrows(on)
        if self.marks & QUEUED:
            self._place_in_queue(on)
        if self.likelihood:
            size = 0.12 + (0.42 if on.labelled else 0.7) * self.likelihood / _LIKELIHOODS
            on.draw("minibot", 0.5, 0.42 if on.labelled else 0.5, size)

    def _rulings(self, on: CellPainter) -> None:
        painter, side = on.painter, on.side
        if self.marks & UNSEEN:
            painter.setPen(pen(faint("#ffffff", 0.22), max(1, side * 0.015)))
            for share in (0.25, 0.5, 0.75, 1) if on.labelled else (0.5, 1):
                painter.drawLine(on.at(share, 0), on.at(0, share))
                if share < 1:  # a line of no length is an error in a PDF
                    painter.drawLine(on.at(share, 1), on.at(1, share))
        if self.sectors:
            place = QTransform(side, 0, 0, side, on.rect.left(), on.rect.top())
            painter.setPen(pen(faint(INK, 0.1), 1))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for sector in sectors(self.sectors):
                painter.drawPolygon(place.map(sector))
            # The more sectors, the harder it is to see where one cell ends.
            width = max(1, side * 0.0025 * len(self.sectors))
            outline(painter, inset(on.rect, width / 2), 0, pen(faint(INK, 0.7), width))
        if self.marks & ENDLESS and on.labelled:
            line = pen(faint(INK, 0.6), max(1, side * 0.014), dashed=True)
            outline(painter, inset(on.rect, side * 0.05), side * 0.05, line)

    def _arrows(self, on: CellPainter) -> None:
        painter, side, arrows, marks = on.painter, on.side, self.arrows, self.marks
        centre, reach = on.at(0.5, 0.5), side * 0.25
        if self.numbered and not self.sectors:
            centre, reach = on.at(0.5, ARROW_HEIGHT), side * 0.16
        tagged = self.sectors and self.numbered
        # A disc for a change, and a cross or a square for a mistake, so that colour is not needed.
        plated = marks & MISTAKE and side < BADGED
        if plated:
            fill_round(painter, square(centre, reach * 3), reach * 0.3, "#c41e55")
        elif marks & CHANGED and not tagged:
            fill_round(painter, square(centre, reach * 3), side, AMBER)
        ink = QColor("#ffffff") if plated else faint(INK, 0.4 if self.pale else 0.9)
        if marks & ENDLESS and not on.labelled and len(arrows) not in (1, 2, 3):
            on.draw("endless", 0.5, 0.5, 0.62)
        elif tagged:
            for direction, length in arrows:
                if length == max(length for _, length in arrows):
                    self._tag(on, direction)
        elif arrows and side < BADGED:
            if not marks & (MISTAKE | CHANGED):
                ink.setAlphaF(ink.alphaF() * 0.6)
            paint_darts(painter, centre, max(side * 0.17, 2.6), arrows, ink)
        elif arrows:
            paint_arrows(painter, centre, reach, arrows, ink)
        if marks & MISTAKE and not plated:
            x, y = (0.8, 0.24) if self.sectors else (0.82, 0.5) if on.labelled else (0.78, 0.78)
            on.draw("mistake", x, y, max(0.16, 11 / side))

    def _tag(self, on: CellPainter, direction: int) -> None:
        """Behind the Q-value of a best action: a label that points its way."""
        side, place = on.side, number_place(direction, self.sectors)
        box = QRectF(0, 0, number_width(self.sectors) * side * 0.96, side * 0.23)
        box.moveCenter(on.at(place.x(), place.y()))
        tag, point = QPainterPath(), QPainterPath()
        tag.addRoundedRect(box, side * 0.05, side * 0.05)
        if direction < STAY:
            way = heading(direction)
            across = QPointF(way.y(), way.x()) * side * 0.085
            base = box.center() + QPointF(way.x() * box.width(), way.y() * box.height()) * 0.46
            point.addPolygon(QPolygonF([base + across, base + way * side * 0.075, base - across]))
        on.painter.setPen(pen(INK, max(1, side * 0.016)))
        on.painter.setBrush(QColor(AMBER if self.marks & CHANGED else "#ffffff"))
        on.painter.drawPath(tag | point)

    def _place_in_queue(self, on: CellPainter) -> None:
        """A dashed frame around every cell that waits, and a number on the first few."""
        width = max(on.side * 0.03, 2) * (1 if self.rank else 0.6)
        for line in (pen(INK, width * 1.7), pen("#ffffff", width, dashed=True)):
            outline(on.painter, inset(on.rect, max(on.side * 0.04, 2)), on.side * 0.08, line)
        if self.rank and on.side >= BADGED:
            size = max(on.small_type * 1.6, 13)
            disc = square(on.rect.topRight() + QPointF(-size, size) * 0.56, size)
            fill_round(on.painter, disc, size, INK)
            on.style.write(
                on.painter, disc.center(), str(self.rank), size * 0.75, "#ffffff", bold=True
            )


def signs_in(in_view: ViewValues, cell: float, numbered: Mask, stale: bool) -> Stamps[Signs]:
    arrow_sets, arrows = _arrow_sets(in_view, cell)

    def signs(arrow: int, marks: int, room: int, shared: int, likelihood: int, rank: int) -> Signs:
        directions = in_view.directions * shared
        undecided = sum(length for _, length in arrow_sets[arrow]) == len(in_view.directions) > 2
        pale = stale or undecided
        return Signs(arrow_sets[arrow], marks, bool(room), directions, pale, likelihood, rank)

    # Where all actions do the same, or there are none, there is nothing to point or to mark.
    chooses = in_view.kinds < PORTAL
    likelihoods = np.zeros(chooses.shape)
    if in_view.overlay == "chances":
        # A small robot's area goes with the chance.
        chances = np.nan_to_num(in_view.values).clip(0, 1) * (in_view.kinds != TERMINAL)
        likelihoods = np.ceil(np.sqrt(chances) * _LIKELIHOODS)
    marks = np.where(chooses, in_view.marks, in_view.marks & QUEUED)
    return stamps_of(signs, arrows, marks, numbered, in_view.shared, likelihoods, _ranks(in_view))


def _arrow_sets(in_view: ViewValues, cell: float) -> tuple[list[CellArrows], Ints]:
    """The distinct sets of arrows in view, and which of them each cell has."""
    directions, steps = in_view.directions, 1
    arrows = in_view.arrows * (in_view.kinds < PORTAL)
    lengths = unpack_arrows(arrows, len(directions)).astype(np.int64)
    if in_view.chances is not None:
        # Small cells are many, and each set of lengths has to be drawn once.
        steps = 20 if cell >= 2 * LABELLED else 8 if cell >= LABELLED else 3
        chances = np.nan_to_num(in_view.chances) * (arrows != 0)[..., None]
        lengths = (chances * steps).round().astype(np.int64)
    digits = (steps + 1) ** np.arange(len(directions))
    codes, which = distinct(lengths @ digits)
    sets = (codes[:, None] // digits % (steps + 1) / steps).tolist()
    return [tuple(a for a in zip(directions, each, strict=True) if a[1]) for each in sets], which


def _ranks(in_view: ViewValues) -> Ints:
    """From 1 for the first few in view of a learner's queue, and 0 for the rest."""
    ranks = np.zeros(in_view.kinds.shape, int)
    if in_view.priorities is not None:
        front = np.argsort(-in_view.priorities, axis=None, kind="stable")[:_RANKED]
        ranks.flat[front] = np.arange(1, len(front) + 1)
    ranks[in_view.marks & QUEUED == 0] = 0
    return ranks
