"""The episode loop around a user's agent, in plain Python and in the agent's own process."""

import inspect
import math
import random
import time
from array import array
from bisect import bisect
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

from gridlab.core.learners.agents.loading import AgentError, users_code
from gridlab.core.learners.agents.stepper import Stepper

REPLY_SECONDS = 0.2
"""A call returns what it has after this long, so that silence means an agent that is stuck."""
_STRIDE, _QUICK_SECONDS = 64, 0.001
"""The clock is read after so many steps, for as long as they are as quick as this."""
_LISTED = 9
"""A message names so many actions: all that a grid can have."""


class Names(Protocol):
    """The part of a layout that an agent needs."""

    def name(self, s: int, /) -> Any: ...
    def state(self, name: Any, /) -> int: ...
    def action_names(self, s: int, /) -> Sequence[str]: ...


class ListedNames:
    """Spares a small problem's process the import of NumPy, which a layout would bring."""

    def __init__(self, layout: Names, states: Sequence[int]) -> None:
        self.name = {s: layout.name(s) for s in states}.__getitem__
        self.state = {self.name(s): s for s in states}.__getitem__
        self.action_names = {s: layout.action_names(s) for s in states}.__getitem__


class Episode(NamedTuple):
    """The one under way. Its fields, and a `LatestStep`'s, are the run's own by the same names."""

    s: int
    length: int
    payments: int
    discounted: float
    undiscounted: float
    weight: float


class LatestStep(NamedTuple):
    from_s: int
    by_a: int
    outcome: int
    r: float
    s_next: int
    ended: bool
    over: bool


class Report(NamedTuple):
    episode: Episode
    latest: LatestStep
    taken: "array[int]"
    """s × n_actions + a, for each step."""
    finished: list[tuple[float, float, int, int, int, bool]]
    """Each episode's return, undiscounted return, length, payments, last state, and `ended`."""


_Choices = dict[object, tuple[int, int, list[float], list[tuple[int, int, float, int]]]]
"""For each answer that `act` may give: the action's number for the agent and in the tables, and its
row. Empty where the episode is over."""


class _States(dict[int, tuple[Any, _Choices]]):
    """The name and the choices of each state that has been met."""

    def __init__(self, stepper: Stepper, names: Names, on_exits: Sequence[str]) -> None:
        self._stepper, self._names, self._on_exits = stepper, names, tuple(on_exits)
        self._shared: dict[object, _Choices] = {}
        self[stepper.end] = None, {}

    def actions(self, s: int) -> tuple[str, ...]:
        """On a terminal, any action takes the exit, which spares the agent a special case."""
        names = tuple(self._names.action_names(s)) if self._stepper.rows(s) else ()
        return self._on_exits if self._on_exits and names == ("exit",) else names

    def __missing__(self, s: int) -> tuple[Any, _Choices]:
        rows, actions = self._stepper.rows(s), self.actions(s)
        if (kind := (id(rows), actions)) not in self._shared:
            self._shared[kind] = {
                answer: (a, a % len(rows), *rows[a % len(rows)])
                for a, name in enumerate(actions)
                for answer in (a, name)
            }
        self[s] = self._names.name(s), self._shared[kind]
        return self[s]


