"""A result as LaTeX tables, to `\\input` into a report. They need no packages."""

import json
import re
import string
import unicodedata
from pathlib import Path

from gridlab.core.formats.display.description import describe_world, further_rules, value_titles
from gridlab.core.formats.display.text import action_tables, number_cells, state_rows, with_axes
from gridlab.core.formats.exports.recipe import Recipe
from gridlab.core.formats.notation import arrow_cells, shown_arrows, situation_note
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.results import Result
from gridlab.core.support.arrays import parts
from gridlab.core.support.errors import GridlabError
from gridlab.core.world.world import World

MAX_SIDE = 64
"""Its square is the most states that are set: a hundred pages or so."""

# What fits on a page of the article class.
_LINE_POINTS, _FULL_ROWS, _SMALL_ROWS, _ROWS_A_TABLE = 330, 18, 26, 24
_COLUMNS_A_TABLE, _ARROWS_A_LINE = 5, 4

_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "×": r"\(\times\)",
        "−": r"\(-\)",
        "–": "--",
        "α": r"\(\alpha\)",
        "γ": r"\(\gamma\)",
        "ε": r"\(\varepsilon\)",
        "λ": r"\(\lambda\)",
        "∞": r"\(\infty\)",
        "↑": r"\(\uparrow\)",
        "→": r"\(\rightarrow\)",
        "↓": r"\(\downarrow\)",
        "←": r"\(\leftarrow\)",
        "↗": r"\(\nearrow\)",
        "↘": r"\(\searrow\)",
        "↙": r"\(\swarrow\)",
        "↖": r"\(\nwarrow\)",
        "•": r"\(\bullet\)",
        "[": "{[}",  # which would be an option of the line break before it
        "*": "{*}",
    }
)
_WALL = r"\rule[-0.5ex]{2.4em}{4ex}"


def check_latex_size(world: Problem) -> None:
    if isinstance(world, World) and max(world.shape) > MAX_SIDE:
        raise GridlabError(
            f"A LaTeX table holds up to {MAX_SIDE}×{MAX_SIDE} cells, and this world is "
            f"{world.size_text}. Export the board as PDF, or the numbers as CSV."
        )
    if world.layout.size > MAX_SIDE**2:
        raise GridlabError(f"LaTeX tables hold up to {MAX_SIDE**2:,} states. Export them as CSV.")


def write_latex(result: Result, recipe: Recipe, path: Path) -> None:
    world = result.world
    check_latex_size(world)
    title = _escaped(describe_world(world) + f"; {result.method}" * (result.method != "auto"))
    lines = [f"% Recipe: {json.dumps(recipe.as_dict())}", r"\begin{center}", f"{{{title}}}", ""]
    utilities, notes = value_titles(result)[0], further_rules(world)
    situations = world.mdp.n_states // world.layout.size
    if world.mdp.n_states > MAX_SIDE**2:
        notes.append(f"Left out: {situations - 1:,} later situations, which CSV would have")
        situations = 1
    lines += [rf"\smallskip{{\small {_escaped('. '.join(notes))}}}"]
    for n in range(situations):
        if isinstance(world, World):
            lines += ["", _caption(utilities + situation_note(world, n)), "", *_board(result, n)]
        else:
            lines += _listing(utilities, state_rows(result, world.layout.size))
        for caption, table in action_tables(result, n).items():
            lines += _listing(caption, table)
    path.write_text("\n".join([*lines, r"\end{center}", ""]), "utf-8", newline="\n")


def _caption(text: str) -> str:
    return rf"\medskip\textbf{{{_escaped(text)}}}\nopagebreak"


def _board(result: Result, situation: int) -> list[str]:
    """One that is too large for a page is set small, and cut into parts that fit."""
    world, utilities = result.world, result.snapshot(situation).utilities
    numbers = number_cells(world, utilities)
    small = world.width * (5 * _longest(numbers) + 16) > _LINE_POINTS or world.height > _FULL_ROWS
    if small and _small_columns(numbers) < world.width:
        numbers = number_cells(world, utilities, 2)
    columns = _small_columns(numbers) if small else world.width
    arrows = arrow_cells(world, shown_arrows(result, situation))
    cells = [list(map(_cell, *row)) for row in zip(arrows, numbers, strict=True)]
    *rows, axis = with_axes(cells)
    lines = [r"\begingroup" + r"\scriptsize\tabcolsep=1.5pt \fboxsep=0.5pt" * small]
    for top in range(0, world.height, _SMALL_ROWS):
        for left in range(1, world.width + 1, columns):
            part = [*rows[top : top + _SMALL_ROWS], axis]
            lines += [*_tabular([[row[0], *row[left : left + columns]] for row in part]), ""]
    return [*lines, r"\endgroup"]


def _small_columns(numbers: list[list[str]]) -> int:
    return int(_LINE_POINTS / (4 * _longest(numbers) + 3.5))


def _longest(numbers: list[list[str]]) -> int:
    """In digits. Four tied arrows are as wide as six."""
    return max(6, *(len(number) for row in numbers for number in row))


def _tabular(cells: list[list[str]]) -> list[str]:
    *rows, axis = cells
    rule = rf"\cline{{2-{len(axis)}}}"
    return [
        rf"\medskip\begin{{tabular}}{{r|*{{{len(axis) - 1}}}{{c|}}}} {rule}",
        *(rf"\rule[-1.2ex]{{0pt}}{{6ex}}{' & '.join(row)} \\ {rule}" for row in rows),
        " & ".join(rf"\multicolumn{{1}}{{c}}{{{x}}}" for x in axis),
        r"\end{tabular}",
    ]


def _cell(arrows: str, utility: str) -> str:
    if arrows in ("#", "C"):
        return _WALL if arrows == "#" else "cliff"
    if arrows == "*":
        return rf"\fbox{{{_escaped(utility)}}}"
    lines = [arrows[part] for part in parts(len(arrows), _ARROWS_A_LINE)]
    return r"\shortstack{" + r"\\".join(map(_escaped, [*lines, utility])) + "}"


def _listing(caption: str, table: list[list[str]]) -> list[str]:
    """In parts, since a tabular cannot break across pages. Each has the first column."""
    (name, *titles), *rows = table
    lines = ["", _caption(caption)]
    for columns in parts(len(titles), _COLUMNS_A_TABLE):
        header = " & ".join(map(_escaped, [name, *titles[columns]]))
        cells = [[first, *rest[columns]] for first, *rest in rows if set(rest[columns]) != {"–"}]
        for some in parts(len(cells), _ROWS_A_TABLE):
            lines += [
                "",
                rf"\medskip\begin{{tabular}}{{l{'r' * len(titles[columns])}}} \hline",
                rf"{header} \\ \hline",
                *(" & ".join(map(_escaped, row)) + r" \\" for row in cells[some]),
                r"\hline \end{tabular}",
            ]
    return lines


def _escaped(text: str) -> str:
    return re.sub("[^ -~À-ÏÑ-Ýß-ïñ-ýÿ]", _beyond_latin_1, text.translate(_ESCAPES))


def _beyond_latin_1(sign: re.Match[str]) -> str:
    """XeTeX and LuaTeX take any character. pdfTeX would stop, so it gets a letter or a `?`."""
    letter = unicodedata.normalize("NFD", sign[0])[0]
    plain = letter if letter in string.ascii_letters else "?"
    return rf"{{\ifdefined\Umathchar {sign[0]}\else {plain}\fi}}"
