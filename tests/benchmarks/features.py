"""Files, pictures and the command line: each job small, at the usual size and at ten times that."""

import io
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir, redirect_stdout
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
from gymnasium.envs.toy_text.frozen_lake import generate_random_map
from PIL import Image
from scipy import sparse
from timing import duration, fastest, header, row, target, timed, times

import gridlab
from gridlab.app import cli
from gridlab.core.support.assets import ASSETS
from gridlab.core.support.kernels import always_compile
from gridlab.core.world import shapes

GRIDLAB = "from gridlab.app.cli import main; main()"
NOTICED = 0.1
"""Seconds. The growth of a quicker job is mostly that of caches and of the system's pages."""


def run(options):
    always_compile()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        _growth((100, 2500, 25_000) if options.quick else (100, 20_000, 200_000), options.seed)
        print()
        _start_up(Path(folder))


def _command(line):
    def work():
        with redirect_stdout(io.StringIO()):
            assert cli.run(line.split()) == 0

    return work


def _worlds(cells, rng):
    side = round(cells**0.5)
    world = gridlab.generate("scattered", side, side, int(rng.integers(99))).replace(discount=0.9)
    rewards = [gridlab.Cell(reward=r) for r in rng.normal(size=cells // 10).tolist()]
    rich = gridlab.World(rng.integers(len(rewards), size=world.shape), rewards)
    wall = gridlab.Cell(wall=True)
    yield "generate a maze", partial(gridlab.generate, "maze", side, side)
    yield "fill", lambda: world.paint(shapes.fill(world, world.xy(world.kinds.argmin())), wall)
    for name, each in (("a world", world), ("many rewards", rich)):
        yield f"save {name}", partial(gridlab.save, each, f"{name[-5:]}.toml")
        yield f"load {name}", partial(gridlab.load, f"{name[-5:]}.toml")
    walls = world.layer(lambda cell: cell.wall, bool)
    Path("map.csv").write_text("\n".join(map(",".join, np.where(walls, "#", "_"))))
    Image.fromarray(~walls.repeat(8, 0).repeat(8, 1)).convert("RGB").save("map.png")
    yield "load a map from CSV", partial(gridlab.load, "map.csv")
    yield "load a picture, 8 pixels a cell", partial(gridlab.load, "map.png")
    for option in ("--board b.pdf", "--method value-iteration --strip 0,1,end --board b.png"):
        yield f"`solve {option}`", _command(f"solve world.toml {option}")
    yield "`evaluate`, with quality", _command("evaluate world.toml")
    yield "`explain`", _command("explain world.toml 1,1")
    yield "`learn --save`", _command("learn world.toml --steps 1000 --save run.gridlab")
    yield "resume", partial(gridlab.resume, "run.gridlab", steps=1)


def _tables(states, rng):
    """Four actions, each with two outcomes anywhere."""
    at = np.arange(states).repeat(2)
    P = [
        sparse.csr_array((np.full(len(at), 0.5), (at, rng.permutation(at))), (states, states))
        for _ in range(4)
    ]
    build = partial(gridlab.from_arrays, P, rng.normal(size=(states, 4)))
    lake = gymnasium.make("FrozenLake-v1", desc=generate_random_map(round(states**0.5), 0.9, 0))
    yield "a table from arrays", build
    yield "a table from Gymnasium", partial(gridlab.from_gymnasium, lake)
    table = build()
    yield "save a table", partial(gridlab.save, table, "table.csv")
    yield "load a table", partial(gridlab.load, "table.csv")
    yield "compare on a table", partial(gridlab.compare, table, "sarsa", 1, steps=10)
    yield from _policies("a table", table)


def _policies(name, problem):
    best = gridlab.solve(problem)
    for path in ("p.csv", "p.json", "p.npz", "p.txt"):
        yield f"export {path[1:]} of {name}", partial(gridlab.export_policy, best, path)
        yield f"read {path[1:]} of {name}", partial(gridlab.read_policy, path, problem)


def _jobs(size, seed):
    """In an order in which each file is written before it is read."""
    rng, few = np.random.default_rng(seed), max(size // 1250, 1)
    yield from _worlds(size, rng)
    yield from _tables(size, rng)
    coins = gridlab.load("world.toml").paint([(2, 1), (1, 2)], gridlab.Cell(coin=1))
    yield from _policies("a world with coins", coins)
    log = "(1,1), up, -0.04, (1,2)\n(1,2), down, -0.04, (1,1)\n" * (size // 10)
    yield "given episodes", partial(gridlab.learn, gridlab.load("4x3"), "sarsa", given=log)
    alphas = ",".join(map(str, np.linspace(0.1, 1, 2 * few)))
    yield "sweep a setting", _command(f"compare cliff alpha={alphas} --seeds 5 --export c.json")
    Path(f"class{few}").mkdir(exist_ok=True)
    for n in range(few // 2 or 1):
        shutil.copy(ASSETS / "agents" / "example.py", f"class{few}/{n}.py")
    yield "mark a folder", _command(f"compare 4x3 --agent class{few} --seeds 2 --episodes 20")


def _growth(sizes, seed):
    seconds = {}
    for size in (sizes[0], *sizes):  # the first round loads libraries and kernels
        for name, work in _jobs(size, seed):
            seconds.setdefault(name, {})[size] = fastest(work, seconds=1.0, most=3)[0]
    header("Work", *(f"{size:,} cells or states" for size in sizes))
    for name, found in seconds.items():
        row(name, *map(duration, found.values()))
    _, usual, large = sizes
    growth, worst = max(
        (s[large] / s[usual], name) for name, s in seconds.items() if s[large] > NOTICED
    )
    print()
    target("10× the job takes at most 15× as long", f"{times(growth)} for {worst}", growth <= 15)


def _start_up(folder):
    # An installed program has its bytecode.
    env = {**os.environ, "GRIDLAB_CACHE": str(folder / "kernels")}
    env |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}

    def python(code, line=""):
        command = [sys.executable, "-c", code, *line.split()]
        subprocess.run(command, env=env, cwd=folder, check=True, capture_output=True)

    python(GRIDLAB, "figure cliff seeds=1 episodes=1 --output f.png")
    env["GRIDLAB_CACHE"] = str(folder / "empty")
    floor = fastest(partial(python, "import numba"), seconds=4)[0]
    header("Command", "First run", "Later runs", "Later, against `import numba`")
    for line in (
        *("--help", "worlds", "solve 4x3", "explain 4x3 1,1", "evaluate 4x3", "solve racing-car"),
        *("solve 4x3 --board b.png", "breakpoints 4x3", "learn 4x3", "solve dungeon"),
        *("compare cliff", "figure cliff --output f.png"),
    ):
        first = timed(partial(python, GRIDLAB, line))[0]
        later = fastest(partial(python, GRIDLAB, line), seconds=2)[0]
        row(f"`gridlab {line}`", duration(first), duration(later), times(later / floor))
    print("\nThe kernel cache begins empty, and each first run adds what it needs.")
