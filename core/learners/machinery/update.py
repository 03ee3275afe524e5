"""The update that a kernel has just made, told with its numbers."""

from dataclasses import dataclass

from gridlab.core.learners.machinery.experience import Terms
from gridlab.core.mdp.problem import Layout, Step
from gridlab.core.support.numbers import counted, show_number


@dataclass(frozen=True)
class Update:
    experience: str
    """(s, a, r, s′)"""
    lines: tuple[str, ...]
    """The arithmetic."""
    terms: Terms
    """The numbers themselves."""


@dataclass(frozen=True)
class Arithmetic:
    """Writes the lines of an update."""

    layout: Layout
    step: Step
    terms: Terms
    gamma: float

    def action(self, s: int, a: int) -> str:
        names = self.layout.action_names(s)
        return names[a] if names else "none"

    @property
    def experience(self) -> str:
        s, a, _, r, s_next, _ = self.step
        show = self.layout.show
        return f"s = {show(s)}, a = {self.action(s, a)}, r = {figure(r)}, s′ = {show(s_next)}"

    @property
    def q_name(self) -> str:
        return f"Q({self.layout.show(self.step.s)}, {self.action(self.step.s, self.step.a)})"

    @property
    def u_name(self) -> str:
        state = self.layout.show(self.step.s)
        return f"U{state}" if state.startswith("(") and state.endswith(")") else f"U({state})"

    def target(self, onward: str) -> str:
        """`onward` names the value that the method puts on the next state."""
        if self.step.ended:
            return f"target = r = {figure(self.terms.target)}, as the episode ends"
        sum_ = f"{figure(self.step.r)} + {figure(self.gamma)} × {term(self.terms.onward)}"
        return f"target = r + γ {onward} = {sum_} = {figure(self.terms.target)}"

    def move_toward_target(self, estimate: str) -> str:
        before, _, target, alpha, after, _, _ = self.terms
        moved = f"{figure(before)} + {figure(alpha)} × ({figure(target)} − {term(before)})"
        return f"{estimate} ← {moved} = {figure(after)}"

    def others(self, what: str) -> tuple[str, ...]:
        """A line on the further updates, if there were any."""
        count = self.terms.others
        return (f"and {counted(count, 'more update')} {what}",) if count else ()


def figure(value: float) -> str:
    """Four decimals at most, or three digits of a number too small for those."""
    if 0 < abs(value) < 1e-3:
        return f"{value:.3g}".replace("-", "−")
    text = show_number(value, 4)
    return text if "e" in text else text.rstrip("0").rstrip(".")


def term(value: float) -> str:
    """A number that follows an operator."""
    return f"({figure(value)})" if value < 0 else figure(value)
