"""Writing a world file that reads back as the same world, and that a person can edit."""

import string
from collections import Counter
from collections.abc import Iterator
from itertools import chain

import numpy as np
import tomli_w

from gridlab.core.formats.maps.grid import STANDARD_SIGNS, draw
from gridlab.core.formats.worlds.toml_reader import FORMAT
from gridlab.core.world.cell import ACTIONS, CLIFF, KING_ACTIONS, PORTAL, TERMINAL, Cell
from gridlab.core.world.world import RULES, World

# Past the keyboard come Chinese characters: 70,000 signs that no editor
# normalises. A sign covers any number of cells, where each [[cell]] table covers one.
_CODE_RANGES = ((0x4E00, 0xA000), (0x3400, 0x4DC0), (0x20000, 0x2A6E0))


def world_text(world: World) -> str:
    """The world as TOML."""
    signs = choose_signs(world)
    labels = {"name": world.name} | (
        {"description": world.description} if world.description else {}
    )
    rules = {rule: getattr(world, rule) for rule in RULES}
    if world.actions == KING_ACTIONS:
        rules["actions"] = "king"
    elif world.actions == ACTIONS:
        del rules["actions"]
    # The oldest format that holds the world, so that the most versions of Gridlab can open it.
    used = (world.palette[tile] for tile in np.flatnonzero(np.bincount(world.tiles.ravel())))
    newer = "actions" in rules or any(c.has_item or c.barred or len(c.gusts) > 1 for c in used)
    lines = [
        tomli_w.dumps({"format": FORMAT if newer else 1, **labels}).rstrip("\n"),
        *(f"{rule} = {_value(value)}" for rule, value in rules.items()),
        f"map = '''\n{draw(world.tiles, (signs.get(cell, '.') for cell in world.palette))}'''",
    ]
    legend = [
        f'"{sign}" = {{ {", ".join(_keys(cell))} }}'
        for cell, sign in signs.items()
        if sign not in ".#S"
    ]
    if legend:
        lines += ["", "[legend]", *legend]
    for s in np.flatnonzero(world.layer(lambda cell: cell not in signs, bool)).tolist():
        at = world.xy(s)
        lines += ["", "[[cell]]", f"at = {_value(at)}", *_keys(world[at])]
    return "\n".join(lines) + "\n"


def choose_signs(world: World) -> dict[Cell, str]:
    """A sign for each kind of cell in use, the commonest first, for as long as signs last."""
    counts: Counter[Cell] = Counter()
    for cell, count in zip(world.palette, np.bincount(world.tiles.ravel()).tolist(), strict=False):
        if count:
            counts[cell] += count
    signs = {cell: sign for sign, cell in STANDARD_SIGNS.items() if cell in counts}
    taken = {*".#S", *signs.values()}
    spare = (sign for sign in _spare_signs() if sign not in taken)
    for cell in sorted(counts.keys() - signs.keys(), key=lambda c: (-counts[c], _keys(c))):
        sign = next((s for s in _suggestive_signs(cell) if s not in taken), None) or next(spare, "")
        if not sign:
            break
        signs[cell] = sign
        taken.add(sign)
    return signs


def _suggestive_signs(cell: Cell) -> str:
    reward = cell.reward or 0
    if cell.kind == TERMINAL:
        return "+G" if reward > 0 else "-X" if reward < 0 else "T"
    if cell.kind in (CLIFF, PORTAL):
        return "C" if cell.cliff else "PQR"
    if cell.has_item:
        return "kjlm" if cell.key else "DEFH" if cell.door else "g" if cell.coin is None else "c"
    x, y = map(sum, zip(*cell.gusts, strict=True))
    if x or y:
        return (">" if x > 0 else "<") if x else "^" if y > 0 else "v"
    if cell.barred and not cell.start:
        return "|_" if {"left", "right"} & set(cell.barred) else "_|"
    return "s" if cell.start else "~" if cell.noise is not None else "$" if reward > 0 else "!"


def _spare_signs() -> Iterator[str]:
    beyond = (chr(code) for low, high in _CODE_RANGES for code in range(low, high))
    return chain(string.ascii_letters, string.digits, beyond)


def _keys(cell: Cell) -> list[str]:
    return [f"{key} = {_value(value)}" for key, value in cell.given().items()]


def _value(value: object) -> str:
    """A rule or a cell's field, on one line. `repr` keeps every digit of a float."""
    if hasattr(value, "_asdict"):
        return f"{{ {', '.join(f'{key} = {w!r}' for key, w in value._asdict().items())} }}"
    if isinstance(value, str):
        return f'"{value}"'
    if isinstance(value, tuple):
        return f"[{', '.join(map(_value, value))}]"
    return repr(value).lower()
