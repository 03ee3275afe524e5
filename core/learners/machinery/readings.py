"""What there is to see of a learner at work."""

from typing import Any, ClassVar

import numpy as np

from gridlab.core.learners.machinery.episodes.loop import Checkpoints
from gridlab.core.learners.machinery.episodes.notices import notice_on
from gridlab.core.learners.machinery.episodes.rollout import Episodes, Rollout
from gridlab.core.learners.machinery.experience import Terms
from gridlab.core.learners.machinery.learner import Learner, discount
from gridlab.core.learners.machinery.models.model import Transition
from gridlab.core.learners.machinery.update import Arithmetic, Update
from gridlab.core.mdp.policy import Policy, arrows_of, first_actions
from gridlab.core.mdp.results import Learned
from gridlab.core.mdp.run import Run
from gridlab.core.mdp.tables import ABSENT, Mdp, roles
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import brief_kernel


class Readings(Run):
    """The half of a `LearnerRun` that changes nothing of what is learned."""

    has_checkpoints: ClassVar[bool] = False
    """Whether the first field of the memory is all that the board shows."""

    score: float | None = None
    conclusion = ""
    """Left by whoever has run it until it had learned, and cleared by the next step."""

    rollout: Rollout
    learner: Learner
    memory: Any
    _wound_back: Ints
    """By state: the visits that changes of world have taken off the learner's counts."""

    def _arithmetic(self, told: Arithmetic) -> tuple[str, ...]:
        """The lines that show the latest update with its numbers."""
        return ()

    def _utilities(self, states: Ints) -> Floats:
        u: Floats = self.memory.u.take(states)
        return u

    def q_at(self, states: Ints) -> Floats | None:
        return None

    @property
    def mdp(self) -> Mdp:
        """The world's tables, which the update rules never see."""
        return self.rollout.mdp

    @property
    def steps(self) -> int:
        return int(self.rollout.now["steps"])

    @property
    def episodes(self) -> int:
        """How many have ended or been cut short."""
        return int(self.rollout.now["episodes"])

    @property
    def cuts(self) -> int:
        """How many episodes the step limit has cut short."""
        return int(self.rollout.now["cuts"])

    @property
    def moment(self) -> float:
        """Its place on an axis of episodes: halfway to the next while one is under way."""
        return self.episodes + 0.5 * bool(self.rollout.now["length"])

    @property
    def current_state(self) -> int:
        """Where the next step begins."""
        return int(self.rollout.now["s"])

    @property
    def position(self) -> Any:
        """The name of the place where the next step begins: on a grid, its (x, y)."""
        layout = self.world.layout
        name = layout.name(self.current_state)
        return name[:2] if len(layout.shape) == 2 else name

    @property
    def touring(self) -> bool:
        """Whether the latest step was part of a tour."""
        return bool(self.rollout.now["touring"])

    @property
    def last_move(self) -> Any:
        step = self.rollout.latest
        return step and self.world.layout.move(step)

    @property
    def last_update(self) -> Update | None:
        step = self.rollout.latest
        if step is None:
            return None
        *numbers, others, a_next = self.rollout.terms.tolist()
        terms = Terms._make([*numbers, int(others), int(a_next)])
        gamma = discount(self.learner, step.r, terms.onward)
        told = Arithmetic(self.world.layout, step, terms, gamma)
        return Update(
            told.experience + " (on a tour)" * self.touring, self._arithmetic(told), terms
        )

    @property
    def notice(self) -> str:
        """What the user should know about the run, or nothing."""
        return "" if self.rollout.now["given"] else notice_on(self.rollout, self.followed)

    @property
    def note(self) -> str:
        """What the default settings are doing, where that is more than the book's method."""
        return ""

    @property
    def followed(self) -> Policy | None:
        """The fixed policy that the robot follows, if it has one."""
        return None

    def policy(self) -> Policy:
        """In every state: the one followed, or else the one that a result would stand for."""
        if self.followed:
            return self.followed
        states = np.arange(self.mdp.n_states)
        if (chances := self.chances_at(states)) is not None:
            return Policy.from_chances(chances)
        return Policy(arrows_of(first_actions(self.arrows_at(states)), self.mdp.n_actions))

    def transitions(self, at: Any = None) -> tuple[Transition, ...] | None:
        """The estimated model, from the state named `at` or from all, if the method keeps one."""
        return None

    def take_checkpoints(self, episodes: Ints) -> None:
        """Note the estimates as each of these episodes finishes. Any need `has_checkpoints`."""
        estimates = self.memory[0].ravel()
        copies = np.empty((len(episodes), len(estimates)))
        checkpoints = Checkpoints(np.array(episodes, np.int64), estimates, copies)
        self.rollout.environment = self.rollout.environment._replace(checkpoints=checkpoints)

    def checkpoints(self) -> tuple[Floats, Ints]:
        """Each state's utility and first best action: a row for each checkpoint, and one for now.

        Needs `has_checkpoints`. An entry means nothing where there is no state, or no choice.
        """
        copies, n = self.rollout.environment.checkpoints.copies, self.mdp.n_states
        utilities = np.empty((len(copies) + 1, n))
        actions = np.empty(utilities.shape, np.int32)
        read_tables(copies, self.memory[0].reshape(n + 1, -1), utilities, actions)
        return utilities, actions

    def take_episodes(self) -> Episodes:
        """The episodes finished since the last call, which the run then forgets."""
        return _episodes(self.rollout.finished(forget=True))

    def keep_latest(self, episodes: int) -> None:
        """From now on, hold the returns and lengths of only so many episodes."""
        self.rollout.most_kept = episodes

    def utilities_at(self, states: Ints) -> Floats:
        return np.where(roles(self.mdp, states) == ABSENT, np.nan, self._utilities(states))

    def visits_at(self, states: Ints) -> Ints:
        tries = self.learner.tries.take(states, axis=0)
        seen: Ints = self._wound_back.take(states) + total_tries(tries)
        return seen

    def _role(self, s: int) -> int:
        return int(self.mdp.role[self.mdp.pattern[s]])

    def result(self) -> Learned:
        returns, undiscounted, lengths = _episodes(self.rollout.finished())
        return Learned(
            world=self.world,
            method=self.method,
            settings=self.settings,
            by_state=self.state_values(),
            mixed=self.followed is not None,
            returns=returns,
            undiscounted_returns=undiscounted,
            lengths=lengths,
            steps=self.steps,
            episodes=self.episodes,
            cuts=self.cuts,
            given_steps=int(self.rollout.now["given_steps"]),
            score=self.score,
            conclusion=self.conclusion,
            notice=self.notice,
            weights=self.weights,
        )


@brief_kernel
def read_tables(copies: Floats, now: Floats, utilities: Floats, actions: Ints) -> None:
    width = now.shape[1]
    for n in range(len(utilities)):
        for s in range(utilities.shape[1]):
            values = copies[n, s * width : (s + 1) * width] if n < len(copies) else now[s]
            best, chosen = values[0], 0
            for a in range(1, width):
                chosen, best = (a, values[a]) if values[a] > best else (chosen, best)
            utilities[n, s], actions[n, s] = best, chosen


def _episodes(log: Floats) -> Episodes:
    return Episodes(log[0], log[1], log[2].astype(np.int64))


def total_tries(tries: Ints) -> Ints:
    """Several times faster than a sum over so short an axis."""
    total: Ints = np.einsum("...a->...", tries)
    return total