class Host:
    """Its public methods take and return only what can be pickled."""

    def __init__(self, agent_class: type = object) -> None:
        self.agent_class = agent_class
        self._agent: Any = None

    def call(self, name: str, *arguments: object) -> Any:
        return getattr(self, name)(*arguments)

    def enter(self, stepper: Stepper, names: Names, on_exits: Sequence[str]) -> None:
        """`on_exits` are the actions to offer on a terminal that has an exit, if any has."""
        self._stepper, self._names = stepper, names
        self._states = _States(stepper, names, on_exits)

    def create(self, offered: Mapping[str, Any]) -> None:
        """Make the agent, with those of the `offered` arguments that it asks for."""
        self._uniform = random.Random(f"the world, seed {offered['seed']}").random
        offered = {
            **offered,
            "rng": random.Random(offered["seed"]),
            "actions_in": lambda name: self._states.actions(self._names.state(name)),
        }
        wanted = inspect.signature(self.agent_class).parameters
        arguments = {name: offered[name] for name in wanted if name in offered}
        for name, value in arguments.items():
            if type(wanted[name].default) is int and isinstance(value, float) and value % 1 == 0:
                arguments[name] = int(value)
        with users_code():
            self._agent = self.agent_class(**arguments)

    def run(
        self,
        episode: Episode,
        budget: tuple[int, int],
        patience: int,
        cut_at: int,
        forced: int | None,
        given: LatestStep | None,
    ) -> Report:
        """Act and learn for so many steps or episodes, or until an episode's length is a multiple
        of `patience`, so that the caller can say whether it is to go on.

        The first action is `forced`, if that is not None, and its outcome may be `given`.
        """
        stepper, uniform, states = self._stepper, self._uniform, self._states
        gamma, n_actions, end = stepper.gamma, stepper.n_actions, stepper.end
        s, length, payments, discounted, undiscounted, weight = episode
        name, choices = states[s]
        if given:
            outcomes = [(given.s_next, 0, given.r, 0)]
            choices = {answer: (*choice[:2], [], outcomes) for answer, choice in choices.items()}
        act, learn = self._agent.act, self._agent.learn
        if forced is not None:
            budget = 1, 1
            if len(stepper.rows(s)) == len(states.actions(s)):  # an exit is the agent's to name
                act = {name: forced}.get
        taken: list[int] = []
        finished = []
        stop_at = max(min(length - length % patience + patience, cut_at), length + 1)
        began = checked = time.monotonic()
        stride = 1
        with users_code():
            while True:
                # `Stepper.step` is written out here, as a call would cost a tenth of the speed.
                for length in range(length + 1, min(length + stride, stop_at) + 1):  # noqa: B007, B020
                    action = act(name)
                    try:
                        chosen, a, bounds, outcomes = choices[action]
                    except (KeyError, TypeError):
                        raise self._no_action(s, action) from None
                    taken.append(s * n_actions + a)
                    offset, relative, r, outcome = outcomes[bisect(bounds, uniform())]
                    s = offset + s if relative else offset
                    if s > end:  # a chance node
                        s, more = stepper.step(s, 0, uniform)
                        r += more
                    name_next, choices = states[s]
                    learn(name, chosen, r, name_next, not choices)
                    name = name_next
                    if r:
                        discounted, undiscounted = discounted + weight * r, undiscounted + r
                        payments += r > 0
                    weight *= gamma
                    if not choices:
                        break
                s_next, ended = s, not choices
                if over := given.over if given else ended or length >= cut_at:
                    finished.append((discounted, undiscounted, length, payments, s, ended))
                    s, length, payments, discounted, undiscounted, weight = self.next_episode()
                    (name, choices), stop_at = states[s], min(patience, cut_at)
                left, now = budget[0] - len(taken), time.monotonic()
                spent = not left or len(finished) == budget[1] or now - began > REPLY_SECONDS
                if spent or length == stop_at:
                    break
                stride, checked = min(_STRIDE if now - checked < _QUICK_SECONDS else 1, left), now
        episode = Episode(s, length, payments, discounted, undiscounted, weight)
        latest = LatestStep(taken[-1] // n_actions, a, outcome, r, s_next, ended, over)
        return Report(episode, latest, array("q", taken), finished)

    def next_episode(self) -> tuple[int, int, int, float, float, float]:
        """Tell the agent that an episode is over, and give the fields of the next `Episode`."""
        if hasattr(self._agent, "end_episode"):
            with users_code():
                self._agent.end_episode()
        return self._stepper.start(self._uniform), 0, 0, 0.0, 0.0, 1.0

    def _no_action(self, s: int, action: object) -> AgentError:
        listed = [f"{a} ({name})" for a, name in enumerate(self._states.actions(s))]
        listed[_LISTED:-1] = ["…"] * bool(listed[_LISTED:-1])
        return self._fault("act", s, action, f"one of {', '.join(listed)}")

    def estimates(self, method: str, states: Sequence[int]) -> list[list[float]]:
        """What the agent's `q_values` or `utility` gives for the first of `states`, or for all."""
        answers, deadline = [], time.monotonic() + REPLY_SECONDS
        with users_code():
            ask = getattr(self._agent, method)
            for s in states:
                answers.append(self._numbers(method, s, ask(self._states[s][0])))
                if time.monotonic() > deadline:
                    break
        return answers

    def _numbers(self, method: str, s: int, answer: Any) -> list[float]:
        """Padded with nan to the most actions that a state has."""
        own, most = (1, 1)
        if method == "q_values":
            own, most = len(self._states.actions(s)), self._stepper.n_actions
        with suppress(TypeError, ValueError, OverflowError):
            numbers = _flat(answer)
            if len(numbers) in (own, most) and all(map(math.isfinite, numbers[:own])):
                return numbers[:own] + [math.nan] * (most - own)
        needed = f"a list of {own} finite numbers" if method == "q_values" else "a finite number"
        raise self._fault(method, s, answer, needed)

    def _fault(self, method: str, s: int, answer: object, needed: str) -> AgentError:
        call = f"{self.agent_class.__name__}.{method}({self._states[s][0]!r})"
        return AgentError(f"{call} returned {answer!r:.60}. Return {needed}.")


def _flat(answer: Any) -> list[float]:
    """From a number, or from nested lists or an array of them."""
    answer = answer.tolist() if hasattr(answer, "tolist") else answer
    if isinstance(answer, Sequence) and not isinstance(answer, str):
        return [number for part in answer for number in _flat(part)]
    return [float(answer)]
