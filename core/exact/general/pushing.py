"""Expected visits to about four digits, for chains too tangled to eliminate, as among ghosts.

Sweeps push each node's chance on to its successors. Once what is left keeps its shape from sweep to
sweep, the rest of its series is added at once.
"""

import numpy as np

from gridlab.core.exact.general.graph import SLICE, span
from gridlab.core.exact.general.options import Options
from gridlab.core.support.arrays import Floats, parts
from gridlab.core.support.kernels import kernel
from gridlab.core.support.work import Work

_SWEEPS = 12
"""Between looks at the shape. Cycles of two, three or four sweeps average out."""
_ERROR = 1e-5
"""The chance that may end up in the wrong shape."""
_MOST_LOOKS = 300
"""For chains that never keep a shape, such as a long loop with no noise."""


def visits_by_pushing(chain: Options, start: Floats, leak: Floats) -> Work[Floats]:
    """As `elimination.visits`, if every step has a leak. Options should be in order of travel."""
    acts = np.zeros(len(start), bool)
    acts[chain.owner] = True
    ends = np.add.reduceat(chain.chance * ~acts[chain.successor], chain.first_outcome[:-1])
    ends += leak[chain.owner] * (1 - ends)
    waiting, counts, shape = start.copy(), np.zeros(len(start)), np.zeros(len(ends))
    for _ in range(_MOST_LOOKS):
        recent = np.zeros(len(ends))
        for _ in range(_SWEEPS):
            for part in parts(len(ends), SLICE // 4):
                _push(chain, leak, waiting, recent, part.start, part.stop)
                yield "following the policy"
        counts[chain.owner] += recent
        left, before, shape = waiting[acts].sum(), shape, recent / recent.sum()
        if left * np.abs(shape - before).sum() <= _ERROR:
            break
    # Just so many more visits as end what is left.
    counts[chain.owner] += shape * (left / (shape * ends).sum())
    return counts


@kernel
def _push(
    chain: Options, leak: Floats, waiting: Floats, counts: Floats, begin: int, end: int
) -> None:
    for i in range(np.uint64(begin), np.uint64(end)):
        s = np.uint64(chain.owner[i])
        # Arithmetic on smaller chances would soon be on slow subnormals.
        chance, waiting[s] = waiting[s] * (waiting[s] > 1e-200), 0.0
        counts[i], onward = counts[i] + chance, chance * (1.0 - leak[s])
        for k in span(chain.first_outcome, i):
            waiting[np.uint64(chain.successor[k])] += onward * chain.chance[k]
