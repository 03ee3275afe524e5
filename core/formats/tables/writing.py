"""Any problem as a CSV table that reads back with the same values."""

import csv
import io
from functools import cache
from itertools import count

import numpy as np

from gridlab.core.formats.sheets import sheet_cell
from gridlab.core.formats.tables.outcomes import step_outcomes
from gridlab.core.formats.tables.reading import COLUMNS
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.table import Table
from gridlab.core.mdp.tables import action_counts
from gridlab.core.support.errors import GridlabError


def table_text(problem: Problem) -> str:
    """The columns `start` and `discount` are there only if the defaults would not do."""
    mdp, layout = problem.mdp, problem.layout
    if not len(mdp.starts):
        raise GridlabError("A table needs a state where episodes begin, and this world has none.")
    counts = action_counts(mdp)
    acting = np.flatnonzero(counts)
    acting = np.append(mdp.starts[0], acting[acting != mdp.starts[0]])
    counts = counts[acting]
    states = np.repeat(acting, counts)
    actions = np.arange(len(states)) - np.repeat(np.cumsum(counts) - counts, counts)
    source, *outcomes = step_outcomes(mdp, states, actions)
    taken = set(map(str, problem.states)) if isinstance(problem, Table) else set()
    endings = (f"end{n or ''}" for n in count())
    end = next(name for name in endings if name not in {other.lower() for other in taken})
    name = cache(lambda s: sheet_cell(layout.show(s)) if s < mdp.n_states else end)
    names = cache(lambda s: [*map(sheet_cell, layout.action_names(s))])
    number = cache(sheet_cell)
    extras: dict[str, dict[int, float]] = {}
    if len(mdp.starts) > 1:
        weights = mdp.start_chances / mdp.start_chances.max()
        extras["start"] = dict(zip(mdp.starts.tolist(), weights.tolist(), strict=True))
    if problem.discount != Table.discount:
        extras["discount"] = {int(mdp.starts[0]): problem.discount}
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*COLUMNS, *extras])
    columns = (column.tolist() for column in (states[source], actions[source], *outcomes))
    for s, a, s_next, p, r in zip(*columns, strict=True):
        more = (number(values.pop(s)) if s in values else "" for values in extras.values())
        # Sums of chances leave a last digit that means nothing, as in 0.30000000000000004.
        chance = number(float(f"{p:.15g}"))
        writer.writerow([name(s), names(s)[a], name(s_next), chance, number(r), *more])
    return text.getvalue()
