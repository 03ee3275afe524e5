"""The tools, and what each makes of a cell."""

from dataclasses import dataclass, replace
from typing import Any

from gridlab.core.world.cell import DX, DY, KEY_COLOURS, MAX_REWARD, MAX_WIND, START, UP, Cell

SHAPES = ("brush", "line", "rectangle", "fill")
"""Those that the user can choose among. Other tools work on a `point`, an `edge` or a `path`."""


@dataclass(frozen=True)
class Amount:
    """The number that a tool paints."""

    label: str
    low: float = -MAX_REWARD
    high: float = MAX_REWARD
    whole: bool = False


@dataclass(frozen=True)
class Tool:
    name: str
    group: str
    """The tools of a group share a place in the strip."""
    key: str
    hint: str
    amount: Amount | None = None
    value: float = 0.0
    shape: str = "brush"
    size: int = 1
    direction: int = UP
    """Of the wind."""
    colour: str = KEY_COLOURS[0]
    """Of a key or door."""

    @property
    def title(self) -> str:
        return "Pay tile" if self.name == "reward" else self.name.replace("-", " ").capitalize()

    @property
    def art(self) -> str:
        arts = {
            "wall": "bricks",
            "cliff": "chasm",
            "gate": "one-way",
            "gusts": "squall",
            "reward": "thorns" if self.value < 0 else "reward",
            "key": f"key-{self.colour}",
            "door": f"door-{self.colour}",
        }
        return arts.get(self.name, self.name)

    def apply(self, cell: Cell) -> Cell:
        """What painting makes of `cell`. A reward and weather can lie under other things."""
        plain = cell.kind <= START
        floor = Cell(barred=cell.barred)

        def placed(**thing: Any) -> Cell:
            under = replace(floor, reward=cell.reward, noise=cell.noise, wind=cell.wind)
            return replace(under if plain else floor, **thing)

        match self.name:
            case "wall":
                return Cell(wall=True)
            case "goal" | "pit":
                return replace(floor, terminal=True, reward=self.value)
            case "cliff":
                return replace(floor, cliff=True, reward=self.value)
            case "start":
                return placed(start=True)
            case "coin":
                return placed(coin=self.value)
            case "ghost" | "moving-goal":
                return placed(ghost=self.value)
            case "key" | "door":
                return placed(**{self.name: self.colour})
            case "reward":
                return replace(cell if plain or cell.portal else floor, reward=self.value)
            # Weather means nothing on the other kinds, so a sweep of it leaves them standing.
            case "ice":
                return replace(cell, noise=self.value) if plain else cell
            case "wind" | "gusts":
                strengths = [int(self.value) + n for n in _SPREADS[self.name]]
                pushes = [(DX[self.direction] * n, DY[self.direction] * n) for n in strengths]
                return replace(cell, wind=pushes) if plain else cell
        return Cell()


_SPREADS = {"wind": (0,), "gusts": (-1, 0, 1)}
"""Gusts are those of Sutton and Barto's exercise 6.10."""
_PAYS = Amount("Pays")
_STRENGTH = Amount("Strength", 0, MAX_WIND - 1, whole=True)
TOOLS = {
    tool.name: tool
    for tool in (
        Tool(
            "inspect",
            "inspect",
            "I",
            "Click a cell to see why it has its value. Scroll to zoom, drag to pan.",
            shape="point",
        ),
        Tool("wall", "wall", "W", "Blocks the way. The right button erases."),
        Tool(
            "thin-wall",
            "wall",
            "Shift+W",
            "Click or drag along the line between cells.",
            shape="edge",
        ),
        Tool(
            "gate",
            "wall",
            "J",
            "A one-way gate. Click a cell near the side that it is to leave by.",
            shape="edge",
        ),
        Tool("coin", "coin", "C", "Pays once, and is gone until the next episode.", _PAYS, 1),
        Tool(
            "reward",
            "coin",
            "R",
            "Pays on every visit, so the robot may stay for ever.",
            _PAYS,
            0.02,
        ),
        Tool("goal", "goal", "G", "Pays once and ends the episode.", _PAYS, 1),
        Tool(
            "moving-goal",
            "goal",
            "Shift+G",
            "A goal that wanders. Catching it ends the episode.",
            _PAYS,
            1,
            "point",
        ),
        Tool("pit", "pit", "P", "Pays once and ends the episode.", _PAYS, -1),
        Tool(
            "cliff",
            "pit",
            "L",
            "A fall pays this and sends the robot back to a start.",
            _PAYS,
            -100,
        ),
        Tool(
            "ghost",
            "pit",
            "Shift+P",
            "Wanders at random. Meeting it ends the episode.",
            _PAYS,
            -1,
            "point",
        ),
        Tool("start", "start", "S", "Episodes begin here. Hold Shift to add another."),
        Tool("key", "key", "Y", "Opens the doors of its colour.", shape="point"),
        Tool("door", "key", "Shift+Y", "A wall, until the robot has the key of its colour."),
        Tool("portal", "key", "O", "Click the entrance, then where it leads.", shape="point"),
        Tool(
            "ice", "ice", "K", "Moves from here have their own noise.", Amount("Noise", 0, 1), 0.6
        ),
        Tool("wind", "ice", "B", "Pushes after each move.", _STRENGTH, 1),
        Tool("gusts", "ice", "Shift+B", "Pushes this far, or one more, or one less.", _STRENGTH, 1),
        Tool(
            "policy", "policy", "A", "Drag along a path, or click to turn an arrow.", shape="path"
        ),
        Tool("erase", "erase", "X", "Makes cells plain floor."),
    )
}
