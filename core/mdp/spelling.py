"""The ways in which people write moves, and how Gridlab shows them."""

import re
from collections.abc import Sequence

from gridlab.core.support.errors import GridlabError, unknown

MAX_ACTIONS = 10_000
"""In a list of them."""

_SPELLINGS = {
    "up": "↑ u n ^ north",
    "right": "→ r e > east",
    "down": "↓ d s v south",
    "left": "← l w < west",
    "stay": "• wait noop",
    "up-right": "↗ ne north-east",
    "down-right": "↘ se south-east",
    "down-left": "↙ sw south-west",
    "up-left": "↖ nw north-west",
}
ARROW_OF = {move: spellings[0] for move, spellings in _SPELLINGS.items()}
_MOVES = {
    word.replace("-", ""): move
    for move, spellings in _SPELLINGS.items()
    for word in (move, *spellings.split())
}
_ALPHABETS = ("urdl", "nesw", "".join(ARROW_OF.values()), "^>v<")


def move_named(word: str) -> str | None:
    """The move that a word or sign stands for, such as "up-right" for `NE` or `up_right`."""
    return _MOVES.get(re.sub(r"(?<=[a-z]{2})[-_ ](?=[a-z]{2})", "", word.strip().lower()))


def action_named(word: str, actions: Sequence[str]) -> int:
    """The place among `actions` of one that is named, or is a move spelled some other way."""
    if word in actions:
        return actions.index(word)
    folded, move = [action.lower() for action in actions], move_named(word)
    for name in (word.lower(), move):
        if name and folded.count(name) == 1:
            return folded.index(name)
    if move and set(actions) <= set(ARROW_OF):
        what = f"{word!r} means {move}, which" if word != move else move
        raise GridlabError(f"{what} is not among this world's actions: {', '.join(actions)}.")
    raise unknown("action", word, actions[:20])


def arrow_text(arrows: int, actions: Sequence[str]) -> str:
    """Moves as `↑→`, and other actions by their names."""
    if set(actions) <= set(ARROW_OF):
        return arrow_words(arrows, [ARROW_OF[action] for action in actions]).replace(" ", "")
    return arrow_words(arrows, actions)


def arrow_words(arrows: int, actions: Sequence[str]) -> str:
    return " ".join(action for a, action in enumerate(actions) if int(arrows) >> a & 1)


def parse_actions(text: str, actions: Sequence[str] = ("up", "right", "down", "left")) -> list[int]:
    """Read `up, up, right`, `U U R`, `uur`, `↑↑→`, `north north east` or `up*2 right`.

    The numbers are places among `actions`.
    """
    plan: list[int] = []
    typed = re.sub(r"\s*[*×]\s*", "*", text)
    # A full stop divides words, but not the digits of a number.
    for token in re.findall(r"""(?:[^\s,;.\[\]()'"\ufeff]|(?<=\d)\.(?=\d))+""", typed):
        word, star, times = token.partition("*")
        moves = _moves_in(word, actions)
        if star and (len(moves) > 1 or not re.fullmatch(r"[1-9][0-9]{0,8}", times)):
            raise GridlabError(f"{token!r:.40} is not a repeat. Write it like right*3.")
        plan += moves * min(int(times or 1), MAX_ACTIONS + 1)
        check_length(plan)
    if not plan:
        example = ", ".join(actions[a] for a in (0, 0, 1 % len(actions)))
        raise GridlabError(f"There are no actions. List some, such as: {example}.")
    return plan


def _moves_in(word: str, actions: Sequence[str]) -> list[int]:
    """One action, or a run of signs such as `uur`."""
    signs = word.lower()
    is_run = len(signs) > 1 and any(set(signs) <= set(alphabet) for alphabet in _ALPHABETS)
    if word in actions or move_named(word) or not is_run:
        return [action_named(word, actions)]
    diagonal = re.search("[ns][ew]|[ud][lr]", signs)
    if diagonal and any("-" in action for action in actions):
        raise GridlabError(
            f"{diagonal[0]!r} in {word!r:.40} could be one diagonal move or two straight ones. "
            "Put spaces between moves, and write a diagonal like up-right or NE."
        )
    return [action_named(sign, actions) for sign in signs[: MAX_ACTIONS + 1]]


def check_length(plan: list[int]) -> None:
    if len(plan) > MAX_ACTIONS:
        raise GridlabError(f"A list can hold {MAX_ACTIONS:,} actions at most.")
