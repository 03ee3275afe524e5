"""Reading a policy: as exported, typed, printed by another program or saved by a spreadsheet."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from gridlab.core.formats.display.text import CHANCES, POLICY
from gridlab.core.formats.exports.json_and_npz import EVERY
from gridlab.core.formats.maps.grid import SignRow
from gridlab.core.formats.markup import without_markup
from gridlab.core.formats.numbering import (
    ActionOrder,
    checked_numbering,
    is_like_a_lake,
    unclear_numbering,
)
from gridlab.core.formats.policies.actions import NO_ACTION, arrows_of_words
from gridlab.core.formats.policies.boards import (
    action_values,
    fitted,
    in_own_order,
    listed,
    words_in,
)
from gridlab.core.formats.policies.sources import ANOTHER_WORLD, Sheet, opened
from gridlab.core.mdp.policy import Policy, checked_policy, pack_arrows, unpack_arrows
from gridlab.core.mdp.problem import Problem, checked_problem
from gridlab.core.support.arrays import Floats
from gridlab.core.support.errors import GridlabError
from gridlab.core.world.world import World

_COMPASS = ("north", "east", "south", "west")
_CELL_AND_ACTION = re.compile(r"(?:π|pi)?(\(\d+, *\d+\)|\d+(?=: ))(?:->|[\s:=,])+([^\s:=,]+)")
_STATE_AND_ACTION = re.compile(r"([^:=,;\t]+?) *[:=,;\t] *([^:=,;\t]+)")
_VALUES = ("q", "utilities", f"{EVERY}q", f"{EVERY}utilities")


def read_policy(path: Any, world: Problem, numbering: str | None = None) -> Policy:
    """The policy in a file, a list or an array, which must fit `world`.

    `numbering` says what numbers stand for, where the file does not: "gridlab", "frozen-lake", or
    the actions in their order, as in "up,down,left,right".
    """
    problem, order = checked_problem(world), None
    if numbering is not None:
        order = checked_numbering(numbering, problem).actions or problem.layout.actions
    if not isinstance(path, str | os.PathLike):
        return _checked(_from_fields({"policy": path}, problem, order), problem)
    with opened(path, problem, "action", _VALUES) as content:
        if isinstance(content, Sheet):
            return _checked(_from_sheet(content, problem, order), problem)
        if isinstance(content, dict):
            return _checked(_from_fields(content, problem, order), problem)
        return _checked(_from_text(content, problem, order), problem)


def _checked(flat: Policy, problem: Problem) -> Policy:
    """In the shape of a result's arrays, if it is for the board alone."""
    policy, arrange = flat, problem.layout.arrange
    if len(flat.arrows) == problem.layout.size:
        policy = Policy(
            arrange(flat.arrows), None if flat.chances is None else arrange(flat.chances)
        )
    checked_policy(problem, policy)
    return policy


def _from_sheet(sheet: Sheet, problem: Problem, order: ActionOrder) -> Policy:
    assumed = sheet.has_cells and not is_like_a_lake(problem)
    arrows = arrows_of_words(
        sheet.words, problem, order, assumed, lambda s: f"line {sheet.lines[s]}"
    )
    return Policy(arrows) if sheet.by_action is None else _distribution(arrows, sheet.by_action)


def _distribution(likeliest: Any, chances: Floats) -> Policy:
    policy = Policy.from_chances(chances)
    chances = np.nan_to_num(chances)
    # Loose enough for chances that a spreadsheet has rounded.
    if (likeliest & ~pack_arrows(chances >= chances.max(axis=1, keepdims=True) - 1e-3)).any():
        raise GridlabError(
            "An action is not the likeliest by its chances. To follow the actions alone, "
            "remove the chances."
        )
    return policy


