"""A result as a text file, with the policy in every state."""

import json
from collections.abc import Iterator
from pathlib import Path

from gridlab.core.formats.display.description import describe_world, further_rules, summary_lines
from gridlab.core.formats.display.text import (
    CHANCES,
    NUMBERED_CELLS,
    board_lines,
    q_lines,
    table_lines,
)
from gridlab.core.formats.exports.recipe import Recipe
from gridlab.core.mdp.results import Result
from gridlab.core.world.world import World


def write_text(result: Result, recipe: Recipe, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write("\n".join([describe_world(result.world), *summary_lines(result), ""]))
        for lines in filter(None, _sections(result, recipe)):
            file.write("\n".join(["", *lines, ""]))


def _sections(result: Result, recipe: Recipe) -> Iterator[list[str]]:
    problem, states = result.world, len(result.by_state.policy)
    numbers, key = states <= NUMBERED_CELLS, []
    if isinstance(problem, World):
        situations = problem.layout.situations.count
        yield from (board_lines(result, situation, numbers) for situation in range(situations))
        key = ["* terminal, # wall, C cliff" + ", . nothing to choose" * (situations > 1)]
    else:
        yield table_lines(result, states)
    if numbers:
        yield q_lines(result, everywhere=True)
    elif result.by_state.chances is not None:
        yield [f"{CHANCES}: see CSV, JSON or NPZ. Only the likeliest is shown here."]
    yield [*key, *further_rules(problem), f"Recipe: {json.dumps(recipe.as_dict())}"]
