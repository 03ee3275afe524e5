"""Turns presses and drags on cells into new worlds and policies."""

import math
import threading
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QObject, Signal

from gridlab.app.board.scene import Scene
from gridlab.app.board.tools import TOOLS, Tool, open_edges, set_edges
from gridlab.core.mdp.policy import Arrows, Policy, arrow_type
from gridlab.core.support.arrays import Mask
from gridlab.core.world import shapes
from gridlab.core.world.cell import DX, DY, START, STAY, TERMINAL, UP, XY, Cell, show_cell
from gridlab.core.world.move import direction_between
from gridlab.core.world.world import World, carry_over

_TURNS = sorted(range(len(DX)), key=lambda d: (d == STAY, math.atan2(DX[d], DY[d]) % math.tau))
"""The order in which clicks turn an arrow: clockwise from up, and then to stay."""


@dataclass
class Stroke:
    tool: Tool
    erasing: bool
    adding: bool
    first: XY
    last: XY
    covered: Mask
    arrows: Arrows
    side: int
    moved: bool = False


class Editor(QObject):
    """Knows nothing of the mouse or the keys. Cells given to it may be off the grid."""

    world_painted = Signal(object)
    """A `World`, each time a stroke changes it. The owner answers with a new scene."""
    policy_painted = Signal(object)
    """A `Policy` in which cells that are not painted have no arrow."""
    stroke_finished = Signal()
    hint = Signal(str)
    """What to do next; empty when that no longer holds."""

    def __init__(self, parent: QObject, scene: Scene) -> None:
        super().__init__(parent)
        self.scene = scene
        self.tool = TOOLS["inspect"]
        self.stroke: Stroke | None = None
        self.entrance: XY | None = None
        """Of a portal that awaits its target."""
        self.side = UP
        """The side of the cell under the pointer on which a thin wall or gate would go."""

    def set_tool(self, tool: Tool) -> None:
        self.cancel()
        self.tool = tool
        if tool.shape == "fill":
            # The first fill imports SciPy, which would freeze the window in the middle of a click.
            threading.Thread(target=shapes.fill, args=(World.blank(1, 1), (1, 1))).start()

    def press(self, at: XY, erasing: bool = False, adding: bool = False) -> None:
        world, tool = self.scene.world, self.tool
        if tool.name == "inspect":
            return  # not even to erase: on a Mac, Ctrl with the left button is the right button
        if erasing and self.entrance:
            self.cancel()
            return
        if tool.name == "portal" and not erasing:
            self._place_portal(at)
            return
        if erasing and tool.shape not in ("path", "edge"):
            # A slip of the right button should not flood the world with floor.
            shape = tool.shape if tool.shape in ("line", "rectangle") else "brush"
            tool = replace(TOOLS["erase"], shape=shape, size=tool.size)
        arrows = np.zeros(world.shape, arrow_type(len(world.actions)))
        if self.scene.painted:
            carry_over(self.scene.painted.arrows, arrows)
        covered = np.zeros(world.shape, bool)
        self.stroke = Stroke(tool, erasing, adding, at, at, covered, arrows, self.side)
        if tool.shape == "fill":
            if world.contains(at):
                self._cover(self.stroke, shapes.fill(world, at))
        else:
            self._extend(self.stroke, [at])

    def drag(self, at: XY) -> None:
        if not (stroke := self.stroke) or stroke.tool.shape == "point":
            return
        if stroke.tool.shape == "edge":
            # It keeps to the line on which it began.
            at = (stroke.first[0], at[1]) if DX[stroke.side] else (at[0], stroke.first[1])
        if at != stroke.last:
            path = shapes.line(stroke.last, at)
            if self.cuts_corners and direction_between(stroke.last, at) is not None:
                path = [stroke.last, at]
            stroke.last, stroke.moved = at, True
            self._extend(stroke, path)

    @property
    def cuts_corners(self) -> bool:
        """Whether a drag may go from a cell straight to one at its corner."""
        return self.tool.shape == "path" and max(self.scene.world.directions) > STAY

    def release(self) -> None:
        if not (stroke := self.stroke):
            return
        world, tool = self.scene.world, stroke.tool
        if tool.name == "policy":
            if not stroke.moved and not stroke.erasing and world.contains(stroke.first):
                ways = world.directions
                turns = [1 << ways.index(way) for way in _TURNS if way in ways]
                now = int(stroke.arrows.flat[world.index(stroke.first)])
                turn = (turns.index(now) + 1) % len(turns) if now in turns else 0
                self._point(stroke, {stroke.first: turns[turn]})
        elif tool.shape == "line":
            path = shapes.line(stroke.first, stroke.last)
            self._cover(stroke, shapes.brush(world, path, tool.size))
        elif tool.shape == "rectangle":
            self._cover(stroke, shapes.rectangle(world, stroke.first, stroke.last))
        self._finish()

    def cancel(self) -> None:
        """Drop what is only previewed. What the brush has painted stays."""
        if self.entrance:
            self.entrance = None
            self.hint.emit("")
        if self.stroke:
            self._finish()

    def _finish(self) -> None:
        self.stroke = None
        self.stroke_finished.emit()

    def _extend(self, stroke: Stroke, path: list[XY]) -> None:
        if stroke.tool.name == "policy":
            if stroke.erasing:
                self._point(stroke, dict.fromkeys(path, 0))
            else:
                ways = self.scene.world.directions
                steps = {at: direction_between(at, to) for at, to in pairwise(path)}
                self._point(
                    stroke, {at: 1 << ways.index(way) for at, way in steps.items() if way in ways}
                )
        elif stroke.tool.shape in ("brush", "point", "edge"):
            self._cover(stroke, shapes.brush(self.scene.world, path, stroke.tool.size))

    def _cover(self, stroke: Stroke, cells: Mask) -> None:
        if not cells.any():
            return
        # The whole stroke is painted each time, so none of it is lost if the owner answers late.
        stroke.covered |= cells
        world, name = self.scene.world, stroke.tool.name
        if stroke.tool.shape == "edge":
            leaving = stroke.erasing or name == "gate"
            self._offer(set_edges(world, stroke.covered, stroke.side, leaving, stroke.erasing))
            return
        if name in ("erase", "wall"):
            world = open_edges(world, stroke.covered)
        if name == "start" and not stroke.adding:
            world = world.paint(world.kinds == START, lambda cell: replace(cell, start=False))
        self._offer(world.paint(stroke.covered, stroke.tool.apply))

    def _offer(self, world: World) -> None:
        # Painting only ever appends to the palette, so equal tiles are equal cells.
        if not np.array_equal(world.tiles, self.scene.world.tiles):
            self.world_painted.emit(world)

    def _point(self, stroke: Stroke, wanted: dict[XY, int]) -> None:
        world, arrows = self.scene.world, stroke.arrows.copy()
        for at, bits in wanted.items():
            if world.contains(at) and world[at].kind < TERMINAL:
                arrows.flat[world.index(at)] = bits
        if not np.array_equal(arrows, stroke.arrows):
            stroke.arrows = arrows
            self.policy_painted.emit(Policy(arrows))

    def _place_portal(self, at: XY) -> None:
        world, entrance = self.scene.world, self.entrance
        if not world.contains(at):
            return
        if entrance is None:
            self.entrance = at
            self.hint.emit(f"Now click where the portal at {show_cell(at)} leads. Esc cancels.")
        elif at == entrance:
            self.cancel()
        elif world[at].wall or world[at].door:
            what = "wall" if world[at].wall else "door"
            self.hint.emit(
                f"A portal cannot lead into the {what} at {show_cell(at)}. Pick another."
            )
        else:
            self.cancel()
            old = world[entrance]
            reward = old.reward if old.kind < TERMINAL else None
            self._offer(world.paint(entrance, Cell(portal=at, reward=reward, barred=old.barred)))
            self._finish()
