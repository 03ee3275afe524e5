"""A user's own agent, a plain Python class, as a method like any other."""

import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from gridlab.core.learners.agents.agent_run import AgentRun
from gridlab.core.learners.agents.host import Host
from gridlab.core.learners.agents.loading import (
    LARGEST_SETTING,
    AgentError,
    Description,
    Source,
    describe,
)
from gridlab.core.learners.agents.process import AgentProcess, OnWait
from gridlab.core.learners.machinery.options import EPISODES
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.mdp.method import Method
from gridlab.core.mdp.problem import Problem
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import PathLike
from gridlab.core.support.numbers import checked_number
from gridlab.core.support.settings import Number, Settings

__all__ = ["AgentError", "agent_method", "load_agent"]


def agent_method(agent: type) -> Method[LearnerRun]:
    """The method that runs a new instance of the class `agent`, in this process, at each start."""
    description = describe(agent)
    return _method(description, partial(_start_here, agent, description))


def _start_here(
    agent: type, description: Description, world: Problem, name: str, settings: Settings
) -> LearnerRun:
    return AgentRun(Host(agent).call, description, world, name, settings)


def load_agent(
    path: PathLike, time_limit: float | None = None, *, on_wait: OnWait = None
) -> Method[LearnerRun]:
    """The agent that the Python file at `path` now defines. It runs in processes of its own.

    Loading, and each run, may take `time_limit` seconds. Without one, a run can be of any length,
    but no single call of the agent's may take longer than `ANSWER_SECONDS`.
    `on_wait` is called now and then while the file loads, and may raise to cancel.
    """
    if time_limit is not None:
        time_limit = checked_number("The time limit", time_limit, 0.001, 1e9)
    file = Path(path).expanduser().absolute()
    try:
        agent = AgentFile(Source(str(file), file.read_bytes()), time_limit)
    except OSError as error:
        raise GridlabError(f"Cannot read the agent {path}: {error.strerror}.") from None
    process, description = agent.loaded(seed=0, on_wait=on_wait)
    agent.keep(process)
    return _method(description, agent)


@dataclass(frozen=True)
class AgentFile:
    """Starts runs, each with a process to itself."""

    source: Source
    time_limit: float | None
    _spare: list[AgentProcess] = field(default_factory=list, compare=False, repr=False)

    @property
    def file(self) -> str:
        return self.source.file

    def __reduce__(self) -> tuple[type, tuple[Source, float | None]]:
        return AgentFile, (self.source, self.time_limit)

    def __call__(self, world: Problem, name: str, settings: Settings) -> LearnerRun:
        process, description = self.loaded(settings["seed"])
        run = AgentRun(process.call, description, world, name, settings)
        weakref.finalize(run, self.keep, process).atexit = False
        return run

    def loaded(self, seed: int, on_wait: OnWait = None) -> tuple[AgentProcess, Description]:
        process = self._free_process()
        process.allow(self.time_limit)
        try:
            return process, process.call("load", self.source, seed, on_wait=on_wait)
        except AgentError:
            process.end()
            raise

    def _free_process(self) -> AgentProcess:
        with suppress(IndexError):
            while not (process := self._spare.pop()).take_up():
                process.end()
            return process
        return AgentProcess(self.source.name)

    def keep(self, process: AgentProcess) -> None:
        if not process.failure:
            process.release()
            self._spare.append(process)


def _method(agent: Description, build: Callable[..., LearnerRun]) -> Method[LearnerRun]:
    own = []
    for name, default in agent.numbers.items():
        if name not in (setting.name for setting in EPISODES):
            reach = 1 if 0 <= default <= 1 else 10 * default
            about, slider = f"An argument of {agent.name}.", (min(0, reach), max(0, reach))
            most = LARGEST_SETTING
            own.append(Number(name, name, about, default, low=-most, high=most, slider=slider))
    settings = (*own, *EPISODES)
    return Method(
        agent.name, agent.name, "active", agent.sentence, "", settings, build, "Your agents"
    )
