"""Each vector instruction beside the NumPy body that says what it means."""

import numba
import numpy as np
import pytest

from gridlab.core.exact.grid.simd import (
    LANES,
    above,
    aligned,
    choose,
    fetch,
    filled,
    install,
    load,
    maximum,
    minimum,
    store,
    top,
    where_above,
)


def use_every_operation(numbers, singles, out):
    fetch(numbers, 0)
    a, b, x = load(numbers, 1), load(numbers, LANES + 2), numbers[0]
    store(singles, 1, a)
    results = (
        *(a + b, a - b, a * b, a / b, a + x, x - a, x * b, x / b, a / x),
        *(abs(a), maximum(a, b), maximum(a, x), minimum(a, b), minimum(a, x), filled(x)),
        *(where_above(a, b, b, a), where_above(a, x, a, b), choose(0b1_0110_0001, a, b)),
        *(filled(top(a)), filled(1.0 * above(a, b)), filled(1.0 * above(x, b)), load(singles, 1)),
    )
    for i in range(len(results)):
        store(out, LANES * i, results[i])


@pytest.fixture(scope="module")
def compiled():
    install()
    return numba.njit(use_every_operation)


@pytest.mark.parametrize("seed", range(20))
def test_compiled_operations_give_the_bits_of_their_numpy_bodies(compiled, seed):
    numbers = np.random.default_rng(seed).choice([-1e30, -2.5, -1 / 3, 1e-9, 0.1, 7.0], 3 * LANES)
    outs = np.zeros((2, 22 * LANES))
    for function, out in zip((use_every_operation, compiled), outs, strict=True):
        function(numbers, np.zeros(2 * LANES, np.float32), out)
    assert outs[0].any() and np.array_equal(*outs)


@pytest.mark.parametrize("lengths", [(1,), (8, 9), (1000, 16, 8)])
def test_aligned_arrays_begin_on_cache_lines(lengths):
    arrays = aligned(*lengths)
    assert [(len(array), array.ctypes.data % 64) for array in arrays] == [(n, 0) for n in lengths]
