"""Finding a user's agent class in a file, and what its constructor asks for."""

import inspect
import os
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from types import ModuleType
from typing import NamedTuple

from gridlab.core.support.errors import GridlabError

SUPPLIED = ("gamma", "discount", "rng", "seed", "width", "height", "n_actions", "actions_in")
"""What an agent's constructor can ask for by name."""
LARGEST_SETTING = 1e15
"""Beyond this a float no longer holds every whole number."""
MODULE = "gridlab_agent"
"""The name under which an agent's file is run."""

_NEEDS = "the methods act(self, s) and learn(self, s, a, r, s_next, ended)"


class AgentError(GridlabError):
    """A fault in a user's agent. The text is their traceback, or says what was wrong."""


class Source(NamedTuple):
    """A file's text, which can go to a machine that lacks the file or spells paths otherwise."""

    file: str
    code: bytes

    @property
    def name(self) -> str:
        return PureWindowsPath(self.file).name  # which splits at either kind of slash


class Description(NamedTuple):
    """What is known of an agent class outside the process that runs it."""

    name: str
    sentence: str
    numbers: dict[str, float]
    """Each argument that has a number for its default."""
    arguments: frozenset[str]
    has_q: bool
    has_utility: bool


def describe(agent: type) -> Description:
    if not _is_agent(agent):
        raise GridlabError(f"An agent is a class (not an instance) with {_NEEDS}.")
    numbers, parameters = {}, inspect.signature(agent).parameters
    for name, parameter in parameters.items():
        default = parameter.default
        if name in SUPPLIED or parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        if default is parameter.empty and name not in ("starts", "max_steps"):
            raise AgentError(
                f"{agent.__name__} asks for {name!r}, which Gridlab cannot supply. Give it a "
                f"default value. Gridlab supplies: {', '.join(SUPPLIED)}."
            )
        if type(default) in (int, float) and abs(default) <= LARGEST_SETTING:
            numbers[name] = default
    sentence = (agent.__doc__ or "Your own agent.").strip().partition("\n")[0]
    has = hasattr(agent, "q_values"), hasattr(agent, "utility")
    return Description(agent.__name__, sentence, numbers, frozenset(parameters), *has)


def agent_class(source: Source) -> type:
    """Runs the file anew, so that no two runs share its global or class variables."""
    module = ModuleType(MODULE)
    module.__file__ = source.file
    sys.modules[module.__name__] = module  # where dataclasses look for it
    # Last, so that a classmate's random.py cannot stand in for the real one.
    if (folder := os.fspath(Path(source.file).parent)) not in sys.path:
        sys.path.append(folder)
    with users_code():
        exec(compile(source.code, source.file, "exec", dont_inherit=True), vars(module))
    defined = [c for c in vars(module).values() if _is_agent(c)]
    own = {c for c in defined if c.__module__ == module.__name__}
    agents = [c for c in own if not any(c in other.__mro__[1:] for other in own)]
    if _is_agent(vars(module).get("Agent")) and module.Agent in (agents or defined):
        agents = [module.Agent]
    if not agents:
        raise AgentError(f"{source.name} needs a class with {_NEEDS}.")
    if len(agents) > 1:
        names = " and ".join(sorted(agent.__name__ for agent in agents))
        raise AgentError(
            f"{source.name} defines the agents {names}. "
            f"Choose one with a last line such as: Agent = {names.split()[0]}"
        )
    agent: type = agents[0]
    return agent


def _is_agent(thing: object) -> bool:
    methods = (getattr(thing, name, None) for name in ("act", "learn"))
    return inspect.isclass(thing) and all(map(callable, methods))


@contextmanager
def users_code() -> Iterator[None]:
    """Turns what the block raises into an `AgentError`."""
    try:
        yield
    except AgentError:
        raise
    except (Exception, SystemExit) as error:
        raise AgentError(users_traceback(error)) from error


def users_traceback(error: BaseException) -> str:
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = users_frames(report.stack)
    return "".join(report.format()).rstrip()


def users_frames(stack: Iterable[traceback.FrameSummary]) -> list[traceback.FrameSummary]:
    ours = str(Path(__file__).parent), inspect.getfile(contextmanager)
    return [frame for frame in stack if not frame.filename.startswith(ours)]
