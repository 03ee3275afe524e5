"""The update that a kernel has just made, told with its numbers."""

from dataclasses import dataclass

from gridlab.core.learners.machinery.experience import Change
from gridlab.core.support.numbers import show_number
from gridlab.core.world.cell import ACTIONS, XY, show_cell
from gridlab.core.world.move import Move


@dataclass(frozen=True)
class Update:
    experience: str
    """(s, a, r, s′)"""
    lines: tuple[str, ...]
    """The arithmetic."""
    change: Change
    """The numbers themselves."""


def show_experience(move: Move) -> str:
    s_next = "end" if move.ended and move.arrived == move.origin else show_cell(move.arrived)
    return (
        f"s = {show_cell(move.origin)}, a = {show_action(move.action)}, "
        f"r = {figure(move.reward)}, s′ = {s_next}"
    )


def show_action(action: int | None) -> str:
    return "exit" if action is None else ACTIONS[action]


def q_name(at: XY, action: int | None) -> str:
    return f"Q({show_cell(at)}, {show_action(action)})"


def u_name(at: XY) -> str:
    return f"U{show_cell(at)}"


def figure(value: float) -> str:
    """Four decimals at most, or three digits of a number too small for those."""
    if 0 < abs(value) < 1e-3:
        return f"{value:.3g}".replace("-", "−")
    text = show_number(value, 4)
    return text if "e" in text else text.rstrip("0").rstrip(".")


def term(value: float) -> str:
    """A number that follows an operator."""
    return f"({figure(value)})" if value < 0 else figure(value)


def target_line(move: Move, change: Change, gamma: float, onward: str) -> str:
    """`onward` names the value that the method puts on the next cell."""
    if move.ended:
        return f"target = r = {figure(change.target)}, as the episode ends"
    sum_ = f"{figure(move.reward)} + {figure(gamma)} × {term(change.onward)}"
    return f"target = r + γ {onward} = {sum_} = {figure(change.target)}"


def step_line(estimate: str, change: Change) -> str:
    gap = f"{figure(change.target)} − {term(change.before)}"
    moved = f"{figure(change.before)} + {figure(change.alpha)} × ({gap})"
    return f"{estimate} ← {moved} = {figure(change.after)}"


def others_line(change: Change, what: str) -> tuple[str, ...]:
    """A line on the further updates, if there were any."""
    plural = "" if change.others == 1 else "s"
    return (f"and {change.others:,} more update{plural} {what}",) if change.others else ()
