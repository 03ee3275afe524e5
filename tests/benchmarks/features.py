"""Files, painting and the command line, on small and large worlds."""

import os
import subprocess
import sys
import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
from timing import duration, fastest, header, row, target, timed, times

import gridlab
from gridlab.core.formats.exports.files import POLICY_FORMATS
from gridlab.core.formats.exports.latex import MAX_SIDE as LATEX_SIDE
from gridlab.core.world import shapes

GRIDLAB = "from gridlab.app.cli import main; main()"


def run(options):
    with tempfile.TemporaryDirectory() as folder:
        _files(Path(folder), (16, 128, 256) if options.quick else (16, 1024, 2048), options.seed)
        print()
        _commands(Path(folder), options.seed)


def _jobs(folder, side, seed):
    """In an order in which each file is written before it is read."""
    world = gridlab.generate("scattered", side, side, seed).replace(discount=0.9)
    rng = np.random.default_rng(seed)
    rewards = [gridlab.Cell(reward=r) for r in rng.normal(size=min(5000, side * side)).tolist()]
    rich = gridlab.World(rng.integers(len(rewards), size=world.shape), rewards)
    best, wall = gridlab.solve(world), gridlab.Cell(wall=True)
    plain_file, rich_file = folder / "world.toml", folder / "rich.toml"
    yield "generate a maze", lambda: gridlab.generate("maze", side, side, seed)
    yield "paint a cell", lambda: world.paint((2, 2), wall)
    yield "fill", lambda: world.paint(shapes.fill(world, world.xy(world.kinds.argmin())), wall)
    yield "save", lambda: gridlab.save(world, plain_file)
    yield "load", lambda: gridlab.load(plain_file)
    yield "save, up to 5,000 rewards", lambda: gridlab.save(rich, rich_file)
    yield "load, up to 5,000 rewards", lambda: gridlab.load(rich_file)
    for suffix in POLICY_FORMATS:
        if suffix != ".tex" or side <= LATEX_SIDE:
            path = folder / f"policy{suffix}"
            yield f"export {suffix}", lambda path=path: gridlab.export_policy(best, path)
    for suffix in (".csv", ".json"):
        path = folder / f"policy{suffix}"
        yield f"import {suffix}", lambda path=path: gridlab.read_policy(path, world)


def _peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _files(folder, sides, seed):
    _, middle, large = sides
    seconds, peaks = {}, {}
    for side in sides:
        for name, work in _jobs(folder, side, seed):
            # The first writes of a large file are slow, until the system has pages to reuse.
            seconds.setdefault(name, {})[side] = fastest(work, seconds=4.0)[0]
            if side == middle:
                peaks[name] = f"{_peak_bytes(work) / side**2:.0f}"
    header("Work", *(f"{side}×{side}" for side in sides), f"Peak bytes a cell at {middle}")
    for name, found in seconds.items():
        cells = (duration(found[side]) if side in found else "" for side in sides)
        row(name, *cells, peaks.get(name, ""))
    growth, worst = max((s[large] / s[middle], name) for name, s in seconds.items() if large in s)
    print()
    target("4× the cells take at most 6× as long", f"{times(growth)} for {worst}", growth <= 6)


def _commands(folder, seed):
    # An installed program has its bytecode.
    env = {**os.environ, "GRIDLAB_CACHE": str(folder / "kernels")}
    env |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}

    def python(code, line=""):
        command = [sys.executable, "-c", code, *line.split()]
        subprocess.run(command, env=env, cwd=folder, check=True, capture_output=True)

    python(GRIDLAB, "solve 4x3")
    env["GRIDLAB_CACHE"] = str(folder / "empty")
    gridlab.save(gridlab.generate("rooms", 512, 512, seed), folder / "rooms-512.toml")
    floor = fastest(lambda: python("import numba"), seconds=4)[0]
    header("Command", "First run", "Later runs", "Later, against `import numba`")
    for line in ("--help", "solve 4x3", "solve rooms-512.toml --json", "learn 4x3", "evaluate 4x3"):
        first = timed(lambda line=line: python(GRIDLAB, line))[0]
        later = fastest(lambda line=line: python(GRIDLAB, line), seconds=4)[0]
        row(f"`gridlab {line}`", duration(first), duration(later), times(later / floor))
    print("\nThe kernel cache begins empty, and each first run adds what it needs.")
