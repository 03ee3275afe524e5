"""The keys that drive the robot."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from gridlab.core.world.cell import STAY
from gridlab.core.world.world import World

_KEYS = (
    ("Up", "8"),
    ("Right", "6"),
    ("Down", "2"),
    ("Left", "4"),
    ("S", "Period", "Clear", "5"),
    ("E", "PageUp", "9"),
    ("C", "PageDown", "3"),
    ("Z", "End", "1"),
    ("Q", "Home", "7"),
)
"""By direction. Digits are those of the number pad, which sends the named keys without NumLock."""
_DIRECTIONS = {
    getattr(Qt.Key, f"Key_{name}"): (direction, name.isdigit())
    for direction, names in enumerate(_KEYS)
    for name in names
}


def action_for(event: QKeyEvent, world: World) -> int | None:
    """The number of the action that a key asks for, if the world has it."""
    keypad = Qt.KeyboardModifier.KeypadModifier
    direction, digit = _DIRECTIONS.get(event.key(), (-1, False))
    if event.modifiers() & ~keypad or (digit and not event.modifiers() & keypad):
        return None
    return world.directions.index(direction) if direction in world.directions else None


def driving_help(world: World, verb: str = "Drive") -> str:
    ways = ["the arrow keys"]
    ways += ["Q, E, Z and C for the diagonals"] * (max(world.directions) > STAY)
    ways += ["S to stay"] * (STAY in world.directions)
    return f"{verb} with {', '.join(ways)}."
