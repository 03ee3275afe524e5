"""Worlds and tables as Gymnasium environments."""

from importlib.util import find_spec
from typing import Any

from gridlab.core.mdp.problem import Problem
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import PathLike


def make_env(world: Problem | PathLike, **options: Any) -> Any:
    """`gymnasium.make("Gridlab/World-v0", world=world, **options)`, which it also registers."""
    if find_spec("gymnasium") is None:
        raise GridlabError('Gymnasium is not installed. Install Gridlab with its "gym" extra.')
    import gymnasium

    return gymnasium.make(f"{__name__}.env:Gridlab/World-v0", world=world, **options)
