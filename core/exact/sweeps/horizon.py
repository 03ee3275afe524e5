"""How wrong utilities can be, given how nearly they satisfy Bellman's equation.

An error of r a step adds up to r times the number of steps that count. That is at most 1 / (1 − γ).
If every step costs at least c and no ending pays more than M, it is also at most (M − U) / c,
because a longer walk would be worth less than U. The second bound holds at discount 1.
"""

import math
from typing import NamedTuple

import numpy as np

from gridlab.core.support.arrays import Floats


class Horizon(NamedTuple):
    leak: float
    """1 − γ"""
    cost: float = 0.0
    """The least that a step costs, unless it ends the episode."""
    prize: float = 0.0
    """The most that the last steps can pay."""

    def error(self, u: Floats | float, residual: float) -> Floats | float:
        if residual == 0 and (self.leak or self.cost):
            return 0.0
        steps: Floats | float = 1 / self.leak if self.leak else math.inf
        if self.cost > 2 * residual:
            steps = np.minimum(steps, (self.prize - u + 2 * self.cost) / (self.cost - residual))
        return steps if steps is math.inf else residual * steps

    def relative_error(self, least: float, residual: float) -> float:
        """The most that error / max(1, |U|) can be, where no |U| is below `least`."""
        least = max(1.0, least)
        return float(self.error(-least, residual)) / least

    def residual_for(self, tolerance: float) -> float:
        return tolerance * max(self.leak, self.cost / (self.prize + 1 + 2 * self.cost) / 2)
