"""Q-learning and SARSA as people write them elsewhere: a jitted JAX scan, and a Gymnasium loop."""

import random
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from gridlab.core.mdp.tables import CHOOSES, ENDED, EXITS, outcomes_of, roles

CHUNK = 100_000
STEP_LIMIT = 1_000_000


def by_direction(mdp):
    """(states, 4): the next state and the reward if a move really goes each way."""
    lands, pays = np.zeros((mdp.n_states, 4), np.int32), np.zeros((mdp.n_states, 4))
    states = np.flatnonzero(roles(mdp) == CHOOSES)
    for a in range(4):
        source, k, successor = outcomes_of(mdp, states, a)
        at = states[source], mdp.label[k]
        lands[at], pays[at] = successor, mdp.reward[k]
    return lands, pays


def jax_learner(world, method, alpha, epsilon):
    """A function from a seed and a number of steps to the returns of the finished episodes.

    It is given every advantage: single precision, only the rules that the benchmark's worlds need
    (one start, no cliffs, sideways slips), and random numbers drawn in bulk before the scan.
    """
    mdp = world.mdp
    assert EXITS not in mdp.role and len(mdp.starts) == 1
    lands, pays = map(jnp.array, by_direction(mdp))
    terminal, start = jnp.array(roles(mdp) == ENDED), int(mdp.starts[0])
    gamma, noise = world.discount, world.noise

    def choose(values, explores, ranks):
        return jnp.argmax(jnp.where(explores | (values == values.max()), ranks, -1))

    def updated(q, s, a, target):
        return q.at[s, a].add(alpha * (target - q[s, a]))

    def step(carry, luck):
        q, s, a, length, earned, weight = carry
        veer, explores, ranks = luck
        direction = (a + veer) % 4
        r, s_next = pays[s, direction], lands[s, direction]
        ended = terminal[s_next]
        last = ended | (length + 1 >= STEP_LIMIT)
        s_then = jnp.where(last, start, s_next)
        if method == "sarsa":
            a_then = choose(q[s_then], explores, ranks)
            q = updated(q, s, a, r + gamma * q[s_next, a_then] * ~ended)
        else:
            # In this order XLA updates the table in place; otherwise it copies it at every step.
            q = updated(q, s, a, r + gamma * q[s_next].max() * ~ended)
            a_then = choose(q[s_then], explores, ranks)
        earned += weight * r
        going = jnp.where(last, 0, length + 1), earned * ~last, jnp.where(last, 1, weight * gamma)
        return (q, s_then, a_then, *going), (earned, last)

    @partial(jax.jit, donate_argnums=0)
    def chunk(carry, key):
        slip, explore, tie = jax.random.uniform(key, (3, CHUNK))
        veer = jnp.where(slip < noise / 2, 3, jnp.where(slip < noise, 1, 0))
        ranks = (jnp.arange(4) + (tie * 4).astype(int)[:, None]) % 4
        return jax.lax.scan(step, carry, (veer, explore < epsilon, ranks))

    def learn(seed, steps):
        counters = map(jnp.int32, (start, 0, 0))
        carry = (jnp.zeros((len(lands), 4)), *counters, jnp.float32(0), jnp.float32(1))
        returns = []
        for number in range(steps // CHUNK):
            carry, (earned, last) = chunk(carry, jax.random.fold_in(jax.random.key(seed), number))
            returns.append(np.asarray(earned)[np.asarray(last)])
        return np.concatenate(returns)

    return learn


def gymnasium_learner(env, gamma, method, alpha, epsilon):
    """The loop of a tutorial, with lists for its table since they beat NumPy at this."""

    def learn(seed, steps):
        rng, q = random.Random(seed), [[0.0] * 4 for _ in range(env.observation_space.n)]

        def choose(s):
            best = -np.inf if rng.random() < epsilon else max(q[s])
            return rng.choice([a for a in range(4) if q[s][a] >= best])

        s, _ = env.reset(seed=seed)
        a, returns, earned, weight = choose(s), [], 0.0, 1.0
        for _ in range(steps):
            s_next, r, ended, cut, _ = env.step(a)
            a_next = choose(s_next)
            onward = q[s_next][a_next] if method == "sarsa" else max(q[s_next])
            q[s][a] += alpha * (r + gamma * onward * (not ended) - q[s][a])
            s, a, earned, weight = s_next, a_next, earned + weight * r, weight * gamma
            if ended or cut:
                returns.append(earned)
                s, _ = env.reset()
                a, earned, weight = choose(s), 0.0, 1.0
        return np.array(returns)

    return learn
