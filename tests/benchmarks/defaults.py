"""What the active learners achieve with no settings given, on built-in and painted worlds."""

import numpy as np
from timing import header, row, target

import gridlab
from gridlab import Cell, World
from gridlab.core.formats.worlds.builtin import builtin_names

STEPS = {"q-learning": 20_000_000, "dyna-q": 2_000_000, "active-adp": 1_000_000}
"""These should come within 5% of the best."""
OTHERS = dict.fromkeys(("sarsa", "expected-sarsa", "active-td", "monte-carlo"), 20_000_000)
"""And these within 15%."""


def painted(seed):
    """Up to 20×20, with a far goal, decoys near the start, pits, walls, ice and free ground."""
    rng = np.random.default_rng([seed, 1])
    while True:
        width, height = rng.integers(6, 21, 2).tolist()
        world = World.blank(
            width,
            height,
            discount=rng.choice([0.9, 0.95, 0.99, 1]),
            noise=rng.choice([0, 0.1, 0.2, 0.4]),
            living_reward=rng.choice([0, -0.01, -0.04, -0.1]),
            reward_timing=str(rng.choice(["state", "entry"])),
        )
        cells = [world.xy(s) for s in rng.permutation(width * height)]
        for ground in (Cell(noise=2 / 3), Cell(reward=0)):
            middle, reach = rng.choice(cells), rng.integers(0, 10)
            for at in cells:
                world = world.paint(at, ground) if np.abs(middle - at).sum() < reach else world
        start = cells.pop()
        cells.sort(key=lambda at: np.abs(np.subtract(at, start)).sum())
        far = Cell(terminal=True, reward=rng.choice([2, 5, 10, 50]))
        world = world.paint(start, Cell(start=True)).paint(cells.pop(-rng.integers(1, 8)), far)
        for _ in range(rng.integers(1, 4)):
            world = world.paint(cells.pop(rng.integers(1, 20)), Cell(terminal=True, reward=1))
        pit = Cell(terminal=True, reward=rng.choice([0, -1, -10]))
        for cell, most in ((Cell(wall=True), 0.25), (pit, 0.1)):
            for _ in range(int(rng.uniform(0, most) * len(cells))):
                world = world.paint(cells.pop(rng.integers(len(cells))), cell)
        # A share of a best utility that is next to nothing would mean nothing.
        if 0.1 < abs(gridlab.solve(world).start_utility) < np.inf:
            return world


def loss(world, method, seed):
    """The share of the best start utility that the greedy policy gives up."""
    best, steps = gridlab.solve(world).start_utility, (STEPS | OTHERS)[method]
    learned = gridlab.learn(world, method, steps=steps, seed=seed)
    return max(0, best - gridlab.evaluate(world, learned).start_utility) / abs(best)


def run(options):
    count = 2 if options.quick else 20
    seeds = range(options.seed * count, (options.seed + 1) * count)
    cases = {name: [(gridlab.load(name), seed) for seed in seeds] for name in builtin_names()}
    lake = gridlab.load("frozen-lake").replace(discount=1)
    cases["frozen-lake, discount 1"] = [(lake, seed) for seed in seeds]
    cases["21×15 mazes"] = [(gridlab.generate("maze", 21, 15, seed), seed) for seed in seeds]
    cases["painted"] = [(painted(5 * seed + i), seed) for seed in seeds for i in range(5)]
    print("The runs that come close enough, and the worst loss.\n")
    header("World", *STEPS, *OTHERS)
    shares = {method: [] for method in STEPS | OTHERS}
    for name, runs in cases.items():
        cells = []
        for method in shares:
            losses = np.array([loss(world, method, seed) for world, seed in runs])
            close = losses <= (0.05 if method in STEPS else 0.15)
            shares[method].append(close.mean())
            cells.append(f"{close.sum()}/{len(runs)}, {losses.max():.1%}")
        row(name, *cells)
    print()
    for method, found in shares.items():
        what = f"{method} is within {'5%' if method in STEPS else '15%'} in 19 of 20 runs"
        target(what, f"{min(found):.0%} at worst", min(found) >= 0.95)
