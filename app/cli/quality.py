"""What a result's policy is really worth, beside the best one."""

from gridlab.app.cli.output import Extra
from gridlab.app.cli.progress import progress
from gridlab.core.analysis.quality import policy_quality
from gridlab.core.formats.notation import followed_arrows, follows_policy
from gridlab.core.formats.text import NUMBERED_CELLS
from gridlab.core.mdp.results import Result
from gridlab.core.support.numbers import show_number
from gridlab.core.world.cell import show_cell
from gridlab.core.world.legacy_policy import Policy

_ENDINGS_NAMED = 5


def quality_extra(result: Result) -> Extra:
    """Nothing for a large world, where this could take longer than the command's own work."""
    world = result.world
    if world.tiles.size > NUMBERED_CELLS or not len(world.starts):
        return Extra([], {"quality": None})
    with progress("Comparing with the best policy"):
        quality = policy_quality(world, Policy(followed_arrows(result)))
    earned, best = quality.start_utility, quality.best.start_utility
    whose = "The policy" if follows_policy(result.method, result.settings) else "The greedy policy"
    lines = [f"{whose} earns {show_number(earned, 6)}; the best earns {show_number(best, 6)}."]
    if quality.worst_cell:
        lines[0] += (
            f" It loses most at {show_cell(quality.worst_cell)}: {show_number(quality.worst_loss)}."
        )
    if quality.endings:
        ends = [f"{show_cell(at)} {chance:.4g}" for at, chance in quality.endings.items()]
        ends[_ENDINGS_NAMED:] = ["…"] if ends[_ENDINGS_NAMED:] else []
        ends += [f"never {quality.never_ends:.4g}"] if quality.never_ends else []
        steps = "" if quality.never_ends else f" Mean steps: {show_number(quality.steps, 2)}."
        lines.append(f"Chance of each ending: {', '.join(ends)}.{steps}")
    fields = {
        "start_utility": earned,
        "best_start_utility": best,
        "worst_cell": quality.worst_cell,
        "worst_loss": quality.worst_loss,
        "endings": [{"cell": at, "chance": chance} for at, chance in quality.endings.items()],
        "never_ends": quality.never_ends,
        "steps": quality.steps,
    }
    return Extra(lines, {"quality": fields})
