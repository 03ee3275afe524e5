"""A problem and a run in words: what a reader needs beside the numbers."""

import numpy as np

from gridlab.core.formats.notation import one_line
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.results import Learned, Result, Solution
from gridlab.core.support.numbers import counted, show_number, show_setting
from gridlab.core.world.cell import ACTIONS, Cell, show_cell
from gridlab.core.world.world import Slip, World

_RECENT_EPISODES = 100
_MOST_LISTED = 24


def describe_world(world: Problem) -> str:
    discount = f"discount {show_setting(world.discount)}"
    if not isinstance(world, World):
        return f"{one_line(world.name)}: {counted(world.layout.size, 'state')}, {discount}"
    size = "" if world.size_text in world.name else f"{world.size_text}, "
    if world.layout.situations.count > 1:
        size += f"{world.layout.states_text} states, "
    return (
        f"{one_line(world.name)}: {size}{discount}, noise {world.noise:.4g}, "
        f"living reward {show_setting(world.living_reward)}, {world.reward_timing} timing"
    )


def further_rules(world: Problem) -> list[str]:
    """What a reader needs to derive the numbers, beyond `describe_world` and the grid."""
    if not isinstance(world, World):
        return []
    lines = [f"Actions: {', '.join(world.actions)}"] * (world.actions != ACTIONS)
    if world.slip != Slip():
        weights = (f"{way} {show_setting(w)}" for way, w in world.slip._asdict().items())
        lines.append(f"Slip weights: {', '.join(weights)}")
    if world.bump_reward:
        lines.append(f"Bump reward: {show_setting(world.bump_reward)}")
    used = [tile for tile in np.unique(world.tiles) if _traits(world.palette[tile])]
    for tile in used[:_MOST_LISTED]:
        cells = np.flatnonzero(world.tiles == tile)
        where = " ".join(show_cell(world.xy(s)) for s in cells[:_MOST_LISTED])
        more = f" and {len(cells) - _MOST_LISTED:,} more" * (len(cells) > _MOST_LISTED)
        lines.append(f"{where}{more}: {_traits(world.palette[tile])}")
    return lines + ["The world's file has the other kinds of cell."] * (len(used) > _MOST_LISTED)


def _traits(cell: Cell) -> str:
    traits = [kind for kind in ("start", "terminal", "cliff") if getattr(cell, kind)]
    traits += [f"{colour} {k}" for k, colour in (("key", cell.key), ("door", cell.door)) if colour]
    if cell.portal:
        traits.append(f"portal to {show_cell(cell.portal)}")
    if cell.barred:
        traits.append(f"no way out {' or '.join(cell.barred)}")
    if any(cell.wind):
        xs, ys = ("/".join(map(str, pushes)) for pushes in zip(*cell.gusts, strict=True))
        traits.append(f"wind {xs} along x and {ys} along y" + " (drawn evenly)" * ("/" in xs))
    numbers = {"coin": cell.coin, "ghost": cell.ghost, "reward": cell.reward, "noise": cell.noise}
    return ", ".join(
        traits + [f"{k} {show_setting(v)}" for k, v in numbers.items() if v is not None]
    )


def value_titles(result: Result) -> tuple[str, str]:
    """For the utilities and the Q-values. Where a planner was stopped, they are a step apart."""
    if not (isinstance(result, Solution) and result.verdict.status == "stopped"):
        return "Utilities", "Q-values"
    swept = result.method in ("value-iteration", "policy-evaluation")
    when = f"after {counted(result.sweeps, 'sweep')}" if swept else "when the run was stopped"
    return f"Utilities {when}", f"Q-values that look one step ahead to the utilities {when}"


def summary_lines(result: Result) -> list[str]:
    """How the run went, and what the start is worth."""
    lines = []
    if isinstance(result, Solution):
        lines.append(f"{result.method}: {result.verdict.text}")
    if isinstance(result, Learned):
        episodes = counted(result.episodes, "episode")
        cuts = f" ({result.cuts:,} cut short by the step limit)" * bool(result.cuts)
        length = f"{episodes}{cuts}, {counted(result.steps, 'step')}"
        lines.append(f"{one_line(result.method)}: {length}.")
        if len(recent := result.returns[-_RECENT_EPISODES:]):
            lines.append(f"Mean return of the last {len(recent)}: {show_number(recent.mean())}")
        lines += filter(None, (result.conclusion, result.notice))
    layout = result.world.layout
    if len(starts := result.world.mdp.starts):
        where = f"at the start {layout.show(starts[0])}"
        if len(starts) > 1:
            where = f"over the {counted(len(starts), layout.noun)} where an episode can begin"
        what = "Estimated utility" if isinstance(result, Learned) else "Utility"
        lines.append(f"{what} {where}: {show_number(result.start_utility, 6)}")
    else:
        lines.append("There is nothing to do: this world has no cell where the robot can act.")
    return [typable(one_line(line)) for line in lines]


def typable(text: str) -> str:
    """With the keyboard's minus sign, so that numbers can be pasted into other programs."""
    return text.replace("−", "-")
