"""Many seeds, beside a `jax.vmap` of a scan, and on two threads beside one."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from timing import duration, fastest, header, row, target, timed, times

import gridlab
from gridlab.core.mdp.tables import ENDED, outcomes_of, past_chance_nodes, roles
from gridlab.core.support.kernels import always_compile

SEEDS, ALPHA, EPSILON = 1000, 0.5, 0.1


def jax_seeds(world, steps):
    """Q-learning for all seeds at once, on a world without noise. It gives the mean reward a step.

    It has every advantage: single precision, only the mean number of steps that our runs take, and
    nothing measured but the reward. Its random numbers are drawn in bulk.
    """
    import jax
    import jax.numpy as jnp

    mdp = world.mdp
    lands, pays = np.zeros((mdp.n_states, 4), np.int32), np.zeros((mdp.n_states, 4), np.float32)
    for s in np.flatnonzero(roles(mdp) < ENDED):
        for a in range(4):
            _, (k,), onward = outcomes_of(mdp, np.array([s]), a)
            (lands[s, a],), pays[s, a] = (
                past_chance_nodes(mdp, onward, np.ones(1))[0],
                mdp.mean_reward[k],
            )
    lands, pays, ends = map(jnp.array, (lands, pays, roles(mdp) == ENDED))
    start = jnp.int32(mdp.starts[0])

    def step(carry, luck):
        q, s, a = carry
        r, s_next = pays[s, a], lands[s, a]
        # In this order XLA updates the table in place; otherwise it copies it at every step.
        q = q.at[s, a].add(ALPHA * (r + world.discount * q[s_next].max() - q[s, a]))
        s = jnp.where(ends[s_next], start, s_next)
        ranks, explores = (jnp.arange(4) + (luck & 3)) % 4, luck >> 2 < int(EPSILON * 2**14)
        return (q, s, jnp.argmax(jnp.where(explores | (q[s] == q[s].max()), ranks, -1))), r

    def one(key):
        luck = jax.random.bits(key, (steps,), jnp.uint16).astype(jnp.int32)
        return jax.lax.scan(step, (jnp.zeros(lands.shape), start, jnp.int32(0)), luck)[1].mean()

    every = jax.jit(jax.vmap(one))
    return lambda: float(every(jax.random.split(jax.random.key(0), SEEDS)).mean())


def beside_jax():
    cliff = gridlab.load("cliff")
    work = partial(gridlab.compare, cliff, "q-learning", SEEDS, alpha=ALPHA, epsilon=EPSILON)
    result = work()
    steps = sum(trial.steps for trial in result.trials)
    peer = jax_seeds(cliff, steps // SEEDS)
    rewards = result[0].cumulative_rewards[:, -1].sum() / steps, peer()
    (ours, _), (theirs, _) = fastest(work, 3), fastest(peer, 3)
    header(f"{SEEDS:,} seeds of Q-learning on the cliff", "Time", "Mean reward a step")
    row("Gridlab, with all its measures", duration(ours), f"{rewards[0]:.3f}")
    row("jax.vmap of a scan", duration(theirs), f"{rewards[1]:.3f}")
    print()
    target("At least 3× a jax.vmap of a scan", times(theirs / ours), theirs >= 3 * ours)
    print()


def cases(quick):
    """A world, the seeds for each of two methods, and the episodes."""
    maze = gridlab.generate("maze", 41, 41, 0)
    yield gridlab.load("cliff"), 100, 500
    yield gridlab.load("cliff"), 30, 20_000
    yield gridlab.load("frozen-lake-8x8"), 8 if quick else 30, 50_000
    yield gridlab.load("4x3"), 4 if quick else 16, 1_000_000
    yield maze, 4 if quick else 16, 1000


def run(options):
    always_compile()
    beside_jax()
    header("World", "Runs", "Steps a run", "One thread", "Two threads", "Speed-up")
    ratios = {"100,000 steps or more": [], "fewer steps": []}
    for world, seeds, episodes in cases(options.quick):
        gridlab.compare(world, seeds=1, episodes=episodes)
        work, best = partial(gridlab.compare, world, seeds=seeds, episodes=episodes), {}
        for threads in (1, 2) * (1 if options.quick else 3):
            with ThreadPoolExecutor(threads) as pool:
                seconds, result = timed(partial(work, executor=pool))
            best[threads] = min(seconds, best.get(threads, seconds))
        steps = sum(trial.steps for trial in result.trials) // len(result.trials)
        ratio = best[1] / best[2]
        ratios["100,000 steps or more" if steps >= 10**5 else "fewer steps"].append(ratio)
        times = map(duration, best.values())
        row(world.name, len(result.trials), f"{steps:,}", *times, f"{ratio:.2f}×")
    print()
    for runs, found in ratios.items():
        what = f"Two cores are at least 1.8× one, on runs of {runs}"
        target(what, f"{min(found):.2f}× at worst", min(found) >= 1.8)
