"""Which words of a given episode name which states and actions, on a board and in a table."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from gridlab.core.formats.episodes.words import plain, words
from gridlab.core.formats.notation import SITUATION, read_situation
from gridlab.core.formats.numbering import Numbering
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.spelling import action_named, move_named
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.numbers import checked_integer
from gridlab.core.world.cell import XY, show_cell
from gridlab.core.world.world import World

EXIT = "exit"
_END_WORDS = frozenset({"end", "x", "t", "terminal", "done", "none", "null", "nan", "-", "—", "∅"})


class Vocabulary(ABC):
    problem: Problem
    numbered_states = True
    """Whether a bare number names a state by itself, and not as an x and a y."""

    def plain(self, line: str) -> str:
        return plain(line)

    def words(self, line: str) -> list[str]:
        return words(line, not self.numbered_states)

    def field(self, text: str) -> str:
        """The word that a whole field of a table's row holds."""
        return text

    def is_end(self, word: str) -> bool:
        return word in _END_WORDS and not self.is_state(word)

    def learn_names(self, line: str) -> bool:
        """Whether `line` only gives names to cells."""
        return False

    @abstractmethod
    def is_state(self, word: str) -> bool: ...

    @abstractmethod
    def is_action(self, word: str) -> bool: ...

    @abstractmethod
    def state(self, word: str, before: int | None = None) -> int:
        """`before` is the state that the episode was last in, unless it begins here."""

    @abstractmethod
    def action(self, s: int, word: str) -> int | None:
        """None for an exit."""


