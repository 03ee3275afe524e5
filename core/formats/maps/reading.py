"""A world from a grid of signs: at once where their meaning is plain, and otherwise by asking."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from gridlab.core.formats.maps.grid import EMPTY, SPACE, SignGrid, rows_of, tiles_of
from gridlab.core.formats.maps.guessing import Guess, guess_from_legend, guess_signs, is_coded
from gridlab.core.formats.maps.kinds import KINDS, SignMeanings, cell_of
from gridlab.core.formats.sheets import number_in
from gridlab.core.formats.worlds.builtin import builtin_world
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.files import located
from gridlab.core.support.shell import shell_command
from gridlab.core.world.cell import Cell
from gridlab.core.world.world import RULES, World

NUMBERS = "numbers"
"""Stands for every number that has no meaning of its own."""
MOST_ASKED = 12
"""With more numbers than this in doubt, they are asked about together."""

_LAKE_KINDS = {"F": "floor", "S": "start", "H": "terminal", "G": "goal"}


@dataclass(frozen=True, eq=False)
class SignedMap:
    grid: SignGrid
    name: str
    overruled: dict[str, Guess] = field(default_factory=dict)
    """Guesses that rest on more than the grid."""

    @property
    def _is_lake(self) -> bool:
        letters = {sign.upper() for sign in self.grid.signs}
        return letters <= _LAKE_KINDS.keys() and not letters.isdisjoint("FH")

    @cached_property
    def guesses(self) -> dict[str, Guess]:
        if self._is_lake:
            return {sign: Guess(_LAKE_KINDS[sign.upper()], True) for sign in self.grid.counts()}
        guesses = guess_signs(self.grid) | self.overruled
        doubtful = {s for s, g in guesses.items() if not g.plain and number_in(s) is not None}
        if len(doubtful) <= MOST_ASKED:
            return guesses
        return {s: g for s, g in guesses.items() if s not in doubtful} | {NUMBERS: Guess("reward")}

    def meanings(self, signs: SignMeanings) -> dict[str, str | Cell]:
        """`signs` by the map's own spelling of each: 1 also names +1 and 1.0."""
        meanings: dict[str, str | Cell] = {}
        for given, meaning in signs.items():
            sign = {" ": SPACE, "": EMPTY}.get(str(given), str(given))
            number = number_in(sign)
            if sign == NUMBERS:
                rest = [s for s, g in self.guesses.items() if not g.plain]
                rest = [s for s in rest if number_in(s) is not None]
                meanings = dict.fromkeys([NUMBERS, *rest], meaning) | meanings
                continue
            same = [s for s in self.grid.signs if number is not None and number_in(s) == number]
            if not same and sign not in self.grid.signs:
                raise unknown("sign", sign, list(self.guesses)[: 2 * MOST_ASKED])
            meanings = dict.fromkeys(same, meaning) | meanings
            if sign in self.grid.signs:
                meanings[sign] = meaning
        return meanings

    def world(self, signs: SignMeanings) -> World:
        """With a guess for each sign that `signs` leaves out."""
        meanings = {sign: guess.kind for sign, guess in self.guesses.items()} | self.meanings(signs)
        coded, cells = is_coded(self.grid), {}
        for sign in self.grid.counts():
            with located(f"The sign {sign!r:.40}"):
                cells[sign] = cell_of(meanings.get(sign) or meanings[NUMBERS], sign, coded)
        rules = {}
        walked = [cell for cell in cells.values() if cell == Cell(reward=cell.reward)]
        if walked and Cell() not in walked:  # with no plain floor, the commonest reward is its own
            rules = {"living_reward": walked[0].reward}
            cells = {sign: Cell() if cell == walked[0] else cell for sign, cell in cells.items()}
        places = {cell: n for n, cell in enumerate(dict.fromkeys(cells.values()))}
        tiles = np.array([places[cells[sign]] for sign in self.grid.signs], np.int32)
        world = World(tiles[self.grid.tiles], tuple(places), self.name).replace(**rules)
        return _with_lake_rules(world) if self._is_lake else world


