"""What a result's policy is really worth, beside the best one."""

import math
from typing import Any

from gridlab.app.cli.output import Extra
from gridlab.app.cli.progress import progress
from gridlab.core.analysis.quality import Quality, policy_quality
from gridlab.core.analysis.score import policy_score
from gridlab.core.formats.notation import one_line
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.results import Learned, Result
from gridlab.core.support.numbers import show_number
from gridlab.core.world.cell import show_cell
from gridlab.core.world.world import World

MOST_STATES = 1 << 16
"""Beyond this, judging a policy could take longer than the command's own work."""
_ENDINGS_NAMED = 5


def quality_extra(result: Result) -> Extra:
    problem = result.world
    if problem.mdp.n_states > MOST_STATES or not len(problem.mdp.starts):
        return Extra([], {"quality": None})
    with progress("Comparing with the best policy"):
        quality = policy_quality(problem, result)
        score = policy_score(problem, result, quality.best)
    endings = [{"cell": _place(problem, at), "chance": p} for at, p in quality.endings.items()]
    fields = {
        "score": score,
        "start_utility": quality.start_utility,
        "best_start_utility": quality.best.start_utility,
        "worst_cell": quality.worst_cell,
        "worst_loss": quality.worst_loss,
        "endings": endings,
        "never_ends": quality.never_ends,
        "steps": quality.steps,
    }
    lines = [*_earnings(result, quality, score), *_endings(problem, quality)]
    return Extra([one_line(line) for line in lines], {"quality": fields})


def _earnings(result: Result, quality: Quality, score: float) -> list[str]:
    layout, greedy = result.world.layout, not result.mixed and result.by_state.chances is None
    earned, best = (show_number(r.start_utility, 6) for r in (quality, quality.best))
    line = f"The {'greedy ' * greedy}policy earns {earned}; the best earns {best}."
    if quality.worst_cell is not None:
        where = layout.show(layout.state(quality.worst_cell))
        line += f" It loses most at {where}: {show_number(quality.worst_loss)}."
    if isinstance(result, Learned) and (result.conclusion or result.mixed):
        return [line]  # it has told its own score, or its policy is not what it learns
    # Rounded down, so that only a best policy gets 100%.
    percent = math.floor(1000 * score + 1e-6) / 10
    return [line, f"Score: {percent:g}%, where wandering gets 0% and a best policy 100%."]


def _endings(problem: Problem, quality: Quality) -> list[str]:
    if not quality.endings:
        return []
    show = show_cell if isinstance(problem, World) else str
    ends = [f"{show(_place(problem, at))} {p:.4g}" for at, p in quality.endings.items()]
    ends[_ENDINGS_NAMED:] = ["…"] if ends[_ENDINGS_NAMED:] else []
    ends += [f"never {quality.never_ends:.4g}"] if quality.never_ends else []
    steps = "" if quality.never_ends else f" Mean steps: {show_number(quality.steps, 2)}."
    return [f"Chance of each ending: {', '.join(ends)}.{steps}"]


def _place(problem: Problem, name: Any) -> Any:
    return name[:2] if isinstance(problem, World) else name
