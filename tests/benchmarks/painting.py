"""Solving again after one painted cell, beside solving the painted world from nothing."""

from functools import partial

import numpy as np
import worlds
from timing import duration, header, row, target, timed, times

from gridlab import Cell
from gridlab.core.planners.auto import start_exact

SIDE = 512
BRUSHES = (worlds.WALL, Cell(reward=-1), worlds.WALL, worlds.PIT, Cell(reward=-0.5), worlds.GOAL)


def solved(world, previous=None):
    """A finished run, which is what the window reads its view from."""
    run = start_exact(world, previous)
    run.advance(10**9)
    return run


def strokes(world, count, rng):
    """For `count` cells, each painted on `world`: seconds from nothing, again, and to copy."""
    run, floor = solved(world), np.flatnonzero(world.kinds == 0)
    for turn, s in enumerate(rng.choice(floor, count)):
        painted = world.paint(world.xy(s), BRUSHES[turn % len(BRUSHES)])
        afresh, reference = timed(partial(solved, painted))
        again, run = timed(partial(solved, painted, run))
        copying, result = timed(run.result)
        np.testing.assert_allclose(result.utilities, reference.result().utilities, 2e-6, 2e-6)
        yield afresh, again, copying
        run = solved(world, run)


def run(options):
    worlds.compile_kernels()
    kinds = ("open", "maze", "pits") if options.quick else worlds.KINDS
    rng, medians = np.random.default_rng(options.seed), {}
    header("World", "γ", "From nothing", "Again", "Median", "90th percentile", "With all tables")
    for kind in kinds:
        for discount in (0.999,) if options.quick else (0.99, 1):
            world = worlds.generated(kind, SIDE, options.seed).replace(discount=discount)
            afresh, again, copying = np.array(list(strokes(world, 60, rng))).T
            slowest, median = np.percentile(afresh / again, [10, 50])
            in_full = np.median((afresh + copying) / (again + copying))
            medians[f"{kind} at {discount}"] = median
            seconds = duration(np.median(afresh)), duration(np.median(again))
            row(kind, discount, *seconds, times(median), times(slowest), times(in_full))
    print(
        f"\n{SIDE}×{SIDE}. The last column adds to both sides the copying out of a whole result.\n"
    )
    missed = ", ".join(label for label, median in medians.items() if median < 10)
    found = f"{times(np.median(list(medians.values())))} over the worlds"
    target("A median of at least 10×", found + f"; less on {missed}" * bool(missed), not missed)
