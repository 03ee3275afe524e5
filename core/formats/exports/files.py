"""Exporting a policy with its utilities and Q-values, in the format that the suffix names."""

import json
from collections.abc import Callable
from pathlib import Path

from gridlab.core.formats.display.description import describe_world, further_rules, summary_lines
from gridlab.core.formats.display.text import CHANCES, NUMBERED_CELLS, q_lines, value_lines
from gridlab.core.formats.exports.json_and_npz import write_json, write_npz
from gridlab.core.formats.exports.latex import write_latex
from gridlab.core.formats.exports.recipe import Recipe
from gridlab.core.formats.exports.spreadsheet import write_csv
from gridlab.core.formats.numbering import checked_numbering
from gridlab.core.mdp.results import Result
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import PathLike, atomic_write, checked_suffix
from gridlab.core.world.world import World

POLICY_FORMATS = {
    ".csv": "CSV table",
    ".json": "JSON",
    ".npz": "NumPy arrays",
    ".txt": "Plain-text arrows",
    ".tex": "LaTeX table",
}


def export_policy(
    result: Result,
    path: PathLike,
    source: PathLike | Recipe | None = None,
    check: Callable[[], None] = lambda: None,
    numbering: str = "gridlab",
) -> None:
    """Write `result` as `.csv`, `.json`, `.npz`, `.txt` or `.tex`.

    `source` is the built-in name or file that the world came from, or a whole `Recipe`.
    `check` may raise to cancel, which leaves any old file as it was.
    `numbering` is that of the actions in JSON and NPZ, such as "frozen-lake".
    """
    if not isinstance(result, Result):
        raise GridlabError(f"Export what solve, evaluate or learn returned, not {result!r:.40}.")
    suffix = checked_suffix(path, POLICY_FORMATS)
    order = checked_numbering(numbering, result.world).actions
    recipe = source if isinstance(source, Recipe) else Recipe.of(result, source)
    with atomic_write(path) as temporary:
        if numbered := {".json": write_json, ".npz": write_npz}.get(suffix):
            numbered(result, recipe, temporary, order)
        else:
            named = {".csv": write_csv, ".txt": _write_text, ".tex": write_latex}[suffix]
            named(result, recipe, temporary)
        check()


def _write_text(result: Result, recipe: Recipe, path: Path) -> None:
    problem, states = result.world, len(result.by_state.policy)
    sections, key, numbers = [[describe_world(problem), *summary_lines(result)]], [], states
    situations = states // problem.layout.size
    if isinstance(problem, World):
        numbers = NUMBERED_CELLS // situations
        key = ["* terminal, # wall, C cliff" + ", . nothing to choose" * (situations > 1)]
    sections += [value_lines(result, n, most=numbers) for n in range(situations)]
    if states <= NUMBERED_CELLS:
        sections += [q_lines(result, n) for n in range(situations)]
    elif result.by_state.chances is not None:
        sections.append([f"{CHANCES}: see CSV, JSON or NPZ. Only the likeliest is shown here."])
    elif result.by_state.q is not None:
        key.append("The Q-values of so many states need CSV, JSON or NPZ.")
    sections.append([*key, *further_rules(problem), f"Recipe: {json.dumps(recipe.as_dict())}"])
    text = "\n\n".join(map("\n".join, filter(None, sections)))
    path.write_text(f"{text}\n", "utf-8", newline="\n")