class BoardVocabulary(Vocabulary):
    def __init__(self, world: World, numbering: Numbering) -> None:
        self.problem = self._world = world
        self.numbered_states = bool(numbering.states)
        self._order = numbering.actions or world.actions
        self._names: dict[str, XY] = {}
        self.met_bare_states = self.met_action_numbers = False
        """Whether something has been read that another numbering would read otherwise."""
        # A long log says the same few words over and over.
        self._cell, self._state = cache(self._find_cell), cache(self._find_state)

    def plain(self, line: str) -> str:
        def numbered(found: re.Match[str]) -> str:
            return f"@{self._world.layout.situation_number(read_situation(found[0]))} "

        return plain(re.sub(rf"(?<! ) *+\[{SITUATION}\]", numbered, line, flags=re.I))

    def learn_names(self, line: str) -> bool:
        naming = r"([^\W\d]\w*) *= *(\d+):(\d+)"
        if not (found := re.findall(naming, line)):
            return False
        if set(self.words(re.sub(naming, "", line))) - {"and", "let", "."}:
            raise GridlabError("Give names to cells on a line of their own, like: B = (1,2)")
        self._names |= {name: (int(x), int(y)) for name, x, y in found}
        self._cell.cache_clear()
        self._state.cache_clear()
        return True

    def _find_cell(self, word: str) -> XY | None:
        if word in self._names:
            return self._names[word]
        found = re.fullmatch(r"(\d{1,9}):(\d{1,9})(?:@\d+)?|([1-9]\d{0,8}), ?([1-9]\d{0,8})", word)
        if not (found or self.numbered_states):
            found = re.fullmatch(r"([1-9])([1-9])", word)
        x, y = [int(n) for n in found.groups() if n] if found else (0, -1)
        return (x, y) if found else None

    def is_state(self, word: str) -> bool:
        number = self.numbered_states and re.fullmatch(r"\d{1,9}", word)
        return int(word) <= self._world.mdp.n_states if number else self._cell(word) is not None

    def is_action(self, word: str) -> bool:
        known = word == EXIT or move_named(word) or word in map(str, range(len(self._order)))
        return bool(known) and word not in self._names

    def state(self, word: str, before: int | None = None) -> int:
        return self._state(word, before and before - before % self._world.layout.size)

    def _find_state(self, word: str, before: int | None) -> int:
        world, at = self._world, self._cell(word)
        self.met_bare_states |= word.isdecimal()
        if at is None and self.numbered_states and word.isdecimal():
            s = checked_integer("A state's number", int(word[:12]), 0, world.mdp.n_states)
        elif at is None:
            naming = f" To use a name, first add a line such as: {word[:20].upper()} = (2,3)"
            raise GridlabError(
                f"{word!r:.40} is not a cell. Write (x,y), from (1,1) at the bottom left."
                + (naming if word.isidentifier() else "")
            )
        else:
            s = world.index(at)
            if world.layout.situations.count > 1:
                s += self._situation(at, word.partition("@")[2], before) * world.layout.size
        if s < world.mdp.n_states and ((cell := world[world.layout.xy(s)]).wall or cell.cliff):
            raise GridlabError(
                f"{show_cell(world.layout.xy(s))} is a {'wall' if cell.wall else 'cliff'}, where "
                "no robot stands. Name the cell where it came to rest, as (x,y) from (1,1) at the "
                "bottom left."
            )
        return s

    def _situation(self, at: XY, told: str, before: int | None) -> int:
        """What is taken follows from the cells. Where the ghosts go must be told."""
        layout, cell = self._world.layout, self._world[at]
        number = checked_integer("A situation", int(told[:12] or 0), 0, layout.situations.count - 1)
        now, then = layout.situation(number), layout.situation((before or 0) // layout.size)
        if now.ghosts and not told and before is not None and not cell.terminal:
            raise GridlabError(
                f"Say where each ghost is, like: {show_cell(at)} [ghost {show_cell(now.ghosts[0])}]"
            )
        coins = (*now.coins, *then.coins, *[at] * (cell.coin is not None))
        keys = (*now.keys, *then.keys, *filter(None, [cell.key]))
        return layout.situation_number(now._replace(coins=coins, keys=keys))

    def action(self, s: int, word: str) -> int | None:
        actions = self._world.actions
        if word == EXIT or self.is_end(word):
            return None
        if word in map(str, range(len(actions))):
            self.met_action_numbers = True
            return actions.index(self._order[int(word)])
        if not move_named(word):
            raise GridlabError(
                f"{word!r:.40} is not an action. Write {', '.join(actions)} or exit."
            )
        return action_named(word, actions)


class TableVocabulary(Vocabulary):
    """Names are compared as `plain` leaves them, so one name can be several words."""

    def __init__(self, table: Problem) -> None:
        self.problem, layout = table, table.layout
        self._states = self._by_words(map(layout.show, range(layout.size)))
        self._actions = self._by_words(layout.actions)
        self._longest = max(key.count(" ") + 1 for key in (*self._states, *self._actions))

    def _by_words(self, names: Iterable[str]) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in names:
            key = name.lower()
            if not (key.isascii() and (key.isalpha() or key.isdecimal())):
                with suppress(GridlabError):
                    key = self.field(self.plain(name))
            found.setdefault(key, []).append(name)
        return found

    def words(self, line: str) -> list[str]:
        pieces, joined, first = super().words(line), [], 0
        while first < len(pieces):
            for last in range(min(first + self._longest, len(pieces)), first, -1):
                word = " ".join(pieces[first:last])
                if word in self._states or word in self._actions:
                    break
            joined.append(word)
            first = last
        return joined

    def field(self, text: str) -> str:
        return " ".join(super().words(text))

    def is_state(self, word: str) -> bool:
        return word in self._states

    def is_action(self, word: str) -> bool:
        return word in self._actions

    def state(self, word: str, before: int | None = None) -> int:
        return self.problem.layout.state(_only(self._states.get(word, [word])))

    def action(self, s: int, word: str) -> int | None:
        layout = self.problem.layout
        own = [name for name in self._actions.get(word, ()) if name in layout.action_names(s)]
        if not own:
            raise unknown(f"action of {layout.show(s)}:", word, layout.action_names(s)[:20])
        return layout.action(s, _only(own))


def _only(names: list[str]) -> str:
    if len(names) > 1:
        raise GridlabError(
            f"Episodes cannot tell {names[0]!r:.40} from {names[1]!r:.40}. Rename one in the table."
        )
    return names[0]