class UnclearMap(GridlabError):
    """A map with signs whose meaning is not plain. Pass `signs` to `load` or `parse`."""

    def __init__(
        self, found: SignedMap, guesses: dict[str, str], why: str, as_drawn: World | None = None
    ) -> None:
        self.map, self.why = found, why
        self.guesses = guesses
        """The likeliest kind for each sign in doubt. It can be passed as `signs`."""
        self.as_drawn = as_drawn
        """The world, if its signs are plain and the only trouble is its number of states."""
        shown = dict(list(guesses.items())[:MOST_ASKED])
        names = ", ".join(f"{sign!r:.20}" for sign in shown) + " …" * (len(guesses) > len(shown))
        words = [word for s, kind in shown.items() for word in ("--sign", f"{s:.20}={kind}")]
        options = f"{shell_command(words)} (in Python, signs={{sign: kind}})"
        advice = (
            f"Say what these signs of the map stand for: {names}. A guess, to check: {options}. "
            f"The kinds are {', '.join(KINDS)}; goal:10 sets a reward."
        )
        if as_drawn is not None:
            advice = f"To open it with {names} as floor, add {options}. Then give it a --goal X,Y."
        super().__init__(f"{why} {advice}".lstrip())


def read_map(
    grid: SignGrid, name: str, signs: SignMeanings, legend: Mapping[str, str] | None = None
) -> World | UnclearMap:
    found = SignedMap(grid, name)
    if told := {s: words for s, words in (legend or {}).items() if s in found.guesses}:
        overruled = {s: guess_from_legend(words, found.guesses[s]) for s, words in told.items()}
        found = replace(found, overruled=overruled)
    settled = found.meanings(signs)
    unsettled = {s: guess for s, guess in found.guesses.items() if s not in settled}
    doubts = {s: guess.kind for s, guess in unsettled.items() if not guess.plain}
    world = found.world(signs)
    if not (floors := _to_fit_the_limit(found, world, signs, unsettled)):
        return UnclearMap(found, doubts, _hint(grid)) if doubts else world
    overruled = found.overruled | dict.fromkeys(floors, Guess("floor"))
    states = world.layout.situations.show_states(world.layout.open_cells)
    why = f"Coins and ghosts multiply the states: as drawn it has {states}, past the limit."
    smaller = replace(found, overruled=overruled)
    return UnclearMap(smaller, doubts | floors, why, None if doubts else world)


def _hint(grid: SignGrid) -> str:
    if grid.has_gap():
        return "Its empty rows and columns count as cells, so delete any that are only a margin."
    is_number = np.array([number_in(sign) is not None for sign in grid.signs])[grid.tiles]
    if is_number.shape[1] == 5 and is_number[:, 3:].all() and not is_number[:, 1].any():
        return "If this is a table of an MDP, put the line s,a,s_next,p,r above it."
    return ""


def _to_fit_the_limit(
    found: SignedMap, world: World, signs: SignMeanings, unsettled: dict[str, Guess]
) -> dict[str, str]:
    """The coins and then the ghosts that would have to be floor, as in a full Pac-Man layout."""
    floors: dict[str, str] = {}
    plain = (s for kind in ("coin", "ghost") for s in unsettled if unsettled[s] == (kind, True))
    for sign in plain:
        if world.layout.refusal:
            floors[sign] = "floor"
            world = found.world({**signs, **floors})
    return {} if floors and world.layout.refusal else floors


def _with_lake_rules(world: World) -> World:
    lake = builtin_world("frozen-lake")
    return world.replace(**{rule: getattr(lake, rule) for rule in RULES})


def frozen_lake(desc: Iterable[object], is_slippery: bool = True) -> World:
    """The world for a `desc` such as `["SF", "HG"]`, or for an environment's `desc` array."""
    if not isinstance(desc, Iterable):
        raise GridlabError(f'A desc is rows of S, F, H and G like ["SF", "HG"], not {desc!r:.40}.')
    text = _text(desc) if isinstance(desc, str | bytes) else "\n".join(map(_text, desc))
    tiles = tiles_of(rows_of(text), _LAKE_KINDS, "A lake has only S, F, H and G.")
    cells = tuple(cell_of(kind, sign, coded=False) for sign, kind in _LAKE_KINDS.items())
    world = _with_lake_rules(World(tiles, cells, "Frozen lake"))
    return world if is_slippery else world.replace(noise=0)


def _text(letters: object) -> str:
    if isinstance(letters, bytes):
        return letters.decode(errors="replace")
    if isinstance(letters, Iterable) and not isinstance(letters, str):
        return "".join(map(_text, letters))
    return str(letters)
