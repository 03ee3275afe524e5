"""What each sign of a map most likely means, and whether that is plain enough to go unasked."""

import re
from typing import NamedTuple

from gridlab.core.formats.maps.grid import EMPTY, SPACE, STANDARD_SIGNS, SignGrid
from gridlab.core.formats.sheets import number_in


class Guess(NamedTuple):
    kind: str
    plain: bool = False


def _by_sign(**signs: str) -> dict[str, str]:
    return {sign: kind for kind, listed in signs.items() for sign in listed.split()}


_PLAIN = _by_sign(
    floor=". _ · □ ⬜ floor free open light",
    wall="# % █ ■ ⬛ wall block blocked obstacle dark",
    start="s start",
    goal="+ g goal",
    pit="- − pit",
    cliff="cliff",
    coin="coin",
)
_LIKELY = _by_sign(
    floor=f"o f {SPACE} {EMPTY}",
    wall="x * w | = none null nan grey",
    start="a p r @ i agent robot green 🤖",
    goal="b e t end exit finish red 🏁",
    pit="h l ! hole lava trap fire 🔥",
    cliff="c",
    coin="$ yellow 💰",
    key="k key",
    door="d door",
)
_PAC_MAN = _by_sign(wall="%", start="P", coin=".", ghost="G", floor=SPACE)
_WALLS_IF_ALONE = ("x", "*", "none", "null", "nan")

VOCABULARY = frozenset({*_PLAIN, *_LIKELY})

# The legend that a handout prints beside its map, such as `S = start, # = wall`.
_ENTRY = r"""["'`]?(?P<sign>[^\s"'`])["'`]?(?: *[=:] *| +(?:-|–|is|are|means) +)"""
_MEANING = r"(?P<meaning>(?!true|false)[A-Za-z]{2}[^=:\n]*?|an? [^=:\n]*?)"
_ENTRIES = re.compile(rf"{_ENTRY}{_MEANING}(?=[,;] *\S+(?: *[=:]| +is )|\)? *$)")
_BEGINNING = re.compile(
    rf"(?i:^ *(?:(?:legend|key|where)\b:? *|[-*•] |\()?| \()(?={_ENTRY}{_MEANING}(?:[,;]|$))", re.M
)
_LONGEST = 100_000
"""A text with more characters was made by a program, and is not searched."""


def is_coded(grid: SignGrid) -> bool:
    """Whether the numbers are all single digits with no floor beside them, and so may be names."""
    numbers = [sign for sign in grid.signs if number_in(sign) is not None]
    digits = all(number_in(sign) in range(10) and sign[0] != "+" for sign in numbers)
    floor = any(_PLAIN.get(sign.lower()) == "floor" for sign in grid.signs)
    return digits and not (floor and grid.divided)


def guess_signs(grid: SignGrid) -> dict[str, Guess]:
    """The commonest sign first."""
    counts = grid.counts()
    if {"%", "P"} <= counts.keys():
        likely = {"o": "coin"} | dict.fromkeys("1234", "ghost")
        return {s: Guess(_PAC_MAN.get(s) or likely.get(s, "floor"), s in _PAC_MAN) for s in counts}
    guesses = {sign: _by_itself(sign) for sign in counts}
    guesses |= _numbers(grid, counts, guesses)
    guesses |= _walls(counts, guesses)
    guesses |= _blanks(grid, guesses)
    # Two signs for one thing, such as S and s, were probably meant to differ.
    for sign in counts:
        if sign != sign.upper() and sign.upper() in counts:
            guesses[sign] = Guess(guesses[sign].kind)
    return guesses


def _by_itself(sign: str) -> Guess:
    key = re.sub(r"^([#█])\1+$", r"\1", sign.lower())  # a wall is drawn as wide as its cell
    return Guess(_PLAIN.get(key) or _LIKELY.get(key, "floor"), key in _PLAIN)


