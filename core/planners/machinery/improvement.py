"""Policy improvement: the step that policy iteration and its modified form have in common."""

import numpy as np

from gridlab.core.planners.machinery.safe_start import STAND_IN, UNBOUNDED
from gridlab.core.planners.machinery.textbook import TextbookRun
from gridlab.core.support.arrays import Bytes, Floats, Ints, Mask
from gridlab.core.support.kernels import kernel
from gridlab.core.support.numbers import counted
from gridlab.core.support.settings import Settings
from gridlab.core.world.legacy_backup import action_values, largest
from gridlab.core.world.legacy_mdp import Mdp
from gridlab.core.world.world import World


@kernel
def improve_policy(mdp: Mdp, u: Floats, arrows: Bytes, tie: float, changed: Mask) -> float:
    """Turn each cell to its best action, unless what it does is within `tie` of that already.

    Keeping the old arrow on a tie is what stops the policy from flipping for ever. Returns the
    largest difference between a utility and the value of the best or a kept action.
    """
    gap = 0.0
    for s in range(len(arrows)):
        q = action_values(mdp, u, s)
        best = kept = largest(q)
        for a in range(4):
            if arrows[s] >> a & 1:
                kept = min(kept, q[a])
        margin = tie * max(1.0, abs(best))
        changed[s] = kept < best - margin and best > -UNBOUNDED and kept < UNBOUNDED
        if changed[s]:
            a = 0
            while q[a] < best - margin / 2:
                a += 1
            arrows[s], kept = 1 << a, q[a]
        gap = max(gap, abs(best - u[s]), abs(kept - u[s]))
    return gap


class ImprovingRun(TextbookRun):
    """A run that takes turns to evaluate `arrows` and to improve them."""

    def __init__(self, world: World, method: str, settings: Settings) -> None:
        self.improvements = 0
        self.evaluated = False
        """Whether an improvement comes next."""
        self.changed = np.zeros(world.tiles.size, np.bool_)
        super().__init__(world, method, settings)

    def adopt(self, utilities: Floats) -> None:
        super().adopt(utilities)
        self.changed[:], self.evaluated = False, True

    def improve(self, tie: float) -> tuple[str, float]:
        """Make the policy greedy for the utilities. Returns what that did in words, and the gap."""
        u = self.u
        if not np.isfinite(u).all():
            u = np.nan_to_num(u, nan=-STAND_IN, posinf=STAND_IN, neginf=-STAND_IN)
        gap = improve_policy(self.mdp, u, self.arrows, tie, self.changed)
        self.improvements, self.evaluated = self.improvements + 1, False
        count = int(np.count_nonzero(self.changed))
        if not count:
            return "found no arrow to improve", gap
        return f"improved the policy: {counted(count, 'arrow')} changed", gap

    def changed_at(self, cells: Ints) -> Mask | None:
        return None if self._final else self.changed[cells]
