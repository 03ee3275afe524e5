"""A kernel gives the same bits as Python and compiled, so it never matters which has run."""

import os
import pickle
import subprocess
import sys

import numpy as np

import gridlab
from gridlab import Cell
from gridlab.core.registry import LEARNERS, PLANNERS

SETTINGS = [
    ("sarsa", {"n": 3, "exploration": "softmax"}),
    ("q-learning", {"lam": 0.5, "exploration": "optimistic"}),
    ("passive-td", {"lam": 0.9, "policy": "random"}),
    ("dyna-q", {"kappa": 0.01}),
]


def problems():
    rich = gridlab.parse("S..\n..+\nS.-").replace(actions=["king", "stay"], discount=1)
    painted = Cell(cliff=True), Cell(ghost=-1), Cell(coin=2, wind=[(0, 1), (1, 0)], barred=["up"])
    for at, cell in zip([(2, 1), (3, 3), (1, 2)], painted, strict=True):
        rich = rich.paint(at, cell)
    lake = gridlab.load("frozen-lake").replace(discount=1)
    return [gridlab.load("4x3").replace(), lake, gridlab.load("racing-car"), rich]


def results():
    found = {}
    for problem in problems():
        for method in PLANNERS:
            stop = {} if method == "auto" else {"sweeps": 7}
            found[problem.name, method] = gridlab.solve(problem, method, **stop).by_state
        found[problem.name, "random"] = gridlab.evaluate(problem, "random").by_state
        found[problem.name, "score"] = gridlab.policy_score(problem, "random")
        for method, settings in [*((name, {}) for name in LEARNERS), *SETTINGS]:
            run = gridlab.learn(problem, method, steps=400, **settings)
            found[problem.name, method, *settings] = run.by_state, run.returns
    return found


def test_every_method_gives_the_same_bits_as_python():
    environment = {**os.environ, "GRIDLAB_KERNELS": "python"}
    as_python = pickle.loads(subprocess.check_output([sys.executable, __file__], env=environment))
    np.testing.assert_equal(as_python, results())


if __name__ == "__main__":
    sys.stdout.buffer.write(pickle.dumps(results()))
