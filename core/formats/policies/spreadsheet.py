"""A result as CSV: a header and then a row for each cell, in reading order."""

import json
from pathlib import Path

import numpy as np

from gridlab.core.formats.notation import KIND_NAMES, followed_arrows
from gridlab.core.formats.policies.documents import number_text
from gridlab.core.formats.recipe import Recipe
from gridlab.core.mdp.results import Result
from gridlab.core.world.cell import ACTIONS
from gridlab.core.world.spelling import ARROW_WORDS


def write_csv(result: Result, recipe: Recipe, path: Path) -> None:
    """The recipe is JSON in the last column of the first row.

    Comment lines would trip most CSV readers, and text that begins with a brace is no formula.
    """
    world, followed = result.world, followed_arrows(result)
    q_columns = [] if result.q is None else [f"q_{action}" for action in ACTIONS]
    header = ["x", "y", "cell", "action", "also_tied", "utility", *q_columns, "recipe"]
    words = np.array(
        [
            f"{kind},{chosen},{tied}"
            for kind in KIND_NAMES
            for chosen in ARROW_WORDS
            for tied in ARROW_WORDS
        ],
        object,
    ).reshape(-1, 16, 16)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(",".join(header) + "\n")
        for row in range(world.height):
            numbers = result.utilities[row, :, None]
            if result.q is not None:
                numbers = np.hstack([numbers, result.q[row]])
            values = number_text(numbers, quote="")[2:-2].replace("null", "").split("],[")
            cells = words[world.kinds[row], followed[row], result.arrows[row] & ~followed[row]]
            y = str(world.height - row)
            lines = [
                f"{x},{y},{cell},{value},"
                for x, (cell, value) in enumerate(zip(cells.tolist(), values, strict=True), 1)
            ]
            if row == 0:
                lines[0] += '"' + json.dumps(recipe.as_dict()).replace('"', '""') + '"'
            file.write("\n".join(lines) + "\n")
