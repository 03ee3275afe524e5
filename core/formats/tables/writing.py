"""Any problem as a CSV table that reads back with the same values."""

from collections.abc import Iterable
from functools import cache
from itertools import chain, count

import numpy as np

from gridlab.core.formats.sheets import csv_cell, spelt
from gridlab.core.formats.tables.outcomes import step_outcomes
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
    source, s_next, p, r = step_outcomes(mdp, states, actions)
    taken = {str(name).lower() for name in problem.states} if isinstance(problem, Table) else ()
    end = next(name for n in count() if (name := f"end{n or ''}") not in taken)
    state = cache(lambda s: csv_cell(layout.show(s)) if s < mdp.n_states else end)
    words = [*chain.from_iterable(map(layout.action_names, acting.tolist()))]
    columns: dict[str, Iterable[str]] = {
        "s": spelt(states[source], state),
        "a": np.array([*map(cache(csv_cell), words)], object)[source],
        "s_next": spelt(s_next, state),
        # Sums of chances leave a last digit that means nothing, as in 0.30000000000000004.
        "p": spelt(p, lambda chance: csv_cell(float(f"{chance:.15g}"))),
        "r": spelt(r, csv_cell),
    }
    if len(mdp.starts) > 1:
        weights = np.full(mdp.n_states, np.nan)
        weights[mdp.starts] = mdp.start_chances / mdp.start_chances.max()
        is_first = np.diff(states[source], prepend=-1) != 0
        columns["start"] = spelt(np.where(is_first, weights[states[source]], np.nan), csv_cell)
    if problem.discount != Table.discount:
        columns["discount"] = [csv_cell(problem.discount), *[""] * (len(p) - 1)]
    return "\n".join([",".join(columns), *map(",".join, zip(*columns.values(), strict=True)), ""])
