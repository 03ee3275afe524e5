"""A world from a grid of signs: at once where their meaning is plain, and otherwise by asking."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from gridlab.core.formats.maps.grid import EMPTY, SPACE, SignGrid
from gridlab.core.formats.maps.guessing import Guess, guess_from_legend, guess_signs, is_coded
from gridlab.core.formats.maps.kinds import KINDS, Signs, cell_of
from gridlab.core.formats.maps.lake import LAKE_KINDS, is_lake, with_lake_rules
from gridlab.core.formats.sheets import number_in
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.files import located
from gridlab.core.support.shell import shell_command
from gridlab.core.world.cell import Cell
from gridlab.core.world.world import World

NUMBERS = "numbers"
"""Stands for every number that has no meaning of its own."""
MOST_ASKED = 12
"""With more numbers than this in doubt, they are asked about together."""

_GAP = "Its empty rows and columns count as cells, so delete any that are only a margin."


@dataclass(frozen=True, eq=False)
class SignedMap:
    grid: SignGrid
    name: str
    overruled: dict[str, Guess] = field(default_factory=dict)
    """Guesses that rest on more than the grid."""

    @cached_property
    def guesses(self) -> dict[str, Guess]:
        if is_lake(self.grid):
            return {sign: Guess(LAKE_KINDS[sign.upper()], True) for sign in self.grid.counts()}
        guesses = guess_signs(self.grid) | self.overruled
        doubtful = {s for s, g in guesses.items() if not g.plain and number_in(s) is not None}
        if len(doubtful) <= MOST_ASKED:
            return guesses
        return {s: g for s, g in guesses.items() if s not in doubtful} | {NUMBERS: Guess("reward")}

    def meanings(self, signs: Signs) -> dict[str, str | Cell]:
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

    def world(self, signs: Signs) -> World:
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
        return with_lake_rules(world) if is_lake(self.grid) else world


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
    grid: SignGrid, name: str, signs: Signs, legend: Mapping[str, str] | None = None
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
        return UnclearMap(found, doubts, _GAP * grid.has_gap()) if doubts else world
    overruled = found.overruled | dict.fromkeys(floors, Guess("floor"))
    states = world.layout.situations.show_states(world.layout.open_cells)
    why = f"Coins and ghosts multiply the states: as drawn it has {states}, past the limit."
    smaller = replace(found, overruled=overruled)
    return UnclearMap(smaller, doubts | floors, why, None if doubts else world)


def _to_fit_the_limit(
    found: SignedMap, world: World, signs: Signs, unsettled: dict[str, Guess]
) -> dict[str, str]:
    """The coins and then the ghosts that would have to be floor, as in a full Pac-Man layout."""
    floors: dict[str, str] = {}
    plain = (s for kind in ("coin", "ghost") for s in unsettled if unsettled[s] == (kind, True))
    for sign in plain:
        if world.layout.refusal:
            floors[sign] = "floor"
            world = found.world({**signs, **floors})
    return {} if floors and world.layout.refusal else floors
