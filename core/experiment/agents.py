"""Users' agents from files and folders, loaded side by side. One that is broken costs no other."""

import os
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import wait
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import NoReturn

from gridlab.core.experiment.executors import POLL_SECONDS, threads
from gridlab.core.experiment.variants import MAX_VARIANTS
from gridlab.core.learners.agents.agent import AgentError, load_agent
from gridlab.core.learners.machinery.options import EPISODES
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.mdp.method import Method
from gridlab.core.registry import LEARNERS
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import PathLike
from gridlab.core.support.numbers import checked_number

LONGEST_TIME_LIMIT = 10**9


@dataclass(frozen=True)
class Unloaded:
    """In place of what starts an agent's runs."""

    file: str
    message: str

    def __call__(self, *_: object) -> NoReturn:
        raise AgentError(self.message)


def stand_in(name: str, file: str, message: str) -> Method[LearnerRun]:
    """A method whose every run fails with `message`."""
    build = Unloaded(file, message)
    return Method(name, name, "active", message, "", EPISODES, build, "Your agents")


def load_agents(
    paths: PathLike | Iterable[PathLike],
    time_limit: float | None = None,
    on_progress: Callable[[int, int], object] = lambda done, total: None,
) -> list[Method[LearnerRun]]:
    """A method for each Python file, and for each in a folder or the folders within it.

    Those in a folder are named for their files. A file that cannot be loaded gives a method that
    fails, and so has its error in its row of a comparison. `time_limit` is as for `load_agent`.
    `on_progress` may raise to cancel.
    """
    if time_limit is not None:
        checked_number("The time limit", time_limit, 0.001, LONGEST_TIME_LIMIT)
    names: dict[Path, str] = {}
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        names |= _files(Path(path).expanduser())
    with threads() as pool:
        loading = [pool.submit(_load, file, name, time_limit) for file, name in names.items()]
        while left := wait(loading, POLL_SECONDS).not_done:
            on_progress(len(loading) - len(left), len(loading))
    agents = dict(zip(names, (future.result() for future in loading), strict=True))
    # Two classes often have one name, and so do the files of two folders.
    for spell in (lambda file: file.name, Path.as_posix):
        uses = Counter([*LEARNERS, *(agent.name for agent in agents.values())])
        for file, agent in agents.items():
            agents[file] = _named(agent, spell(file)) if uses[agent.name] > 1 else agent
    return list(agents.values())


def _files(path: Path) -> dict[Path, str]:
    """Each file, and its name if that is not to be its class's."""
    if not path.is_dir():
        if not path.exists():
            raise GridlabError(
                f"There is no agent {path}. Name a Python file, or a folder of them."
            )
        return {path: ""}
    found = list(islice(_python_files(path), MAX_VARIANTS + 1))
    if not 0 < len(found) <= MAX_VARIANTS:
        raise GridlabError(
            f"A folder of agents has from 1 to {MAX_VARIANTS:,} Python files, and {path} has "
            f"{'more' if found else 'none'}."
        )
    names = {file: file.relative_to(path).as_posix() for file in found}
    return dict(sorted(names.items(), key=lambda entry: entry[1].casefold()))


def _python_files(folder: Path) -> Iterable[Path]:
    """Leaves out what tools put there: `.venv`, `__MACOSX`, `._name.py`, `__init__.py`."""
    for entry in folder.glob("[!.]*"):
        if entry.name.startswith("__"):
            continue
        if entry.is_dir() and not entry.is_symlink() and not (entry / "pyvenv.cfg").exists():
            yield from _python_files(entry)
        elif entry.suffix.lower() == ".py":
            yield entry


def _load(file: Path, name: str, time_limit: float | None) -> Method[LearnerRun]:
    try:
        agent = load_agent(file, time_limit)
    except GridlabError as error:
        return stand_in(name or file.name, str(file.absolute()), str(error))
    return _named(agent, name) if name else agent


def _named(agent: Method[LearnerRun], name: str) -> Method[LearnerRun]:
    return replace(agent, name=name, title=name)
