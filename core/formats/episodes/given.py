"""Read episodes that are handed out as data: rows of s, a, r, s′, or lists of states."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

from gridlab.core.formats.episodes.reader import EpisodeReader
from gridlab.core.formats.episodes.step_words import example
from gridlab.core.formats.episodes.steps import GivenSteps
from gridlab.core.formats.episodes.vocabulary import BoardVocabulary, TableVocabulary, Vocabulary
from gridlab.core.formats.numbering import NUMBERINGS, Numbering, checked_numbering, is_like_a_lake
from gridlab.core.learners.machinery.episodes.given_step import GivenStep
from gridlab.core.mdp.problem import Problem
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import located, read_text
from gridlab.core.world.cell import ACTIONS
from gridlab.core.world.situations import State
from gridlab.core.world.world import World

MAX_CHARACTERS = 5_000_000

Given: TypeAlias = str | Path | Iterable[object]
"""Text, a file of it, `GivenStep`s, or tuples (s, a, r, s′) and lists of states."""

_FILE_NAME = re.compile(r".*\.(?:csv|tsv|txt)", re.IGNORECASE)
_DECLARED = re.compile(r"^[# ]*numbering *[:=] *(.*?) *$", re.IGNORECASE | re.MULTILINE)


def parse_episodes(
    text: str, world: Problem, numbering: str | None = None
) -> tuple[GivenStep, ...]:
    """The steps in `text`, in order. Each says whether its episode stops there.

    `numbering` says what bare numbers stand for, as does a line such as `numbering: frozen-lake`.
    """
    if len(text) > MAX_CHARACTERS:
        raise GridlabError(f"Given episodes can take up {MAX_CHARACTERS:,} characters at most.")
    text = "\n".join(text.splitlines())
    text = re.sub(r"\{[^{}]*\}", lambda record: record[0].replace("\n", " "), text)  # as in JSON
    if declared := _DECLARED.search(text):
        numbering, text = numbering or declared[1].lower(), _DECLARED.sub("#", text)
    said = None if numbering is None else checked_numbering(numbering, world)
    if not isinstance(world, World):
        return tuple(_read(text, TableVocabulary(world)).taken)
    if said and said.states is not None:
        return tuple(_read(text, BoardVocabulary(world, said)).taken)
    return _only_reading(text, world, said)


def _only_reading(text: str, world: World, said: Numbering | None) -> tuple[GivenStep, ...]:
    """Read bare numbers in each usual way. Go on only if the world leaves one way open."""
    ways = {
        name: Numbering(said.actions, n.states) if said else n for name, n in NUMBERINGS.items()
    }
    if world.actions != ACTIONS:
        del ways["frozen-lake"]
    readings: dict[tuple[GivenStep, ...], tuple[str, bool]] = {}
    failure = None
    for name, way in ways.items():
        vocabulary = BoardVocabulary(world, way)
        try:
            steps = _read(text, vocabulary)
        except GridlabError as error:
            failure = error if name == "gridlab" else failure
            continue
        if not (vocabulary.met_bare_states or vocabulary.met_action_numbers):
            return tuple(steps.taken)
        # Cells written (x,y) come with FrozenLake's action numbers only on a lake.
        if name != "frozen-lake" or vocabulary.met_bare_states or is_like_a_lake(world):
            allowed = all(steps.possible(step.s, step.a, step.s_next) for step in steps.taken)
            readings.setdefault(tuple(steps.taken), (name, allowed))
    fitting = [steps for steps, (_, allowed) in readings.items() if allowed]
    if len(fitting) == 1:
        return fitting[0]
    if not failure and len(readings) == 1:
        return next(iter(readings))
    if failure and not fitting:
        hint = " If its numbers are Gymnasium's, add the line “numbering: frozen-lake”."
        raise GridlabError(f"{failure}{hint * bool(readings)}")
    raise _question(world, {readings[steps][0]: steps for steps in fitting or readings})


def _question(world: World, readings: dict[str, tuple[GivenStep, ...]]) -> GridlabError:
    def told(step: GivenStep) -> str:
        action = "" if step.a is None else f" {world.actions[step.a]}"
        to = "the end" if step.s_next is None else world.layout.show(step.s_next)
        return f"{world.layout.show(step.s)}{action} to {to}"

    ways = [f"{name} ({told(steps[0])})" for name, steps in readings.items()]
    return GridlabError(
        f"Its numbers can be read in several ways, whose first steps are: {', or '.join(ways)}. "
        f"Choose one with --numbering, or with a line such as “numbering: {[*readings][-1]}”."
    )


def _read(text: str, vocabulary: Vocabulary) -> GivenSteps:
    lines = list(enumerate(text.strip("\n").split("\n"), 1 + len(text) - len(text.lstrip("\n"))))
    if not any(line.strip() for _, line in lines[1::2]):
        lines = lines[::2]  # double spacing, as pasted from a PDF, divides no episodes
    reader = EpisodeReader(vocabulary)
    for number, line in lines:
        try:
            reader.read(line)
        except GridlabError as error:
            raise GridlabError(f"Line {number} ({line.strip():.60}): {error}") from None
    reader.close_episode()
    if not reader.steps.taken:
        raise GridlabError(
            f"There are no steps in the given episodes. {example(vocabulary.problem)}"
        )
    return reader.steps


def as_rows(given: Given, world: Problem, numbering: str | None = None) -> tuple[GivenStep, ...]:
    if isinstance(given, Path) or (isinstance(given, str) and _FILE_NAME.fullmatch(given)):
        with located(given):
            return parse_episodes(read_text(given, MAX_CHARACTERS), world, numbering)
    if isinstance(given, str):
        return parse_episodes(given, world, numbering)
    if not isinstance(given, Iterable):
        raise GridlabError(f"given must be text, a Path or a list of steps, not {given!r:.40}.")
    items = list(given)
    steps = tuple(item for item in items if isinstance(item, GivenStep))
    if steps and len(steps) == len(items):
        return steps
    return parse_episodes("\n".join(_as_text(item, world) for item in items), world, numbering)


def _as_text(item: object, world: Problem) -> str:
    if isinstance(item, State):
        return world.layout.show(world.layout.state(item))
    if isinstance(item, Iterable) and not isinstance(item, str):
        return f"({', '.join(_as_text(part, world) for part in item)})"
    return str(item)
