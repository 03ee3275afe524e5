"""Given steps joined into episodes, and checked against the problem."""

import math
from dataclasses import replace
from functools import cache

import numpy as np

from gridlab.core.formats.tables.outcomes import step_outcomes
from gridlab.core.learners.machinery.episodes.given_step import GivenStep
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.tables import ABSENT, CHOOSES, ENDED, EXITS, MAX_REWARD, action_counts
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.numbers import checked_number
from gridlab.core.world.world import World


class GivenSteps:
    """Any move and any reward will do, so long as the problem has estimates for the states."""

    def __init__(self, problem: Problem) -> None:
        self.taken: list[GivenStep] = []
        self.waiting: GivenStep | None = None
        """A step whose s′ is whichever state is named next."""
        self._problem, self._mdp = problem, problem.mdp
        self._open = False
        self.outcomes, self._checked = cache(self._outcomes), cache(self._check)

    def role(self, s: int | None) -> int:
        return ENDED if s is None else int(self._mdp.role[self._mdp.pattern[s]])

    @property
    def state(self) -> int | None:
        """Where the episode was last, if it may go on."""
        if self.waiting:
            return self.waiting.s
        return self.taken[-1].s_next if self._open else None

    def _outcomes(self, s: int, a: int | None) -> list[tuple[int, float]]:
        """The next state and reward of each that the problem allows; with no `a`, of any action."""
        actions = np.arange(action_counts(self._mdp, np.array([s]))[0])
        actions = actions if a is None else actions[actions == a]
        found = step_outcomes(self._mdp, np.full(len(actions), s), actions)
        return list(zip(found.s_next.tolist(), found.r.tolist(), strict=True))

    def possible(self, s: int, a: int | None, s_next: int | None) -> bool:
        places = (to for to, _ in self.outcomes(s, a))
        return any(self.role(to) == ENDED if s_next is None else to == s_next for to in places)

    def ends_unnamed(self, s: int, a: int | None) -> bool:
        """Gymnasium's tables say that an outcome ends the episode, but not in which state."""
        return not isinstance(self._problem, World) and self.possible(s, a, self._mdp.n_states)

    def add(self, step: GivenStep) -> None:
        self.arrive(step.s)
        step = self._checked(step)
        if self._open and self.taken[-1].s_next != step.s:
            self.cut()
        if self._open and self.taken[-1].a_next is None:
            self.taken[-1] = replace(self.taken[-1], a_next=step.a)
        self.taken.append(step)
        self._open = self.role(step.s_next) != ENDED

    def hold(self, s: int, a: int | None, r: float | None) -> None:
        """Take a step that does not name its s′."""
        self.arrive(s)
        step = self._checked(GivenStep(s, a, r, None))
        self.waiting = step
        if all(self.role(to) == ENDED for to in self._likely(step)):
            self.end()

    def _likely(self, step: GivenStep) -> set[int]:
        """The next states that pay the step's reward, or else all that are possible."""
        found = self.outcomes(step.s, step.a)
        paying = {to for to, r in found if step.r is not None and math.isclose(r, step.r)}
        return paying or {to for to, _ in found}

    def arrive(self, s: int) -> bool:
        """Whether `s` is where a waiting step led, and not the beginning of another episode."""
        step = self.waiting
        if step is None:
            return False
        can_end, can_arrive = (self.possible(step.s, step.a, to) for to in (None, s))
        if can_end and not can_arrive and s in self._mdp.starts:
            self.end()
            return False
        self.waiting = None
        self.add(replace(step, s_next=s))
        return True

    def end(self) -> None:
        """The episode is said to be over."""
        if step := self.waiting:
            ends = [to for to in self._likely(step) if self.role(to) == ENDED]
            self.waiting = None
            self.add(replace(step, s_next=ends[0] if len(ends) == 1 else None))
        self.cut()

    def cut(self) -> None:
        if self.waiting:
            raise GridlabError(
                f"The last step, from {self._problem.layout.show(self.waiting.s)}, has no s′. "
                "Below it, name where it led, or write done."
            )
        if not self._open:
            return
        last = self.taken[-1]
        # Where the problem supplies the rewards, it supplies the exit's too.
        if last.r is None and last.s_next is not None and self.role(last.s_next) == EXITS:
            self.add(GivenStep(last.s_next, None, None, None))
        else:
            self.taken[-1], self._open = replace(last, cut=True), False

    def _check(self, step: GivenStep) -> GivenStep:
        problem, (s, a, r, s_next) = self._problem, (step.s, step.a, step.r, step.s_next)
        here = problem.layout.show(s)
        if r is not None:
            checked_number("A reward", r, -3 * MAX_REWARD, 3 * MAX_REWARD)
        for state in (s, s_next):
            if state is not None and self.role(state) == ABSENT:
                raise GridlabError(f"The robot can never be in {problem.layout.show(state)}.")
        if self.role(s) == ENDED:
            exits = isinstance(problem, World) and problem.reward_timing == "entry"
            raise GridlabError(
                f"No step leaves {here}, because an episode ends on getting there."
                + ' For exits, set the world\'s reward timing to "state".' * exits
            )
        hidden = self.ends_unnamed(s, a)
        if s_next == self._mdp.n_states or (hidden and not self.possible(s, a, s_next)):
            s_next = None
        if self.role(s) == EXITS and s_next is not None:
            raise GridlabError(
                f"{here} is a terminal, so its only step is the exit. "
                f"Write it like: {here}, exit, 1, end"
            )
        if self.role(s) == CHOOSES and a is None and step.s_next is None:
            raise GridlabError(f"{here} has no exit. Make it a terminal, or name a move.")
        a_next = step.a_next if self.role(s_next) == CHOOSES else None
        return GivenStep(s, a if self.role(s) == CHOOSES else None, r, s_next, a_next)
