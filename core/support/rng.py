"""Random numbers inside kernels. The whole state is one array, so a run can pause anywhere."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from gridlab.core.support.kernels import helper

Rng: TypeAlias = NDArray[np.uint64]


def new_rng(seed: int) -> Rng:
    return np.random.SeedSequence(seed).generate_state(1, np.uint64).astype(np.uint64)


@helper
def _bits(rng: Rng) -> np.uint64:
    """SplitMix64 (Steele, Lea and Flood 2014)."""
    z: np.uint64 = rng[0] + np.uint64(0x9E3779B97F4A7C15)
    rng[0] = z
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@helper
def uniform(rng: Rng) -> float:
    """A float in [0, 1)."""
    return float(np.int64(_bits(rng) >> np.uint64(11))) * 2.0**-53


@helper
def below(rng: Rng, n: int) -> int:
    """An int in [0, n)."""
    return int(uniform(rng) * n)


@helper
def uniform_and_below(rng: Rng, n: int) -> tuple[float, int]:
    """Both for the price of one, to 32 bits each. For a small `n`."""
    bits = _bits(rng)
    high, low = np.int64(bits >> np.uint64(32)), np.int64(bits & np.uint64(0xFFFFFFFF))
    return float(high) * 2.0**-32, int(low * n >> 32)
