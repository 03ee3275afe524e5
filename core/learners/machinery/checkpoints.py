"""Notes that the episode loop takes of a learner after chosen episodes, without stopping.

Stopping to look costs more than a short run's learning, and holds the GIL.
"""

from typing import NamedTuple

import numpy as np

from gridlab.core.learners.machinery.exploration import action_values, best_arrows
from gridlab.core.learners.machinery.tables import Learner, best_value
from gridlab.core.support.arrays import Bytes, Floats, Ints
from gridlab.core.support.kernels import helper
from gridlab.core.world.cell import TERMINAL
from gridlab.core.world.legacy_mdp import Mdp


class Album(NamedTuple):
    """A page for each of some episodes."""

    episodes: Ints
    """Ascending, counted from the beginning of the run."""
    arrows: Bytes
    """(pages, cells): the policy that is followed, or else the actions with the highest Q."""
    estimates: Floats
    """The mean utility of the starts."""


def blank_album(episodes: Ints, cells: int) -> Album:
    pages = len(episodes)
    return Album(episodes, np.empty((pages, cells), np.uint8), np.zeros(pages))


NO_ALBUM = blank_album(np.zeros(0, np.int64), 0)


@helper
def next_page(album: Album, episodes: int) -> tuple[int, int]:
    """The first page to come after so many `episodes`, and its episode; or 0 if there is none."""
    for page, episode in enumerate(album.episodes):
        if episode > episodes:
            return page, episode
    return 0, 0


@helper
def fill_page(album: Album, page: int, learner: Learner, mdp: Mdp) -> None:
    follows = len(learner.arrows) > 0
    for s in range(len(mdp.kind)):
        arrows = learner.arrows[s] if follows else best_arrows(action_values(learner, s))
        album.arrows[page, s] = arrows * (mdp.kind[s] < TERMINAL)
    for s in mdp.starts:
        estimate = learner.u[s] if follows else best_value(learner.q, s)
        album.estimates[page] += estimate / len(mdp.starts)
