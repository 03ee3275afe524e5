"""Copies of a learner from earlier in its run, from which any step since can be played again."""

import numpy as np

from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.support.files import MEGABYTE

MOST_COPIES, MOST_BYTES = 32, 200 * MEGABYTE
LEAST_GAP = 5000
"""Fewer steps than this are played again in no time."""


class RunCopies:
    def __init__(self, run: LearnerRun) -> None:
        self._copies = [run.copy()]

    def __len__(self) -> int:
        return len(self._copies)

    @staticmethod
    def can_hold(run: LearnerRun) -> bool:
        return run.can_copy and run.nbytes <= MOST_BYTES

    @property
    def first_step(self) -> int:
        return self._copies[0].steps

    def keep(self, run: LearnerRun) -> None:
        """Save `run` if enough has happened, and drop the copy that would be missed least."""
        copies = self._copies
        gap = max(LEAST_GAP, (run.steps - self.first_step) / MOST_COPIES)
        if run.steps - copies[-1].steps < gap:
            return
        room = min(MOST_COPIES, MOST_BYTES // max(run.nbytes, 1))
        while len(copies) >= room and len(copies) > 1:
            steps = np.array([*(copy.steps for copy in copies), run.steps])
            del copies[1 + int((steps[2:] - steps[:-2]).argmin())]
        if room > 1:
            copies.append(run.copy())

    def latest_until(self, step: int) -> LearnerRun:
        """The saved run itself, which must be copied before it is advanced."""
        return next(
            (copy for copy in reversed(self._copies) if copy.steps <= step), self._copies[0]
        )
