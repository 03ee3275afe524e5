"""The data of a plot as CSV: a row for each point."""

import csv
import json
import math
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from gridlab.core.formats.sheets import sheet_cell, sheet_encoding
from gridlab.core.series import Chart
from gridlab.core.support.files import PathLike, atomic_write


class Repeatable(Protocol):
    """The recipe of a run, or of a comparison."""

    def as_dict(self) -> dict[str, Any]: ...


def recipe_text(recipe: Repeatable | None) -> str:
    return json.dumps(recipe.as_dict()) if recipe else ""


def save_chart_data(chart: Chart, path: PathLike, recipe: Repeatable | None = None) -> None:
    banded = any(curve.band for curve in chart.curves)
    header = ["curve", chart.x_label, chart.y_label, *(["low", "high"] if banded else [])]
    points = [(curve.name, [curve.x, curve.y, *(curve.band or ())]) for curve in chart.curves]
    points.append(("world changed", [np.array(chart.marks, float)]))
    rows = [
        [name, *point, *[math.nan] * (len(header) - len(point) - 1)]
        for name, columns in points
        for point in np.transpose(columns).tolist()
    ]
    write_rows(path, header, rows, recipe)


def write_rows(
    path: PathLike,
    header: Sequence[str],
    rows: Sequence[Sequence[str | float]],
    recipe: Repeatable | None,
) -> None:
    """As in a policy's CSV, the recipe is JSON in the last column of the first row."""
    table = [[*header, "recipe"], *([*map(sheet_cell, row), ""] for row in rows)]
    if rows:
        table[1][-1] = recipe_text(recipe)
    encoding = sheet_encoding("".join(map("".join, table)))
    with atomic_write(path) as temporary, temporary.open("w", encoding=encoding, newline="") as out:
        csv.writer(out, lineterminator="\n").writerows(table)
