"""How a textbook planner's run ended, in plain words. `effort` is like "12 sweeps"."""

import math

import numpy as np

from gridlab.core.mdp.results import Solution, Verdict
from gridlab.core.planners.machinery.convergence_check import Distance, Ruling
from gridlab.core.support.numbers import show_bound, show_number, show_setting


def _share(error: float, exact: Solution) -> str:
    """An error that was measured as a share of max(1, |U|)."""
    large = np.isfinite(u := exact.by_state.utilities) & (np.abs(u) > 1 + 1e-9)
    return show_bound(error) + " × max(1, |U|)" * bool(large.any())


def converged(effort: str, error: float, exact: Solution | None = None) -> Verdict:
    within = _share(error, exact) if exact else show_bound(error)
    text = f"Converged after {effort}: every utility is right to within {within}."
    return Verdict("converged", text, error)


def stopped(effort: str, bound: float = math.inf, theta: float | None = None) -> Verdict:
    why = "as asked" if theta is None else f"when no change reached θ = {show_setting(theta)}"
    if not math.isfinite(bound):
        return Verdict("stopped", f"Stopped after {effort}, {why}. The utilities are not final.")
    text = f"Stopped after {effort}, {why}. The utilities may be off by {show_bound(bound)}."
    return Verdict("stopped", text, bound)


def stopped_short(effort: str, distance: Distance, value: float, exact: Solution) -> Verdict:
    """For a run that was told to stop, and had seemed to converge."""
    text = f"Stopped after {effort}, as asked. The utilities have all but ceased to change, but "
    return Verdict(
        "stopped",
        f"{text}{_fault(distance, value, exact)}.",
        cell=exact.world.layout.name(distance.state),
    )


def checked(
    effort: str, ruling: Ruling, distance: Distance, value: float, exact: Solution
) -> Verdict:
    """For a run measured against `exact`, whose own utility in `distance.state` was `value`."""
    theirs = exact.verdict
    if theirs.status == "imprecise":
        text = f"{theirs.text} The exact solver took over after {effort}."
        return Verdict(theirs.status, text, theirs.error, theirs.cell)
    if ruling == "right" and theirs.status == "converged":
        return converged(effort, distance.worst, exact)
    if ruling == "right":
        text = f"{theirs.text} A check by the exact solver showed this after {effort}."
        return Verdict(theirs.status, text, distance.worst, theirs.cell)
    story = f"{_trouble(effort, ruling, distance, value, exact)} The exact solver finished the job."
    if theirs.status == "unbounded":
        return Verdict(theirs.status, f"{theirs.text} {story}", theirs.error, theirs.cell)
    text = f"{story} Every utility is now right to within {_share(theirs.error or 0.0, exact)}."
    return Verdict(theirs.status, text, theirs.error, exact.world.layout.name(distance.state))


def detour(effort: str, ruling: Ruling, distance: Distance, value: float, exact: Solution) -> str:
    """For a run that begins again, to follow its verdict."""
    return f"{_trouble(effort, ruling, distance, value, exact)} It went on from a safe start."


def _trouble(effort: str, ruling: Ruling, distance: Distance, value: float, exact: Solution) -> str:
    trouble = "had settled on a wrong answer" if ruling == "wrong" else "was not getting there"
    return f"After {effort} the method {trouble}: {_fault(distance, value, exact)}."


def _fault(distance: Distance, value: float, exact: Solution) -> str:
    truth = float(exact.by_state.utilities[distance.state])
    decimals = next((n for n in range(3, 13) if round(value, n) != round(truth, n)), 3)
    return (
        f"{exact.world.layout.show(distance.state)} stood at {show_number(value, decimals)}, "
        f"and is really worth {show_number(truth, decimals)}"
    )
