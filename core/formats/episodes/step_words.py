"""Splitting the words of a line that has no header into steps.

Where a bare number could be a state or a reward, the steps that the problem allows decide.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from gridlab.core.formats.episodes.steps import GivenSteps
from gridlab.core.formats.episodes.vocabulary import EXIT, Vocabulary
from gridlab.core.formats.sheets import number_in
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.tables import EXITS
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.numbers import parse_number
from gridlab.core.world.world import World

JOINS = ("→", ">", "-")
"""What may stand between the states of a list."""

_FLAGS = ("true", "false")


class StepWords(NamedTuple):
    """A word that is not given is empty."""

    s: str
    a: str
    r: str
    s_next: str
    a_next: str
    ended: bool
    cut: bool


def example(problem: Problem) -> str:
    if isinstance(problem, World):
        return "Write a step like: (1,1), up, -0.04, (1,2)"
    return "Write a step as: state, action, reward, next state."


@lru_cache(maxsize=4096)
def is_number(word: str) -> bool:
    return number_in(word) is not None


class StepSplitter:
    def __init__(self, vocabulary: Vocabulary, steps: GivenSteps) -> None:
        self._names, self._steps = vocabulary, steps

    def _spelt_actions(self, words: list[str]) -> set[str]:
        names = self._names
        return {w for w in words if names.is_action(w) and not (w.isdecimal() or names.is_state(w))}

    def has_steps(self, words: list[str]) -> bool:
        """Whether the line names actions, and so is no list of states."""
        names = self._names
        if self._spelt_actions(words) - set(JOINS):
            return True
        if len(words) < 3 or not (names.is_state(words[0]) and names.is_action(words[1])):
            return False
        if words[1] in JOINS or not all(map(names.is_state, words[::2])):
            return not names.is_state(words[2]) or words[1] not in JOINS
        if all(map(names.is_state, words)):
            if len(words) <= 4 and any(self._fits(words[0], words[1], w) for w in words[2:]):
                return True
            states = map(names.state, words)
            return not all(self._steps.possible(s, None, to) for s, to in pairwise(states))
        between = set(words[1::2])
        if len(words) % 2 and between != {"0"} and all(map(names.is_action, between)):
            raise GridlabError(
                "The numbers between its states could be actions or rewards. "
                "Name the actions, or give the rewards a sign, as in +1."
            )
        return len(words) == 4

    def _fits(self, s: str, a: str, s_next: str) -> bool:
        with suppress(GridlabError):
            origin = self._names.state(s)
            action = self._names.action(origin, a)
            to = self._names.state(s_next, origin)
            return self._steps.possible(origin, action, to) or self._steps.ends_unnamed(
                origin, action
            )
        return False

    def steps_in(self, words: list[str]) -> Iterator[StepWords]:
        """Steps side by side, or a chain s, a, r, s′, a′ …, in which r may be left out."""
        names = self._names
        if any(word.isalpha() for word in self._spelt_actions(words) - {EXIT}):
            words = [word for word in words if word != "→"]  # which is then no action
        if not names.numbered_states and len(words) > 2 and "".join(words[:2]).isdecimal():
            words = words if is_number(words[2]) or ":" in words[2] else _join_coordinates(words)
        while words:
            if len(words) < 2:
                raise GridlabError(f"A step needs s, a, r and s′. {example(names.problem)}")
            r, s_next, rest = self._outcome(words)
            flags: list[bool] = []
            while rest and rest[0] in _FLAGS and len(flags) < 2:
                flags.append(rest.pop(0) == "true")
            a_next = rest[0] if s_next and self._chains(rest) else ""
            yield StepWords(words[0], words[1], r, s_next, a_next, any(flags[:1]), any(flags))
            if a_next:  # a last action alone is there for SARSA, unless no step has a reward
                rest = [s_next, *rest] if len(rest) > 1 or not r else []
            words = [] if len(rest) == 1 and not s_next and names.is_end(rest[0]) else rest

    def _outcome(self, words: list[str]) -> tuple[str, str, list[str]]:
        """The r and s′ after an s and an a, in either order or missing, and the words left."""
        names = self._names
        s, a, first, second = [*words, "", ""][:4]
        second = "" if second in _FLAGS else second
        origin = names.state(s)
        if self._steps.role(origin) == EXITS and not names.is_end(first):
            another = names.is_state(second) and words[4:] and names.is_action(words[4])
            return (first, "", words[3:]) if another or not second else (first, second, words[4:])
        next_first = names.is_state(first) or names.is_end(first)
        if next_first and is_number(first):
            paid = [r for _, r in self._steps.outcomes(origin, names.action(origin, a))]
            no_reward = parse_number(first) not in paid and self._fits(s, a, first)
            if names.is_state(second):
                as_written = self._fits(s, a, second) and not (
                    is_number(second) and parse_number(second) in paid
                )
                next_first = names.numbered_states and no_reward and not as_written
            elif not second:
                next_first = no_reward and ":" not in s
            else:
                next_first = not names.is_end(second)
        if not next_first:
            return first, second, words[3 + bool(second) :]
        return (second, first, words[4:]) if is_number(second) else ("", first, words[3:])

    def _chains(self, rest: list[str]) -> bool:
        """Whether `rest` goes on from the last s′, and is not another step beside it."""
        exits = len(rest) > 1 and rest[0] in ("none", "null")
        if not (exits or (rest and self._names.is_action(rest[0]))):
            return False
        if rest[0].isdecimal() and len(rest) == 1:
            raise GridlabError("Its last number could be a′ or done. Add a header that names it.")
        beside = len(rest) % 4 == 0 or any(flag in rest for flag in _FLAGS)
        return not (self._names.is_state(rest[0]) and beside)


def _join_coordinates(words: list[str]) -> list[str]:
    """x, y, a, r, x′, y′ as s, a, r, s′."""
    x, y, a, *rest = words
    if len(rest) >= 3:
        in_order = rest[1].isdecimal() and rest[2].isdecimal() and rest[2].strip("0")
        r, x_next, y_next = rest[:3] if in_order else (rest[2], *rest[:2])
        rest = [r, f"{x_next}:{y_next}", *rest[3:]]
    return [f"{x}:{y}", a, *rest]
