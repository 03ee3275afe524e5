"""Random numbers inside kernels. The whole state is one array, so a run can pause anywhere."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from gridlab.core.support.kernels import helper, unsigned

Rng: TypeAlias = NDArray[np.uint64]


def new_rng(seed: int) -> Rng:
    return np.random.SeedSequence(seed).generate_state(1, np.uint64).astype(np.uint64)


@helper
def random_bits(rng: Rng) -> int:
    """64 of them, by SplitMix64 (Steele, Lea and Flood 2014)."""
    z = rng[0] = unsigned(unsigned(rng[0]) + 0x9E3779B97F4A7C15)
    z = unsigned((z ^ z >> 30) * 0xBF58476D1CE4E5B9)
    z = unsigned((z ^ z >> 27) * 0x94D049BB133111EB)
    return z ^ z >> 31


@helper
def uniform(rng: Rng) -> float:
    """A float in [0, 1)."""
    return (random_bits(rng) >> 11 & (1 << 53) - 1) * 2.0**-53


@helper
def below(rng: Rng, n: int) -> int:
    """An int in [0, n)."""
    return int(uniform(rng) * n)
