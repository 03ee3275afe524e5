"""How often a Markov chain is expected to be at each node before it ends.

A chain that is too tangled to eliminate, as among ghosts, is swept instead: each node's chance is
pushed on to its successors. Once what is left keeps its shape from sweep to sweep, the rest of its
series is added at once.
"""

import numpy as np

from gridlab.core.exact.general.elimination import visits_by_elimination
from gridlab.core.exact.general.graph import SLICE, span
from gridlab.core.exact.general.node_sweeps import is_tangled
from gridlab.core.exact.general.options import Options
from gridlab.core.mdp.tables import Mdp
from gridlab.core.support.arrays import Floats, parts
from gridlab.core.support.kernels import kernel, unsigned
from gridlab.core.support.work import Work

_FEW = 1000
"""So many nodes are quickly eliminated, however tangled."""
_SWEEPS = 12
"""Between looks at the shape. Cycles of two, three or four sweeps average out."""
_ROUGH, _FINE = (1e-5, 300), (1e-10, 5000)
"""The chance that may end up in the wrong shape, and the most looks to get it so low."""


def visits(mdp: Mdp, chain: Options, start: Floats, leak: Floats, rough: bool) -> Work[Floats]:
    """The discounted number of steps expected from each node, given the chances of each `start`.

    `chain` comes from `mdp`, is sure to end, and should be in order of travel. If it is tangled,
    the counts have about seven digits, or three if a `rough` answer will do.
    """
    if len(chain.owner) > _FEW and is_tangled(mdp):
        counts, settled = yield from _by_pushing(chain, start, leak, *(_ROUGH if rough else _FINE))
        if settled or rough:
            return counts
    return (yield from visits_by_elimination(chain, start, leak))


def _by_pushing(
    chain: Options, start: Floats, leak: Floats, error: float, looks: int
) -> Work[tuple[Floats, bool]]:
    acts = np.zeros(len(start), bool)
    acts[chain.owner] = True
    ends = np.add.reduceat(chain.chance * ~acts[chain.successor], chain.first_outcome[:-1])
    ends += leak[chain.owner] * (1 - ends)
    waiting, counts, shape = start.copy(), np.zeros(len(start)), np.zeros(len(ends))
    for _ in range(looks):
        recent = np.zeros(len(ends))
        for _ in range(_SWEEPS):
            for part in parts(len(ends), SLICE // 4):
                _push(chain, leak, waiting, recent, part.start, part.stop)
                yield "following the policy"
        counts[chain.owner] += recent
        left, before, shape = waiting[acts].sum(), shape, recent / recent.sum()
        if settled := left * np.abs(shape - before).sum() <= error:
            break
    # Just so many more visits as end what is left.
    counts[chain.owner] += shape * (left and left / (shape * ends).sum())
    return counts, settled


@kernel
def _push(
    chain: Options, leak: Floats, waiting: Floats, counts: Floats, begin: int, end: int
) -> None:
    for i in range(unsigned(begin), unsigned(end)):
        s = unsigned(chain.owner[i])
        # Arithmetic on smaller chances would soon be on slow subnormals.
        chance, waiting[s] = waiting[s] * (waiting[s] > 1e-200), 0.0
        counts[i], onward = counts[i] + chance, chance * (1.0 - leak[s])
        for k in span(chain.first_outcome, i):
            waiting[unsigned(chain.successor[k])] += onward * chain.chance[k]
