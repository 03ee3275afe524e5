"""The tools, and what each makes of a cell."""

from dataclasses import dataclass, replace

from gridlab.core.world.cell import DX, DY, MAX_REWARD, MAX_WIND, UP, Cell

SHAPES = ("brush", "line", "rectangle", "fill")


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
    key: str
    hint: str
    amount: Amount | None = None
    value: float = 0.0
    shaped: bool = True
    """Whether `shape` and `size` apply."""
    shape: str = "brush"
    size: int = 1
    direction: int = UP
    """Of the wind."""

    @property
    def title(self) -> str:
        return self.name.capitalize()

    @property
    def art(self) -> str:
        if self.name == "reward" and self.value < 0:
            return "thorns"
        return {"wall": "bricks"}.get(self.name, self.name)

    @property
    def group(self) -> str:
        return {"cliff": "pit", "wind": "ice", "portal": "ice"}.get(self.name, self.name)

    def apply(self, cell: Cell) -> Cell:
        """What painting makes of `cell`. Rewards, ice, wind and a start can share one."""
        plain = not (cell.wall or cell.terminal or cell.cliff or cell.portal)
        match self.name:
            case "wall":
                return Cell(wall=True)
            case "goal" | "pit":
                return Cell(terminal=True, reward=self.value)
            case "cliff":
                return Cell(cliff=True, reward=self.value)
            case "start":
                return replace(cell if plain else Cell(), start=True)
            case "reward":
                return replace(cell if plain or cell.portal else Cell(), reward=self.value)
            # Weather means nothing on the other kinds, so a sweep of it leaves them standing.
            case "ice":
                return replace(cell, noise=self.value) if plain else cell
            case "wind":
                gust = DX[self.direction] * int(self.value), DY[self.direction] * int(self.value)
                return replace(cell, wind=gust) if plain else cell
        return Cell()


_PAYS = Amount("Pays")
TOOLS = {
    tool.name: tool
    for tool in (
        Tool(
            "inspect",
            "I",
            "Click a cell to see why it has its value. Scroll to zoom, drag to pan.",
            shaped=False,
        ),
        Tool("wall", "W", "Blocks the way. The right button erases."),
        Tool("reward", "C", "Pays on every visit, in place of the living reward.", _PAYS, 0.02),
        Tool("goal", "G", "Pays once and ends the episode.", _PAYS, 1),
        Tool("pit", "P", "Pays once and ends the episode.", _PAYS, -1),
        Tool("cliff", "L", "A fall pays this and sends the robot back to a start.", _PAYS, -100),
        Tool("start", "S", "Episodes begin here. Hold Shift to add another."),
        Tool("ice", "K", "Moves from here have their own noise.", Amount("Noise", 0, 1), 0.6),
        Tool(
            "wind",
            "B",
            "Pushes after each move.",
            Amount("Strength", 0, MAX_WIND, whole=True),
            1,
        ),
        Tool("portal", "O", "Click the entrance, then where it leads.", shaped=False),
        Tool("policy", "A", "Drag along a path, or click to turn an arrow.", shaped=False),
        Tool("erase", "X", "Makes cells plain floor."),
    )
}
