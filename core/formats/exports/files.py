"""Exporting a policy with its utilities and Q-values, in the format that the suffix names."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gridlab.core.formats.exports.json_and_npz import write_json, write_npz
from gridlab.core.formats.exports.latex import write_latex
from gridlab.core.formats.exports.plain_text import write_text
from gridlab.core.formats.exports.recipe import Recipe
from gridlab.core.formats.exports.spreadsheet import write_csv
from gridlab.core.formats.numbering import checked_numbering
from gridlab.core.mdp.results import Result
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import PathLike, atomic_write, checked_suffix


class _Format(NamedTuple):
    title: str
    write: Callable[[Result, Recipe, Path], None]


_FORMATS = {
    ".csv": _Format("CSV table", write_csv),
    ".json": _Format("JSON", write_json),
    ".npz": _Format("NumPy arrays", write_npz),
    ".txt": _Format("Plain-text arrows", write_text),
    ".tex": _Format("LaTeX table", write_latex),
}

POLICY_FORMATS = {suffix: form.title for suffix, form in _FORMATS.items()}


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
    write = _FORMATS[checked_suffix(path, _FORMATS)].write
    order = checked_numbering(numbering, result.world).actions
    if write in (write_json, write_npz):  # the others name their actions
        write = partial(write, order=order)
    recipe = source if isinstance(source, Recipe) else Recipe.of(result, source)
    with atomic_write(path) as temporary:
        write(result, recipe, temporary)
        check()
