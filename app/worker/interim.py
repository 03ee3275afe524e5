import copy
from typing import Any


def copy_of(run: Any) -> Any:
    it = copy.deepcopy(run, {id(x): x for x in (run.world, run.mdp, run.settings)})
    it._walk.now = it._walk.course.walk[0]
    return it


def can_copy(run: Any) -> bool:
    return "agents" not in type(run).__module__


def nbytes(run: Any) -> int:
    return 100 * int(run.world.tiles.size)


def cuts_of(run: Any) -> int:
    return getattr(run, "cuts", 0)


def state_of(run: Any) -> int:
    return int(run.world.index(run.position))
