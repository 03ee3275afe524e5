"""After a first launch, compiles the methods in another process, before they are wanted."""

import hashlib
import os
import sys
from pathlib import Path

from gridlab import core
from gridlab.core.analysis.score import policy_score
from gridlab.core.api import finish, learn, solve
from gridlab.core.experiment.compare import compare
from gridlab.core.formats.worlds.files import load
from gridlab.core.learners.machinery.follow import follow
from gridlab.core.planners.auto import start_exact
from gridlab.core.registry import LEARNERS, PLANNERS
from gridlab.core.support.kernel_cache import cache_folder, cache_lasts
from gridlab.core.support.kernel_process import start_module, stop_compilers
from gridlab.core.support.kernels import always_compile
from gridlab.core.world.cell import Cell
from gridlab.core.world.generators import generate
from gridlab.core.world.world import World


class Precompiler:
    def start(self) -> None:
        if cache_lasts() and not _done().exists():
            start_module(__name__)

    def stop(self) -> None:
        """What has been compiled so far is kept."""
        stop_compilers()


def _done() -> Path:
    """A file that marks this version of the engine as compiled."""
    sources = sorted(Path(core.__file__).parent.rglob("*.py"))
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:16]
    return cache_folder() / f"compiled-{sys.implementation.cache_tag}-{digest}"


def _compile_all() -> None:
    """In the order of likely need. The window runs most of them as plain Python meanwhile."""
    always_compile()
    world = load("4x3")
    policy_score(world, "random")
    # These have too many states for Python, and a first ghost is only a click away.
    haunted = World.blank(8, 8, discount=0.9).paint((4, 4), Cell(ghost=-1))
    policy_score(haunted, "random")
    learn(world, "q-learning", 1)
    follow(world, "random").step()
    finish(run := start_exact(large := generate("rooms", 128, 128)))
    finish(start_exact(large.paint((2, 2), Cell(reward=-1)), run))
    for name in PLANNERS:
        solve(world, name)
    for name in sorted(LEARNERS, key=lambda name: LEARNERS[name].kind):
        learn(world, name, 1)
    for name in ("cliff", "windy-king"):
        compare(load(name), "sarsa", seeds=1, episodes=1)
    solve(load("expedition"))
    _done().touch()


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)  # what the window needs now comes first
    _compile_all()
