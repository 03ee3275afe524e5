"""The art of one cell: what it is, and its arrows and marks. Its colour and number come apart."""

import math
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter

from gridlab.app.board.look import AMBER, ON_AMBER, Look, faint, fill_round, mix, outline, pen
from gridlab.app.board.readings import CHANGED, ENDLESS, MISTAKE, UNSEEN
from gridlab.app.board.viewport import inset, square, tile
from gridlab.core.support.numbers import show_setting
from gridlab.core.world.cell import DX, DY, Cell, show_cell
from gridlab.core.world.legacy_policy import ALL_ARROWS

LABELLED = 38
"""The size in pixels from which a cell has room for text."""
BADGED = 24
"""The size from which it has room for a badge beside its arrows."""
GHOSTS = 12
_WORDED = 104
"""The size from which a start says so in letters, clear of the robot."""


class Face(NamedTuple):
    cell: Cell
    arrows: int = 0
    marks: int = 0
    layout: str = "bare"
    """`bare`, `number` (one at the bottom) or `quarters` (one for each action)."""
    landing: bool = False
    """Whether a portal leads here."""
    stale: bool = False
    emblem: str = ""
    """The name of the art for what it pays."""
    ghost: int = 0
    """From 0 to `GHOSTS`: how likely the robot is to be here."""


def caption(cell: Cell) -> str:
    """What a cell says of itself, whatever the overlay."""
    if cell.portal:
        return f"to {show_cell(cell.portal)}"
    return "" if cell.reward is None else show_setting(cell.reward, signed=True, digits=5)


def paint_arrow(painter: QPainter, tail: QPointF, tip: QPointF, head: float) -> None:
    """With the painter's pen. The head is solid even if the shaft is dashed."""
    painter.drawLine(tail, tip)
    shaft, angle = painter.pen(), QLineF(tip, tail).angle()
    painter.setPen(pen(shaft.color(), shaft.widthF()))
    left, right = (tip + QLineF.fromPolar(head, angle + turn).p2() for turn in (-40, 40))
    painter.drawPolyline([left, tip, right])
    painter.setPen(shaft)


def paint_side_arrows(painter: QPainter, look: Look, rect: QRectF, arrows: int) -> None:
    """A cell's arrows again, small, beside the robot that stands on them."""
    centre, reach = rect.topLeft() + QPointF(0.865, 0.6) * rect.width(), 0.07 * rect.width()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(pen(look.ink, max(1.1, reach * 0.22)))
    for a in range(4):
        if arrows >> a & 1:
            way = QPointF(DX[a], -DY[a]) * reach
            alone = arrows.bit_count() == 1
            paint_arrow(
                painter, centre - way * alone, centre + way, reach * (0.8 if alone else 0.4)
            )


