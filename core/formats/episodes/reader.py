"""Reading given episodes a line at a time: steps, tables of steps, and lists of states."""

import re
from itertools import pairwise, zip_longest

from gridlab.core.formats.episodes.step_words import (
    JOINS,
    StepSplitter,
    StepWords,
    example,
    is_number,
)
from gridlab.core.formats.episodes.steps import GivenSteps
from gridlab.core.formats.episodes.vocabulary import Vocabulary
from gridlab.core.formats.episodes.words import COMMENT
from gridlab.core.formats.sheets import (
    STEP_TITLES,
    column_named,
    fields_of,
    flag,
    sheet_number,
    whole_text,
)
from gridlab.core.learners.machinery.episodes.given_step import GivenStep
from gridlab.core.mdp.tables import CHOOSES, EXITS
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.numbers import parse_number

MAX_LINE = 100_000

_LABEL = re.compile(r"^(?:episode|trial) *\d+ *[:.]?(?!\d)")
_ASSIGNMENT = re.compile(r"^\s*\w+ *= *(?=\[\s*(?:[\[({]|$))")
_BULLET = re.compile(r"^(?:step *)?\d+[.:] +|^[-•*] +(?![\d.]+$)")
_STEP_NUMBER = re.compile(r"^\d+\s+(?=\d+:\d+[\s,]+[a-z])")
_KEYWORD = re.compile(r"\"?\b((?:next |new )?[^\W\d][\w']*)\"? *[=:]")
_DECORATION = re.compile(r"[-=_|:+ ]{3,}|```\w*|sep=.?")
_TITLE = re.compile(r"\D{0,80}\b(?!right|down|left|exit|north|east|south|west)[^\W\d]{4}\D*")
_SIDE_BY_SIDE = "These episodes stand side by side. Put each below the last."
_TITLES = STEP_TITLES | {
    "a_next": "a' a2 anext nextaction",
    "x": "x",
    "y": "y",
    "x_next": "x' x2 xnext nextx",
    "y_next": "y' y2 ynext nexty",
    "episode": "episode trial",
    "ended": "ended done terminated terminal",
    "cut": "cut truncated",
}


def _in_columns(above: list[StepWords], line: list[StepWords]) -> bool:
    """Whether each step goes on from the one above it, and not from the one on its left."""
    downward = [upper.s_next == step.s for upper, step in zip(above, line, strict=False)]
    across = [left.s_next == step.s for left, step in pairwise(line)]
    return len(downward) > 1 and all(downward) and not all(across)