def guess_from_legend(meaning: str, otherwise: Guess) -> Guess:
    """A legend's word for a sign is plain if it names one kind, and no number goes with it."""
    words = re.findall(r"[a-z]{3,}?(?=(?:s|ing)?\b)", meaning.lower())
    named = {guess for word in words if word in VOCABULARY and (guess := _by_itself(word))}
    if len({guess.kind for guess in named}) != 1:
        return Guess(otherwise.kind)
    kind, plain = max(named)
    return Guess(kind, (plain or otherwise == (kind, True)) and not re.search(r"\d|\bno", meaning))


def _plainly(kind: str, guesses: dict[str, Guess]) -> list[str]:
    return [sign for sign, guess in guesses.items() if guess == (kind, True)]


def _numbers(grid: SignGrid, counts: dict[str, int], guesses: dict[str, Guess]) -> dict[str, Guess]:
    numbers = [sign for sign in counts if number_in(sign) is not None]
    if not numbers:
        return {}
    if is_coded(grid):
        usual = {0: "floor", 1: "wall"}
        rest = iter(["goal"] if _plainly("start", guesses) else ["start", "goal"])
        return {s: Guess(usual.get(int(number_in(s) or 0)) or next(rest, "pit")) for s in numbers}
    if floors := _plainly("floor", guesses):
        # A number that covers more of the map than the floor does is more likely a cost.
        return {s: Guess("terminal", counts[s] <= max(2, counts[floors[0]])) for s in numbers}
    living, *others = numbers
    blanks = counts.get(EMPTY, 0)
    walls = bool(_plainly("wall", guesses)) or any(s.lower() in _WALLS_IF_ALONE for s in counts)
    if blanks > counts[living] or (blanks and walls):
        return {s: Guess("terminal", walls and counts[s] < blanks) for s in numbers}
    same = [sign for sign in numbers if number_in(sign) == number_in(living)]
    return dict.fromkeys(others, Guess("terminal")) | dict.fromkeys(same, Guess("reward", True))


def _walls(counts: dict[str, int], guesses: dict[str, Guess]) -> dict[str, Guess]:
    if "|" in counts:  # a maze drawn with lines
        return {sign: Guess("wall") for sign in "+-" if sign in counts}
    ours = counts.keys() <= STANDARD_SIGNS.keys()
    if counts.get("-", 0) > 1 and not (ours or _plainly("floor", guesses) or SPACE in counts):
        return {"-": Guess("floor")}
    # X and * also mark the spot, so they are plain only with no other wall, and not as the one aim.
    marks = [sign for sign in counts if sign.lower() in _WALLS_IF_ALONE]
    aims = any(guess.kind in ("goal", "terminal") for guess in guesses.values())
    if _plainly("wall", guesses):
        return {sign: Guess("wall" if aims else "goal") for sign in marks}
    return {sign: Guess("wall", len(marks) == 1 and (aims or counts[sign] > 1)) for sign in marks}


def _blanks(grid: SignGrid, guesses: dict[str, Guess]) -> dict[str, Guess]:
    """A blank is whichever of floor and wall has no sign of its own."""
    blanks = [sign for sign in (SPACE, EMPTY) if sign in guesses]
    floor = bool(_plainly("floor", guesses) or _plainly("reward", guesses))
    wall = bool(_plainly("wall", guesses))
    found = {}
    for sign in blanks:
        # `empty` beside `space` is a row that stops short.
        plain = floor != wall and not (sign == EMPTY and grid.has_gap()) and sign == blanks[0]
        if sign == SPACE and floor:
            plain = False
        found[sign] = Guess("wall" if floor and not wall else "floor", plain)
    return found


def split_legend(text: str) -> tuple[str, dict[str, str]]:
    """The text without its legend, and what the legend says of each sign."""
    if len(text) > _LONGEST:
        return text, {}
    lines = text.split("\n")
    legend: dict[str, str] = {}
    for n, line in enumerate(lines):
        if len(line) < 500 and (found := _BEGINNING.search(line)):
            entries = {e["sign"]: e["meaning"] for e in _ENTRIES.finditer(line, found.end())}
            legend |= entries
            lines[n] = line[: found.start()].rstrip() if entries else line
    return "\n".join(lines), legend
