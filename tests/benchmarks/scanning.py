"""The breakpoints of each rule, up to the largest world that may have them."""

from functools import partial

import worlds
from timing import duration, fastest, header, row

import gridlab
from gridlab.core.analysis.breakpoints import RANGES, breakpoints


def run(options):
    small = gridlab.load("4x3")
    for rule in RANGES:
        breakpoints(small, rule)
    header("World", "Size", *(rule.replace("_", " ").capitalize() for rule in RANGES))
    sides = (8,) if options.quick else (8, 20)
    for world in (small, *(worlds.generated("pits", side, options.seed) for side in sides)):
        timings = (fastest(partial(breakpoints, world, rule)) for rule in RANGES)
        cells = (f"{duration(seconds)} ({len(found):,})" for seconds, found in timings)
        row(world.name, world.size_text, *cells)
