"""A user's own agent, a plain Python class, as a method like any other."""

import hashlib
import inspect
import sys
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from types import ModuleType

from gridlab.core.learners.agents.agent_run import SUPPLIED, AgentError, AgentRun, users_code
from gridlab.core.learners.machinery.options import EPISODES
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.mdp.method import Method
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.settings import Number, Setting, Settings
from gridlab.core.world.world import World

__all__ = ["AgentError", "agent_method", "load_agent"]

_NEEDS = "the methods act(self, s) and learn(self, s, a, r, s_next, ended)"


def agent_method(agent: type) -> Method[LearnerRun]:
    """The method that runs a new instance of the class `agent` each time that it is started."""
    if not _is_agent(agent):
        raise GridlabError(f"An agent is a class (not an instance) with {_NEEDS}.")
    sentence = (agent.__doc__ or "Your own agent.").strip().partition("\n")[0]
    settings = (*_own_settings(agent), *EPISODES)
    name = agent.__name__
    return Method(name, name, "active", sentence, "", settings, partial(AgentRun, agent))


def load_agent(path: str | PathLike[str]) -> Method[LearnerRun]:
    """Run the Python file at `path`, as it is now, and take the agent class that it defines."""
    file = Path(path).expanduser().absolute()
    try:
        source = _Source(file, file.read_bytes())
    except OSError as error:
        raise GridlabError(f"Cannot read the agent {path}: {error.strerror}.") from None
    method = agent_method(source.agent())
    return replace(method, build=source)


@dataclass(frozen=True)
class _Source:
    """Starts runs from the text of a file, so that it can travel to a machine without the file."""

    file: Path
    code: bytes

    def __call__(self, world: World, name: str, settings: Settings) -> LearnerRun:
        return AgentRun(self.agent(), world, name, settings)

    def agent(self) -> type:
        """Runs the file anew, so that no two runs share its global or class variables."""
        module = ModuleType(f"gridlab_agent_{hashlib.sha256(bytes(self.file)).hexdigest()[:12]}")
        module.__file__ = str(self.file)
        sys.modules[module.__name__] = module  # where dataclasses look for it
        with users_code():
            exec(compile(self.code, self.file, "exec", dont_inherit=True), vars(module))
        defined = [c for c in vars(module).values() if _is_agent(c)]
        own = {c for c in defined if c.__module__ == module.__name__}
        agents = [c for c in own if not any(c in other.__mro__[1:] for other in own)]
        if _is_agent(vars(module).get("Agent")) and module.Agent in (agents or defined):
            agents = [module.Agent]
        if not agents:
            raise GridlabError(f"{self.file.name} needs a class with {_NEEDS}.")
        if len(agents) > 1:
            names = " and ".join(sorted(agent.__name__ for agent in agents))
            raise GridlabError(
                f"{self.file.name} defines the agents {names}. "
                f"Choose one with a last line such as: Agent = {names.split()[0]}"
            )
        agent: type = agents[0]
        return agent


def _is_agent(thing: object) -> bool:
    methods = (getattr(thing, name, None) for name in ("act", "learn"))
    return inspect.isclass(thing) and all(map(callable, methods))


def _own_settings(agent: type) -> list[Setting]:
    """Each argument of the class that has a number for its default."""
    settings: list[Setting] = []
    taken = {*SUPPLIED, *(setting.name for setting in EPISODES)}
    for name, parameter in inspect.signature(agent).parameters.items():
        default = parameter.default
        if name in taken or parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        if default is parameter.empty:
            raise GridlabError(
                f"{agent.__name__} asks for {name!r}, which Gridlab cannot supply. Give it a "
                f"default value. Gridlab supplies: {', '.join(SUPPLIED)}."
            )
        if type(default) in (int, float) and abs(default) <= 1e15:
            reach = 1 if 0 <= default <= 1 else 10 * default
            about = f"An argument of {agent.__name__}."
            slider = (min(0, reach), max(0, reach))
            settings.append(Number(name, name, about, default, low=-1e15, high=1e15, slider=slider))
    return settings
