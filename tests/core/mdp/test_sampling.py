"""Steps are drawn as often as the tables say."""

import numpy as np
from pytest import approx

from gridlab.core.mdp.sampling import new_sampler, sample_start, sample_step
from gridlab.core.mdp.tables import CHANCE, CHOOSES, ENDED, Mdp
from gridlab.core.support.kernels import kernel
from gridlab.core.support.rng import new_rng

DRAWS = 200_000


def tables(nodes, n_states, starts):
    """`nodes` holds each node's role and rows of (chance, next node, reward)."""
    rows = [row for _, own in nodes for row in own]
    sources = [s for s, (_, own) in enumerate(nodes) for row in own for _ in row]
    chance, to, reward = np.array([outcome for row in rows for outcome in row], float).T.copy()
    relative = np.arange(len(to)) % 2 == 0
    return Mdp(
        gamma=1.0,
        n_states=n_states,
        n_actions=max(len(own) for _, own in nodes),
        width=0,
        starts=np.array(list(starts), np.int32),
        start_chances=np.array(list(starts.values())),
        pattern=np.arange(len(nodes), dtype=np.int32),
        role=np.array([role for role, _ in nodes], np.uint8),
        first_row=np.cumsum([0, *(len(own) for _, own in nodes)]),
        first_outcome=np.cumsum([0, *map(len, rows)]),
        chance=chance,
        offset=(to - relative * sources).astype(np.int32),
        relative=relative,
        reward=reward,
        mean_reward=reward,
        label=np.zeros(len(to), np.uint8),
    )


@kernel
def _draw_many(sampler, rng, s, a, drawn):
    for row in drawn:
        row[0], row[1], row[2], row[3] = sample_step(sampler, rng, s, a)
        row[4] = sample_start(sampler, rng)


def draws(mdp, s, a):
    drawn = np.empty((DRAWS, 5))
    _draw_many(new_sampler(mdp), new_rng(0), s, a, drawn)
    return drawn.T


def test_uneven_actions_and_starts_are_drawn_by_their_chances():
    rng, n = np.random.default_rng(0), 12
    chances = [
        [rng.dirichlet(np.full(rng.integers(1, n), 0.4)) for _ in range(rng.integers(1, 5))]
        for _ in range(n)
    ]
    nodes = [
        (CHOOSES, [[(p, to, 0) for to, p in enumerate(row)] for row in own]) for own in chances
    ]
    mdp = tables([*nodes, (ENDED, [])], n, {1: 0.7, 3: 0.05, 4: 0.25})
    for s, own in enumerate(chances):
        for a, row in enumerate(own):
            k, _, s_next, _, start = draws(mdp, s, a).astype(int)
            assert np.bincount(s_next, minlength=len(row)) / DRAWS == approx(row, abs=0.005)
            assert (mdp.chance[k] == row[s_next]).all()
    assert np.bincount(start) / DRAWS == approx([0, 0.7, 0, 0.05, 0.25], abs=0.005)


def test_a_step_goes_on_through_chance_nodes_and_adds_up_their_rewards():
    nodes = [
        (CHOOSES, [[(0.5, 0, 1), (0.5, 4, 2)]]),
        (ENDED, []),
        (ENDED, []),
        (CHANCE, [[(0.2, 1, 100), (0.8, 0, 0)]]),
        (CHANCE, [[(0.5, 2, 10), (0.5, 3, 20)]]),
    ]
    _, r, s_next, ended, _ = draws(tables(nodes, 2, {0: 1.0}), 0, 0)
    seen, times = np.unique([r, s_next, ended], axis=1, return_counts=True)
    assert seen.T.tolist() == [[1, 0, 0], [12, 2, 1], [22, 0, 0], [122, 1, 1]]
    assert times / DRAWS == approx([0.5, 0.25, 0.2, 0.05], abs=0.005)