def _from_text(text: str, problem: Problem, order: ActionOrder) -> Policy:
    if re.search(rf"^{CHANCES}", text, re.M):
        raise GridlabError("Text has a policy's chances only roughly. Export it as CSV or JSON.")
    with suppress(json.JSONDecodeError, RecursionError):
        if isinstance(rows := json.loads(text, parse_int=str), list):
            return _from_fields({"policy": rows}, problem, order)
    if re.search(r"^[^\w\n]*x\W+y\W+[^\W\d]", text, re.M | re.I):
        raise GridlabError("No line names the columns x, y and action, which CSV needs.")
    pair = _CELL_AND_ACTION if isinstance(problem, World) else _STATE_AND_ACTION
    pairs = [pair.fullmatch(line.strip()) for line in text.split("\n") if line.strip()]
    if pairs and all(pairs):
        named = {found[1]: found[2] for found in pairs if found}
        if len(named) < len(pairs):
            raise GridlabError(f"A {problem.layout.noun} has two lines. Keep one.")
        return _from_fields({"policy": named}, problem, order)
    vocabulary = {*_COMPASS, *NO_ACTION, *(a.lower() for a in problem.layout.actions)}
    words = words_in(without_markup(text), problem, POLICY, vocabulary)
    return Policy(arrows_of_words(words, problem, order, False, problem.layout.show))


def _from_fields(fields: Mapping[str, Any], problem: Problem, order: ActionOrder) -> Policy:
    every = EVERY * (f"{EVERY}policy" in fields)
    given, named = _plain(fields.get(f"{every}policy")), _plain(fields.get("actions"))
    if not given or not isinstance(given, list | dict):
        raise GridlabError('There is no "policy" in it. Choose a file that was exported as one.')
    if isinstance(named, list) and isinstance(problem, World):
        order = [*map(str, named)]
    if "states" in fields and not isinstance(problem, World):
        if _plain(fields["states"]) != [*map(problem.layout.show, range(problem.layout.size))]:
            raise GridlabError(f"Its states are not those of this table. {ANOTHER_WORLD}")
        order = problem.layout.actions
        given = [problem.layout.action_names(s)[a] if a >= 0 else "" for s, a in enumerate(given)]
    # A board for each situation can have the very shape of one board's chances.
    if not every and (chances := _chances(given, problem)) is not None:
        if order is None and isinstance(problem, World):
            raise unclear_numbering(problem)
        return Policy.from_chances(in_own_order(chances, problem, order))
    words, board = _words(given, problem, bool(every))
    assumed = board and not is_like_a_lake(problem)
    arrows = arrows_of_words(words, problem, order, assumed, problem.layout.show)
    try:
        if (chances := fields.get(f"{every}chances")) is not None:
            return _distribution(
                arrows, in_own_order(action_values(chances, problem), problem, order)
            )
        if _plain(fields.get("mixed")) is not True or isinstance(given, dict):
            return Policy(arrows)
        ties = np.asarray(fields[f"{every}arrows"])
        flags = ties if ties.dtype == bool else unpack_arrows(ties.ravel(), problem.mdp.n_actions)
        mixed = pack_arrows(in_own_order(flags, problem, order))
        if mixed.shape == arrows.shape and (mixed & arrows == arrows).all():
            return Policy(mixed * (arrows != 0))
    except GridlabError:
        raise
    except (KeyError, ValueError, TypeError, OverflowError, IndexError):
        pass
    raise GridlabError(
        '"policy" and "arrows" or "chances" disagree. To follow "policy" alone, remove "chances" '
        'and set "mixed" to false.'
    )


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.tolist()
    return [*value] if isinstance(value, tuple) else value


def _words(given: Any, problem: Problem, boards: bool) -> tuple[list[str], bool]:
    """A word for each state, and whether they came as the rows of a board."""
    if isinstance(given, dict):
        return [*map(str, listed(given, problem, ""))], False
    if not all(isinstance(row, list) for row in given):
        return fitted([SignRow(1, [*map(str, given)])], problem), False
    if boards:
        with suppress(TypeError):
            flat = [str(word) for board in given for row in board for word in row]
            if len(flat) == problem.mdp.n_states:
                return flat, True
        raise GridlabError(f"Its situations are not those of this world. {ANOTHER_WORLD}")
    rows = [SignRow(n, [*map(str, row)]) for n, row in enumerate(given, 1)]
    return fitted(rows, problem), len(rows[0].signs) == problem.layout.shape[-1]


def _chances(given: Any, problem: Problem) -> Floats | None:
    """`given`, if it has a number for each action of each state."""
    with suppress(GridlabError):
        if isinstance(given, list) and isinstance(given[0], list) and given[0]:
            board = (len(given), len(given[0])) == problem.layout.shape
            if isinstance(given[0][0], list) or not board:
                return action_values(given, problem)
    return None