class EpisodeReader:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.steps = GivenSteps(vocabulary.problem)
        self._names, self._splitter = vocabulary, StepSplitter(vocabulary, self.steps)
        self._columns: list[str] = []
        self._delimiter = ","
        self._episode = ""
        self._begun = False
        self._above: list[StepWords] = []
        """The steps of the last line that had any."""
        self._listed: list[tuple[int, float | None]] = []
        """A list of states, with any rewards, that the next line may add to."""

    def read(self, raw: str) -> None:
        if len(raw) > MAX_LINE:
            raise GridlabError(f"A line can have {MAX_LINE:,} characters at most. Break it up.")
        names = self._names
        if COMMENT.match(raw.lstrip()):
            if _LABEL.match(raw.lower().lstrip("# ")):
                self.close_episode()
            return
        line = names.plain(re.sub(r"^\s*\d+\) ", "", _ASSIGNMENT.sub("episode 0: ", raw)))
        if _DECORATION.fullmatch(line):
            return
        # In a table an empty row means nothing: its episodes have a column of their own.
        if _LABEL.match(line) or not (names.words(line) or self._columns):
            self.close_episode()
        line = _BULLET.sub("", _LABEL.sub("", line).strip(" "))
        if _LABEL.match(line.lstrip("\t|,; ")):
            raise GridlabError(_SIDE_BY_SIDE)
        if self._read_records(line):
            return
        words = names.words(_STEP_NUMBER.sub("", line))
        if not words or self._is_title(line, words):
            return
        self._begun = True
        if names.learn_names(line) or self._read_header(line):
            return
        if len(words) == 1 and names.is_end(words[0]):
            self._end_list()
            self.steps.end()
        elif self._columns:
            self._read_columns(line)
        elif re.match(r"[^,;]+[,;] *[,;] *[-+.\d]", line):
            raise GridlabError("Its second part is empty. Name the action, or take the gap out.")
        elif self._splitter.has_steps(words):
            self._end_list()
            self._read_steps(words)
        else:
            self._read_list(words)

    def _is_title(self, line: str, words: list[str]) -> bool:
        if self._begun or self._names.is_state(words[0]) or not _TITLE.fullmatch(line):
            return False
        # Nor is a step with a misspelt state, or a header.
        return not (any(map(self._names.is_action, words[1:2])) or self._header(line))

    def close_episode(self) -> None:
        self._above = []
        self._end_list()
        self.steps.cut()

    def _origin(self, word: str) -> int:
        """The state that a step begins in. What was taken is carried on within an episode."""
        last, layout = self.steps.state, self._names.problem.layout
        if self.steps.waiting:
            s = self._names.state(word, last)
            if self.steps.arrive(s):
                return s
        s = self._names.state(word)
        goes_on = last is not None and last % layout.size == s % layout.size
        if goes_on and self.steps.state is not None:
            return self._names.state(word, last) if "@" in word else self.steps.state
        return s

    def _take(
        self, s: int, a: str, r: str, s_next: str, a_next: str = "", ended: bool = False
    ) -> None:
        """Any of the last three words can be empty."""
        names, action = self._names, self._names.action(s, a)
        if ":" in r:
            raise GridlabError(
                f"({r.replace(':', ','):.20}) is not a number. {example(names.problem)}"
            )
        reward = sheet_number(r) if r else None
        if not s_next and self.steps.role(s) != EXITS:
            self.steps.hold(s, action, reward)
            if ended:
                self.steps.end()
            return
        to = None if not s_next or names.is_end(s_next) else names.state(s_next, s)
        then = None
        if to is not None and a_next and self.steps.role(to) == CHOOSES:
            then = names.action(to, a_next)
        if ended and self.steps.role(to) <= EXITS:
            to = None
        self.steps.add(GivenStep(s, action, reward, to, then))

    # Tables with a header.

    def _header(self, line: str) -> tuple[list[str], str] | None:
        delimiter = next((sign for sign in "\t;|&," if sign in line), " ")
        titles = fields_of(line.replace("next state", "next_state"), delimiter)
        columns = [column_named(title, _TITLES) for title in titles[:64]]
        if not {"a", "r"} <= set(columns) or any(re.match(r"[-+.]?\d", t) for t in titles[1:]):
            return None
        return columns, delimiter

    def _read_header(self, line: str) -> bool:
        if "a" not in line or not (header := self._header(line)):
            return False
        self._columns, self._delimiter = header
        if not ("s" in self._columns or {"x", "y"} <= set(self._columns)):
            raise GridlabError("The columns must include s (or x and y), a and r.")
        for column in filter(None, self._columns):
            if self._columns.count(column) > 1:
                raise GridlabError(
                    f"Two columns stand for {column}. Call the next state s', and put each "
                    "episode below the last."
                )
        return True

    def _read_records(self, line: str) -> bool:
        """Steps whose parts are named, in any order, as in `a=up, s=(1,1), r=-1` or in JSON."""
        before, *parts = _KEYWORD.split(line)
        keys = [column_named(title, _TITLES) for title in parts[::2]]
        values = [value.strip(' \t,;|"') for value in parts[1::2]]
        # With a cell after it, A = is a name for that cell.
        if len(keys) < 3 or "a" not in keys or ":" in values[keys.index("a")]:
            return False
        if "s" not in keys and "x" not in keys:
            keys, values = ["s", *keys], [before.strip(" \t,;|"), *values]
        self._begun = True
        record: dict[str, str] = {}
        for key, value in zip(keys, values, strict=True):
            if key and key in record:
                self._read_row(record)
                record = {}
            record[key] = value
        self._read_row(record)
        return True

    def _read_columns(self, line: str) -> None:
        divided = self._delimiter in line and self._delimiter != " "
        fields = fields_of(line, self._delimiter) if divided else self._names.words(line)
        if any(fields[len(self._columns) :]):
            raise GridlabError("It has more columns than the header. Put each cell in brackets.")
        self._read_row(dict(zip_longest(self._columns, fields[: len(self._columns)], fillvalue="")))

    def _read_row(self, given: dict[str, str]) -> None:
        names, row = self._names, dict.fromkeys(_TITLES, "")
        row |= {key: whole_text(field) for key, field in given.items()}
        if row["episode"] not in ("", self._episode):
            self._episode = row["episode"]
            self.close_episode()
        s, a, s_next, a_next = (names.field(row[key]) for key in ("s", "a", "s_next", "a_next"))
        s = s or f"{row['x']}:{row['y']}"
        s_next = s_next or (row["y_next"] and f"{row['x_next']}:{row['y_next']}")
        ended, cut = (flag(row[key]) for key in ("ended", "cut"))
        origin, has_next = self._origin(s), not {"s_next", "y_next"}.isdisjoint(given)
        if not (a or row["r"] or has_next):  # the row only says where the last step led
            return
        if has_next and not (s_next or ended or self.steps.role(origin) == EXITS):
            raise GridlabError("Its s′ is empty. Name a state, or write end if the episode ends.")
        if "r" in given and not row["r"]:
            raise GridlabError("Its r is empty. Give the reward.")
        self._take(origin, a, row["r"], s_next, a_next, ended)
        if cut:
            self.steps.cut()

    def _read_steps(self, words: list[str]) -> None:
        spelt = list(self._splitter.steps_in(words))
        if _in_columns(self._above, spelt):
            raise GridlabError(_SIDE_BY_SIDE)
        self._above = spelt
        for s, a, r, s_next, a_next, ended, cut in spelt:
            self._take(self._origin(s), a, r, s_next, a_next, ended)
            if cut:
                self.steps.cut()
        if len(spelt) > 1 and spelt[-1].r and self.steps.waiting:
            self.steps.cut()  # a whole episode is on this line, so no later one continues it

    # Lists of states.

    def _read_list(self, words: list[str]) -> None:
        names, count = self._names, 0
        bracketed = any(":" in word for word in words)
        for word, following in zip(words, [*words[1:], ""], strict=True):
            if word in JOINS and not names.is_state(word):
                if word == "-" and following and not names.is_state(following):
                    raise GridlabError("A - stands before neither a number nor a state.")
                continue
            whole = word.isdecimal() and word != "0"  # more likely a mistyped cell than a reward
            reward = is_number(word) and (bracketed or not (names.is_state(word) or whole))
            if reward and self._listed and self._listed[-1][1] is None:
                self._listed[-1] = self._listed[-1][0], parse_number(word)
                continue
            if bracketed and not names.is_state(word) and count == 1 and not is_number(word):
                names.action(self._listed[-1][0], word)
            if self._listed and self.steps.role(self._listed[-1][0]) != CHOOSES:
                self._end_list()
            if self._listed:
                self._listed.append((names.state(word, self._listed[-1][0]), None))
            else:
                if not self.steps.waiting:
                    self.steps.cut()
                self._listed.append((self._origin(word), None))
            count += 1
        if count > 1 and words[-1] not in JOINS:
            self._end_list()

    def _end_list(self) -> None:
        if not self._listed:
            return
        (states, rewards), self._listed = zip(*self._listed, strict=True), []
        if None in rewards[:-1] and any(r is not None for r in rewards):
            raise GridlabError("Give a reward after every cell of a list, or after none.")
        # With one for every cell, each is R(cell), which "entry" pays to the step that arrives.
        on_leaving = getattr(self._names.problem, "reward_timing", "") == "state"
        paid = rewards if on_leaving or rewards[-1] is None else rewards[1:]
        for (s, s_next), r in zip(pairwise(states), paid, strict=False):
            self.steps.add(GivenStep(s, None, r, s_next))
        if self.steps.role(states[-1]) == EXITS:
            self.steps.add(GivenStep(states[-1], None, rewards[-1], None))
        self.steps.cut()
