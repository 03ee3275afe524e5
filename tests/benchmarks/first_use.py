"""Whole processes with an empty kernel cache and the default amount of work."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from defaults import painted
from timing import fastest, header, row, target, timed, times

import gridlab
from gridlab.core.registry import LEARNERS, METHODS

# A compiler that outlasted its command would slow the next.
PROGRAM = """
import sys
from gridlab.app.cli import run
from gridlab.core.support.kernel_process import stop_compilers
try:
    sys.exit(run(sys.argv[1:]))
finally:
    stop_compilers()
"""
MOST = 5
VERBS = {"policy-evaluation": "evaluate"}


def python(folder, *words):
    """An installed program has its bytecode."""
    with tempfile.TemporaryDirectory() as empty:
        env = {**os.environ, "GRIDLAB_CACHE": empty, "GRIDLAB_KERNELS": ""}
        env |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
        command = [sys.executable, "-c", *words]
        subprocess.run(command, env=env, cwd=folder, check=True, capture_output=True)


def run(options):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        gridlab.save(painted(options.seed), folder / "painted.toml")
        worlds = ["4x3", "painted.toml"]
        worlds += [] if options.quick else ["cliff", "frozen-lake-8x8", "four-rooms", "dungeon"]
        python(folder, PROGRAM, "learn", "4x3", "--method", "linear-td")
        floor = fastest(lambda: python(folder, "import numba"), seconds=3)[0]
        print(f"Times the {floor:.2f} s of `import numba`.\n")
        header("Method", *worlds)
        ratios = []
        for method in METHODS:
            verb = "learn" if method in LEARNERS else VERBS.get(method, "solve")
            for world in worlds:
                words = verb, world, "--method", method
                ratios.append(timed(lambda words=words: python(folder, PROGRAM, *words))[0] / floor)
            row(method, *map(times, ratios[-len(worlds) :]))
    within = sum(ratio <= MOST for ratio in ratios)
    found = f"{within} of {len(ratios)}, and {times(max(ratios))} at worst"
    print()
    target(f"At most {MOST}× `import numba`", found, within == len(ratios))