class FacePainter:
    def __init__(self, painter: QPainter, look: Look, rect: QRectF, face: Face) -> None:
        self.painter, self.look, self.face, self.cell = painter, look, face, face.cell
        self.rect, self.side = rect, rect.width()
        self.tile, self.radius = tile(rect)
        self.labelled = self.side >= LABELLED
        self.small_type = look.type_size(self.side, 0.095, 0.19)

    def paint(self) -> None:
        if self.cell.wall:
            self._wall()
        elif self.cell.cliff:
            self._cliff()
        elif self.cell.terminal:
            self._terminal()
        else:
            self._ground()
            if self.cell.portal:
                self._portal()
            self._features()
            self._marks()
            if not self.cell.portal:
                self._arrows()
        if self.face.ghost and not self.cell.terminal:
            size = 0.12 + (0.42 if self.labelled else 0.7) * self.face.ghost / GHOSTS
            self._draw("minibot", 0.5, 0.42 if self.labelled else 0.5, size)

    def _at(self, x: float, y: float) -> QPointF:
        return self.rect.topLeft() + QPointF(x, y) * self.side

    def _draw(
        self, name: str, x: float, y: float, size: float, colour: str = "", turn: float = 0
    ) -> None:
        self.look.draw(self.painter, name, square(self._at(x, y), size * self.side), colour, turn)

    def _write(
        self, text: str, x: float, y: float, size: float, room: float, anchor: float = 0.5
    ) -> None:
        look, at = self.look, self._at(x, y)
        ink = "#ffffff" if self.cell.cliff else look.ink
        look.write(
            self.painter, at, text, size, ink, bold=True, anchor=anchor, room=room * self.side
        )

    def _wall(self) -> None:
        theme = self.look.theme
        if self.side >= 16:
            mortar = mix(theme.wall, "#000000", 0.3 if theme.dark else 0.2)
            fill_round(self.painter, self.tile, self.radius, mortar)
            self.look.draw(self.painter, "wall", self.tile, mix(theme.wall, "#ffffff", 0.06))

    def _cliff(self) -> None:
        self.look.draw(self.painter, "cliff", self.tile)
        if self.labelled:
            size = self.look.type_size(self.side, 0.15, 0.24)
            self._write(caption(self.cell), 0.5, 0.7, size, 0.8)

    def _terminal(self) -> None:
        art, theme = self.face.emblem, self.look.theme
        if not self.labelled:
            # Around a goal every cell is the colour of a goal, so a small one is drawn in reverse.
            if art == "goal":
                fill_round(self.painter, self.tile, self.radius, self.look.ink)
            self._draw(art, 0.5, 0.5, 0.76, theme.good if art == "goal" else "")
            return
        border = pen(faint(self.look.ink, 0.85), max(1, self.side * 0.011))
        outline(self.painter, inset(self.tile, self.side * 0.05), self.radius * 0.6, border)
        size = self.look.type_size(self.side, 0.17, 0.24)
        if self.face.layout == "bare":
            self._draw(art, 0.5, 0.4, 0.62 if art == "hole" else 0.42)
            self._write(caption(self.cell), 0.5, 0.795, size * 0.92, 0.76)
        else:
            self._draw(art, 0.5, 0.3, 0.3)
            self._write(caption(self.cell), 0.5, 0.59, min(size, self.side * 0.19), 0.76)

    def _ground(self) -> None:
        """What covers the whole cell, under everything else."""
        painter, look, cell = self.painter, self.look, self.cell
        if self.face.marks & UNSEEN:
            painter.setPen(pen(faint(look.ink, 0.13), max(1, self.side * 0.012)))
            box, lines = inset(self.tile, self.radius * 0.4), 4 if self.labelled else 2
            for n in range(1, lines + 1):
                reach = box.width() * n / lines
                across, down = QPointF(reach, 0), QPointF(0, reach)
                painter.drawLine(box.topLeft() + across, box.topLeft() + down)
                if n < lines:
                    painter.drawLine(box.bottomRight() - across, box.bottomRight() - down)
        if self.face.layout == "quarters":
            painter.setPen(pen(look.theme.canvas, max(1.2, self.side * 0.014)))
            painter.drawLine(self.tile.topLeft(), self.tile.bottomRight())
            painter.drawLine(self.tile.topRight(), self.tile.bottomLeft())
        if self.face.emblem == "road" and not cell.portal:
            painter.setOpacity(0.2)
            look.draw(painter, "road", self.tile, look.road)
            painter.setOpacity(1)
        if cell.noise is not None and not cell.portal:
            look.draw(painter, "frost", self.tile, look.ice)
        if cell.start and not self.labelled and self.face.arrows:
            disc = inset(self.tile, self.side * 0.04)
            fill_round(painter, disc, self.side, mix(look.theme.floor, look.theme.accent, 0.6))
            outline(painter, disc, self.side, pen(look.ink, max(1, self.side * 0.05)))
        if self.face.landing and self.face.layout != "quarters":
            y, size = (0.45, 0.54) if self.labelled else (0.5, 0.85)
            self._draw("landing", 0.5, y, size, look.portal)

    def _portal(self) -> None:
        if not self.labelled:
            self._draw("portal", 0.5, 0.5, 0.8)
            return
        self._draw("portal", 0.5, 0.385, 0.34)
        self._write(caption(self.cell), 0.5, 0.645, self.small_type * 0.85, 0.86)

    def _features(self) -> None:
        """Each has a corner of its own, and takes the middle if nothing else wants it."""
        cell, look = self.cell, self.look
        windy = cell.wind != (0, 0) and not cell.portal
        icy = cell.noise is not None and not cell.portal
        alone = cell.start + windy + icy + (cell.reward is not None) == 1
        taken = self.face.arrows or self.face.ghost or self.face.marks & ENDLESS or cell.portal
        free = alone and not (taken or self.face.layout == "quarters")
        badge = max(0.15, self.small_type * 1.15 / self.side) if self.labelled else 0.4
        edge = badge / 2 + 0.06

        def place(right: bool, low: bool) -> tuple[float, float, float]:
            if free:
                return (0.5, 0.46, 0.4) if self.labelled else (0.5, 0.5, 0.62)
            return 1 - edge if right else edge, 1 - edge if low else edge, badge

        if windy:
            turn = math.degrees(math.atan2(*cell.wind))
            if self.labelled and self.face.layout != "quarters":
                self._draw("gust", 0.5, 0.47, 0.9 if cell.wind[0] == 0 else 0.66, look.ice, turn)
            x, y, size = place(right=False, low=cell.start)
            self._draw("chevrons", x, y, size * 0.85, look.ice, turn)
            if self.labelled and not cell.start:
                strength = ",".join(str(abs(part)) for part in cell.wind if part)
                self._write(strength, 0.08 if free else badge + 0.07, edge, self.small_type, 0.3, 0)
        if icy and (free or self.side >= BADGED):
            self._draw("ice", *place(right=True, low=cell.reward is not None), look.ice)
        if cell.start and (self.labelled or not self.face.arrows):
            worded = self.side >= _WORDED and cell.reward is None and self.face.layout != "quarters"
            if worded:
                self._write("START", 0.08, edge, self.small_type * 0.88, 0.5, 0)
            if free or not worded:
                x, y, size = place(right=False, low=False)
                disc = square(self._at(x, y), size * self.side)
                fill_round(
                    self.painter, disc, self.side, mix(look.theme.floor, look.theme.accent, 0.6)
                )
                self._draw("start", x, y, size * 1.1)
        if cell.reward is not None:
            if self.face.emblem != "road" or cell.portal:
                self._draw(self.face.emblem, *place(right=True, low=False))
            if self.labelled:
                self._amount(free, badge, edge)

    def _amount(self, free: bool, badge: float, edge: float) -> None:
        amount, size = caption(Cell(reward=self.cell.reward)), self.small_type
        if free:
            self._write(amount, 0.5, 0.15, size * 1.1, 0.85)
        elif self.face.layout == "quarters":
            self._write(amount, 0.93, badge + 0.13, size * 0.85, 0.3, 1)
        else:
            self._write(amount, 0.91 - badge, edge, size, 0.55, 1)

    def _marks(self) -> None:
        painter, marks, side = self.painter, self.face.marks, self.side
        if marks & ENDLESS and self.labelled:
            line = pen(faint(self.look.ink, 0.6), max(1, side * 0.014), dashed=True)
            outline(painter, inset(self.tile, side * 0.03), self.radius * 0.6, line)
        if self.cell.portal:
            return
        centre, reach = self._arrow_place()
        disc = square(centre, reach * 2.9)
        # A disc for a change, and a cross or a square for a mistake, so that colour is not needed.
        if self._plated:
            fill_round(painter, disc, reach * 0.3, "#c41e55")
        elif marks & CHANGED:
            fill_round(painter, disc, disc.width() / 2, AMBER)
        if marks & MISTAKE and not self._plated:
            x, y = (0.72, 0.28) if self.face.layout == "quarters" else (0.8, 0.27 + 9 / side)
            self._draw(
                "mistake", *((x, y) if self.labelled else (0.78, 0.78)), max(0.15, 11 / side)
            )

    @property
    def _plated(self) -> bool:
        return bool(self.face.marks & MISTAKE) and self.side < BADGED

    def _arrow_place(self) -> tuple[QPointF, float]:
        """The middle of the arrows, and how far they reach from it."""
        if self.face.layout == "quarters":
            return self._at(0.5, 0.5), self.side * (0.068 if self.labelled else 0.22)
        if self.labelled:
            return self._at(0.5, 0.45), self.side * 0.15
        return self._at(0.5, 0.5), self.side * 0.27

    def _arrows(self) -> None:
        marks = self.face.marks
        ink = "#ffffff" if self._plated else ON_AMBER if marks & CHANGED else self.look.ink
        centre, reach = self._arrow_place()
        if self.face.stale:
            ink = mix(ink, self.look.theme.floor, 0.6)
        if marks & ENDLESS and not self.labelled and self.face.arrows in (0, ALL_ARROWS):
            self._draw("endless", 0.5, 0.5, 0.62, mix(ink, self.look.theme.floor, 0.35))
            return
        # A field of tiny arrows at full strength would drown the colours and the robot.
        opacity = 1 if marks else min(0.45 + self.side / 50, 1)
        self.painter.setPen(pen(faint(ink, opacity), max(1.1, reach * 0.16)))
        actions = [a for a in range(4) if self.face.arrows >> a & 1]
        if len(actions) > 1:
            # Tied arrows share a tail, which steps back so that together they sit in the middle.
            centre -= (
                QPointF(sum(DX[a] for a in actions), -sum(DY[a] for a in actions)) * reach * 0.4
            )
        for a in actions:
            way = QPointF(DX[a], -DY[a]) * reach
            if len(actions) == 1:
                paint_arrow(self.painter, centre - way, centre + way, reach * 0.7)
            else:
                paint_arrow(self.painter, centre, centre + way * 1.2, reach * 0.45)
