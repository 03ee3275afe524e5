"""Steps a second through `gridlab.learn`: beside JAX and a Gymnasium loop, then all the rest."""

from functools import partial

import gymnasium
from learning_peers import STEP_LIMIT, gymnasium_learner, jax_learner
from timing import fastest, header, row, target, times

import gridlab
from gridlab import Cell, World
from gridlab.core.registry import LEARNERS
from gridlab.core.support.kernels import always_compile

RATES = {"alpha": 0.1, "epsilon": 0.1}
AGREEING_STEPS = 2_000_000


def rate(learn, steps):
    """Millions of steps a second, once compiled."""
    learn(steps=100_000)
    return steps / fastest(partial(learn, steps=steps), seconds=2)[0] / 1e6


def assert_alike(ours, theirs):
    """Other random numbers give other episodes, but about as many that earn about as much."""
    assert 0.7 < len(ours) / len(theirs) < 1.4, (len(ours), len(theirs))
    assert abs(ours.mean() - theirs.mean()) < 0.25 * ours.std(), (ours.mean(), theirs.mean())


def beside_peers(options):
    lake = gridlab.load("frozen-lake-8x8")
    large = gridlab.generate("scattered", 256, 256, options.seed)
    large = large.replace(reward_timing="entry", discount=0.99)
    real_lake = gymnasium.make("FrozenLake8x8-v1", max_episode_steps=STEP_LIMIT)
    steps = 2_000_000 if options.quick else 10_000_000
    print("Millions of steps a second, with α = ε = 0.1 and returns recorded.\n")
    header("World", "Method", "Gridlab", "JAX scan", "Gymnasium loop", "Lead on JAX", "On the loop")
    leads = []
    for world, env in ((lake, real_lake), (large, gridlab.make_env(large, max_steps=STEP_LIMIT))):
        for method in ("q-learning", "sarsa"):
            ours = partial(gridlab.learn, world, method, max_steps=STEP_LIMIT, **RATES)
            scan = partial(jax_learner(world, method, **RATES), 0)
            loop = partial(gymnasium_learner(env, world.discount, method, **RATES), 0)
            assert_alike(ours(steps=AGREEING_STEPS).returns, scan(AGREEING_STEPS))
            rates = rate(ours, steps), rate(scan, steps), rate(loop, 100_000)
            leads.append(rates[0] / rates[1])
            ahead = times(leads[-1]), times(rates[0] / rates[2])
            row(world.name, method, *(f"{r:.3g}" for r in rates), *ahead)
    print()
    target("At least 3× a JAX scan", f"{times(min(leads))} at worst", min(leads) >= 3)


def every_learner(options):
    sides = (64,) if options.quick else (64, 256, 1024)
    worlds = [gridlab.load("4x3"), *(gridlab.generate("rooms", n, n, options.seed) for n in sides)]
    print("\nMillions of steps a second with the defaults; passive learners act at random.\n")
    header("Method", *(world.name for world in worlds))
    for name, method in LEARNERS.items():
        policy = {"policy": "random"} if method.kind == "passive" else {}
        steps = 1_000_000 if options.quick or "adp" in name else 10_000_000
        learners = [partial(gridlab.learn, world, name, **policy) for world in worlds]
        row(name, *(f"{rate(learn, steps):.3g}" for learn in learners))


def open_ground(width, height, **rules):
    world = World.blank(width, height, discount=0.99, **rules).paint((1, 1), Cell(start=True))
    return world.paint((width, height), Cell(terminal=True, reward=1))


def richer_worlds(options):
    coins = open_ground(30, 20).paint((2, 18), Cell(key="red")).paint((29, 20), Cell(door="red"))
    for i in range(6):
        coins = coins.paint((4 + 4 * i, 3 + 7 * i % 15), Cell(coin=1))
    worlds = {
        "six coins and a key": coins,
        "a ghost": open_ground(20, 12).paint((10, 6), Cell(ghost=-1)),
        "king's moves": open_ground(250, 250, actions="king"),
        **{name: gridlab.load(name) for name in ("dungeon", "chase", "windy-king")},
    }
    print("\nQ-learning with α = ε = 0.1, beside a plain world with as many states.\n")
    header("World", "States", "Millions of steps a second", "Of the plain world's")
    steps, shares = 2_000_000 if options.quick else 20_000_000, []
    for name, world in worlds.items():
        side = round(world.mdp.n_states**0.5)
        pair = world, open_ground(side, side)
        own, plain = (rate(partial(gridlab.learn, each, **RATES), steps) for each in pair)
        shares.append(own / plain)
        row(name, f"{world.mdp.n_states:,}", f"{own:.3g}", f"{shares[-1]:.0%}")
    print()
    target("At least 60% of the plain speed", f"{min(shares):.0%} at worst", min(shares) >= 0.6)


def run(options):
    always_compile()
    beside_peers(options)
    every_learner(options)
    richer_worlds(options)
