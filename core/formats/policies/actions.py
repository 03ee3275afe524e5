"""A policy from the word that a file has for each state."""

import re
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from gridlab.core.formats.notation import EITHER
from gridlab.core.formats.numbering import ActionOrder, unclear_numbering
from gridlab.core.formats.policies.sources import ANOTHER_WORLD
from gridlab.core.formats.sheets import sheet_text
from gridlab.core.mdp.policy import Arrows, arrow_type
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.spelling import move_named
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.files import located
from gridlab.core.world.cell import TERMINAL, WALL
from gridlab.core.world.world import World

_Place = Callable[[int], str]
"""Says where in the file a state's word is."""

NO_ACTION = frozenset(
    {"", "-1", "−1", "-", "–", ".", "none", "null", "nan", "na", "n/a", "exit", "*", "#"}
)


def arrows_of_words(
    words: list[str], problem: Problem, order: ActionOrder, assumed: bool, place: _Place
) -> Arrows:
    """`order` names the actions that numbers stand for, if that is known.

    If not, and the problem's own order may not be `assumed`, a number gets a question.
    """
    if isinstance(problem, World):
        return _on_board(words, problem, order, assumed, place)
    arrows = np.zeros(len(words), arrow_type(problem.mdp.n_actions))
    read = cache(lambda word, names: _named_arrows(_tidy(word), names, order is not None))
    try:
        for s, word in enumerate(words):
            if names := problem.layout.action_names(s):
                arrows[s] = read(word, names)
    except GridlabError as error:
        raise GridlabError(f"{place(s)}: {error}") from None
    return arrows


def _tidy(word: str) -> str:
    return re.sub(r"^(-?\d+)[.,]0*$", r"\1", sheet_text(word.strip()))


def _named_arrows(word: str, names: Sequence[str], numbered: bool) -> int:
    if word not in names and word.lower() in NO_ACTION:
        return 0
    arrows, lower = 0, [name.lower() for name in names]
    for part in [word] if word in names else map(str.strip, word.split(EITHER.strip())):
        if part in names or lower.count(part.lower()) == 1:
            arrows |= 1 << (names.index(part) if part in names else lower.index(part.lower()))
        elif numbered and part in map(str, range(len(names))):
            arrows |= 1 << int(part)
        else:
            raise unknown("action", part, names[:20])
    return arrows


def _on_board(
    words: list[str], world: World, order: ActionOrder, assumed: bool, place: _Place
) -> Arrows:
    numbers: dict[str, int] = {}
    which = np.array([numbers.setdefault(word, len(numbers)) for word in words])
    spelt = [_parts(word) for word in numbers]
    kinds = np.resize(world.kinds, len(which))
    used, firsts = np.unique(np.where(kinds < TERMINAL, which, -1), return_index=True)
    parts = {part for n in used[used >= 0] for part in spelt[n]}
    # Beside other spellings, S would be a start and W a wall.
    compass = all(re.fullmatch("[nesw]{1,2}|stay", part) for part in parts)

    def is_action(part: str) -> bool:
        return part.isdecimal() or (
            bool(move_named(part)) and (compass or part not in ("s", "w", "e", "n"))
        )

    acts = np.array([bool(parts) and all(map(is_action, parts)) for parts in spelt])[which]
    walls = kinds == WALL
    # A program's table has an action everywhere. One on only some walls was made for other walls.
    for s in np.flatnonzero(acts & walls & ~acts[walls].all())[:1].tolist():
        raise GridlabError(
            f"The policy has an action for {world.layout.show(s)}, which is a wall here. "
            + ANOTHER_WORLD
        )
    foreign = not assumed or acts[kinds >= TERMINAL].any()
    if order is None and foreign and any(part.isdecimal() for part in parts):
        raise unclear_numbering(world)
    names = {str(a): name for a, name in enumerate(order or world.actions)}
    arrows = np.zeros(len(spelt), arrow_type(len(world.actions)))
    for n, first in zip(used[used >= 0], firsts[used >= 0].tolist(), strict=True):
        for part in spelt[n]:
            name = names.get(part) or (is_action(part) and move_named(part))
            with located(place(first)):
                if name not in world.actions:
                    raise GridlabError(
                        f"{name or words[first]!r:.40} is not an action here. "
                        f"Write {', '.join(world.actions)}, or arrows for them."
                    )
            arrows[n] |= 1 << world.actions.index(str(name))
    return arrows[which] * (kinds < TERMINAL)  # type: ignore[no-any-return]


def _parts(word: str) -> list[str]:
    """Of `up`, `U`, `↑` or `0`, or of several such as `up right`."""
    typed = re.sub(r"(?<=[^\W\d])\+(?=\w)|\ufe0f", " ", _tidy(word).lower())
    return [] if typed in NO_ACTION else re.findall(r"\w+(?:-\w+)?|[^\s,;/|]", typed)
