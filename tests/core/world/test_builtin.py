"""Each built-in world's line on what to notice is true."""

import numpy as np
import pytest

import gridlab
from gridlab.core.learners.machinery.follow import follow
from gridlab.core.mdp.tables import outcomes_of
from gridlab.core.support.assets import ASSETS
from gridlab.core.world.cell import LEFT, RIGHT, TERMINAL, UP


def solved(name, **rules):
    return gridlab.solve(gridlab.load(name).replace(**rules))


def action(best, at):
    return best.policy.flat[best.world.index(at)]


def likeliest_ending(name, **rules):
    world = gridlab.load(name).replace(**rules)
    return world[next(iter(gridlab.policy_quality(world, "best").endings))].reward


def visits(best):
    run = follow(best.world, best.policy)
    run.advance(10**6, 200)
    return run.result().visits


def test_every_file_is_offered():
    assert {path.stem for path in (ASSETS / "worlds").glob("*.toml")} == set(
        gridlab.builtin_names()
    )


@pytest.mark.parametrize("name", gridlab.builtin_names())
def test_every_world_is_described_and_has_finite_utilities(name):
    best = solved(name)
    assert best.world.description.endswith(".")
    locked = best.world.layer(lambda cell: cell.door is not None, bool)
    assert np.isfinite(best.utilities[(best.world.kinds <= TERMINAL) & ~locked]).all()


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("4x3", 0.705308),
        ("windy", -15),
        ("windy-king", -7),
        ("cliff", -13),
        ("dyna-maze", 0.513342),
        ("frozen-lake", 0.542026),
        ("frozen-lake-8x8", 0.414640),
    ],
)
def test_a_world_from_a_book_has_its_known_start_utility(name, start):
    assert solved(name).start_utility == pytest.approx(start, abs=2e-6)


def test_4x3_goes_the_long_way_round():
    assert action(solved("4x3"), (3, 1)) == LEFT


def test_the_bridge_is_crossed_only_with_little_noise():
    assert (likeliest_ending("bridge"), likeliest_ending("bridge", noise=0.01)) == (1, 10)


def test_discount_picks_the_prize_and_noise_picks_the_way():
    assert [likeliest_ending("near-and-far", discount=d) for d in (0.2, 0.9)] == [1, 10]
    assert [action(solved("near-and-far", noise=n), (1, 2)) for n in (0, 0.2)] == [RIGHT, UP]


def test_corners_takes_3_steps_at_best_and_22_at_random():
    at_random = gridlab.evaluate(gridlab.load("corners"), "random")
    lowest = [result.utilities.min() for result in (solved("corners"), at_random)]
    assert lowest == pytest.approx([-3, -22])


def test_the_larger_portal_is_worth_24_4():
    assert solved("portals").utility((2, 5)) == pytest.approx(24.419428)


def test_the_random_walk_is_worth_sixths():
    utilities = gridlab.evaluate(gridlab.load("random-walk"), "random").utilities
    assert utilities[0, 1:6] == pytest.approx(np.arange(1, 6) / 6, abs=1e-6)


def test_the_windy_way_passes_the_goal_and_comes_back():
    assert visits(solved("windy"))[:, -1].any()


def test_the_large_lake_is_crossed_by_its_top_and_right_edges():
    seen = visits(solved("frozen-lake-8x8"))
    assert seen[2:, :5].sum() < 0.02 * seen.sum()


@pytest.mark.parametrize(("noise", "way"), [(0, "gorge"), (0.2, "maze"), (0.4, "shore")])
def test_each_way_of_the_expedition_is_best_at_some_noise(noise, way):
    halfway = visits(solved("expedition", noise=noise))[:, 21]
    ways = {"shore": halfway[:10].sum(), "gorge": halfway[10:16].sum(), "maze": halfway[16:].sum()}
    assert max(ways, key=ways.get) == way


def test_q_learning_takes_the_cliffs_edge_and_sarsa_fares_better_away_from_it():
    world = gridlab.load("cliff")
    bold, careful = (gridlab.learn(world, name, 1000) for name in ("q-learning", "sarsa"))
    assert gridlab.evaluate(world, bold.policy).start_utility == pytest.approx(-13)
    assert careful.visits[2, 1:-1].sum() < bold.visits[2, 1:-1].sum() / 2
    assert careful.returns.mean() > bold.returns.mean()


def test_dyna_q_finds_its_way_through_the_maze_sooner():
    world = gridlab.load("dyna-maze")
    dyna, plain = (gridlab.learn(world, name, episodes=10) for name in ("dyna-q", "q-learning"))
    assert dyna.lengths[3:].sum() < plain.lengths[3:].sum() / 2


def likeliest_last_state(name):
    best = solved(name)
    mdp, s = best.world.mdp, best.world.starts[:1]
    while (a := best.by_state.policy[s]) >= 0:
        s = outcomes_of(mdp, s, a).successor[:1]
    return best.world.layout.name(s[0])


def test_two_of_the_coins_are_worth_their_detours():
    assert len(likeliest_last_state("coins").coins) == 2


def test_the_dungeon_is_left_with_both_keys():
    last = likeliest_last_state("dungeon")
    assert (last.x, last.y, last.keys) == (11, 5, ("red", "blue"))


def test_the_way_through_the_chase_depends_on_the_ghost():
    best = solved("chase")
    ways = [best.action(gridlab.State(1, 1, ghosts=(at,))) for at in ((1, 3), (3, 1))]
    assert ways == ["right", "up"]
