"""Worlds as Gymnasium environments, beside the real toy-text ones."""

import copy
import subprocess
import sys
from collections import Counter

import gymnasium
import numpy as np
import oracle
import pytest
from gymnasium.envs.toy_text.frozen_lake import generate_random_map
from gymnasium.utils.env_checker import check_env
from hypothesis import given, settings
from hypothesis import strategies as st
from sketch import four_by_three, sketch
from strategies import rich_worlds, tables, worlds

import gridlab
from gridlab.core.formats.worlds.files import BUILTIN_NAMES
from gridlab.core.gym.env import GridlabEnv

pytestmark = pytest.mark.filterwarnings("error")


def merged(outcomes):
    chances = Counter()
    for p, s_next, r, ended in outcomes:
        chances[int(s_next), round(float(r), 9), bool(ended)] += float(p)
    return dict(chances)


def assert_same_table(ours, theirs, states, their_action):
    assert ours.observation_space == theirs.observation_space
    assert ours.initial_state_distrib == pytest.approx(theirs.initial_state_distrib)
    for s in states:
        for a in range(4):
            assert merged(ours.P[s][a]) == pytest.approx(merged(theirs.P[s][their_action(a)]))


@pytest.mark.parametrize(("name", "size"), [("frozen-lake", "4x4"), ("frozen-lake-8x8", "8x8")])
def test_the_lakes_are_gymnasiums(name, size):
    theirs = gymnasium.make("FrozenLake-v1", map_name=size).unwrapped
    assert_same_table(GridlabEnv(name), theirs, theirs.P, lambda a: 3 - a)
    assert gridlab.frozen_lake(theirs.desc).same_problem(gridlab.load(name))


@pytest.mark.parametrize("slippery", [False, True])
def test_the_cliff_is_gymnasiums(slippery):
    theirs = gymnasium.make("CliffWalking-v1", is_slippery=slippery).unwrapped
    ours = GridlabEnv(gridlab.load("cliff").replace(noise=2 / 3 * slippery))
    assert_same_table(ours, theirs, range(37), lambda a: a)  # the rest is cliff and goal


@pytest.mark.parametrize("slippery", [False, True])
def test_a_desc_becomes_a_world(slippery):
    desc = generate_random_map(7, seed=1)
    theirs = gymnasium.make("FrozenLake-v1", desc=desc, is_slippery=slippery).unwrapped
    world = gridlab.frozen_lake(desc, slippery)
    assert_same_table(GridlabEnv(world), theirs, theirs.P, lambda a: 3 - a)
    for form in ("\r\n".join(desc), [list(row) for row in desc], [row.encode() for row in desc]):
        assert gridlab.frozen_lake(form, slippery) == world


@pytest.mark.parametrize(
    ("desc", "cause"),
    [(["SX"], "'X' at .2,1"), (["SF", "G", "FF"], "wide"), ([], "empty"), (4, "rows")],
)
def test_a_bad_desc_names_its_fault(desc, cause):
    with pytest.raises(gridlab.GridlabError, match=cause):
        gridlab.frozen_lake(desc)


@pytest.mark.parametrize("name", BUILTIN_NAMES)
def test_built_in_worlds_pass_the_checker(name):
    check_env(gymnasium.make(f"Gridlab/{name}-v0").unwrapped)


def assert_table_is_the_oracles(env, model):
    layout = env.world.layout
    for state, actions in model.table.items():
        for a, outcomes in enumerate(actions):
            expected, found = Counter(), Counter()
            for p, r, lands in outcomes:
                goes_on = lands and layout.action_names(layout.state(lands))
                expected[layout.state(lands) if goes_on else None, round(float(r), 9)] += float(p)
            for p, s_next, r, ended in env.P[layout.state(state)][a]:
                found[None if ended else s_next, round(r, 9)] += p
            assert dict(found) == pytest.approx(dict(+expected))


@settings(max_examples=30)
@given(st.one_of(worlds(), rich_worlds()))
def test_any_world_passes_the_checker_with_the_oracles_table(world):
    env = gridlab.make_env(world).unwrapped
    check_env(env, skip_render_check=True)
    assert_table_is_the_oracles(env, oracle.Model(world))


@settings(max_examples=15)
@given(tables())
def test_any_table_passes_the_checker_with_the_oracles_table(drawn):
    env = gridlab.make_env(drawn[0]).unwrapped
    check_env(env)
    assert_table_is_the_oracles(env, oracle.Model(*drawn))


def test_a_table_tells_its_state_and_which_actions_it_has():
    env = gridlab.make_env(gridlab.load("gambler").replace(starts=3))
    _, info = env.reset(seed=0)
    assert (str(info["state"]), info["action_mask"].sum()) == ("3", 3)
    assert str(env.step(40)[4]["state"]) in ("0", "6")


@pytest.mark.parametrize(
    ("options", "length"),
    [({}, 1000), ({"max_episode_steps": 1500}, 1500), ({"max_steps": 1200}, 1200)],
)
def test_an_episode_is_cut_where_the_user_says(options, length):
    made = gymnasium.make("Gridlab/cliff-v0", **options)
    for env in (made, gymnasium.make(made.spec)):
        env.reset(seed=0)
        assert [env.step(3)[3] for _ in range(length)] == [False] * (length - 1) + [True]


def test_steps_draw_from_np_random():
    env = GridlabEnv(gridlab.World.blank(9, 9))
    env.reset(seed=0)

    def cells(seed):
        twin = copy.deepcopy(env)
        twin.np_random = np.random.default_rng(seed)
        return [twin.step(t % 4)[0] for t in range(50)]

    assert cells(1) == cells(1) != cells(2)


def test_value_iteration_on_the_table_needs_no_care_about_endings():
    table = GridlabEnv("4x3").P
    assert type(table) is type(table[0]) is dict
    u = np.zeros(len(table))
    for _ in range(60):
        u = [max(sum(p * (r + u[n]) for p, n, r, _ in o) for o in table[s].values()) for s in table]
    assert u[8] == pytest.approx(0.705308, abs=1e-6)


def test_steps_follow_the_table():
    env = gridlab.make_env("4x3")
    env.reset(seed=0)
    seen = Counter()
    for _ in range(4000):
        env.reset()
        seen[env.step(0)[4]["cell"]] += 1 / 4000
    assert dict(seen) == pytest.approx({(1, 2): 0.8, (1, 1): 0.1, (2, 1): 0.1}, abs=0.025)


def test_steps_among_ghosts_and_cliffs_follow_the_table():
    world = gridlab.World.blank(3, 3).paint((2, 1), gridlab.Cell(cliff=True, reward=-5))
    world = world.paint((1, 3), gridlab.Cell(ghost=-1))
    env = GridlabEnv(world)
    env.reset(seed=0)
    seen = Counter()
    for _ in range(8000):
        env.reset()
        env.s = world.index((2, 2))
        s_next, r, ended, *_ = env.step(2)
        seen[s_next, round(r, 9), ended] += 1 / 8000
    assert dict(seen) == pytest.approx(merged(env.P[world.index((2, 2))][2]), abs=0.012)


def test_an_ending_is_kept_apart_from_a_cut():
    env = gridlab.make_env(sketch("S+", noise=0), max_steps=2)
    env.reset(seed=0)
    assert [env.step(1)[:4] for _ in range(3)] == [
        (1, -0.04, False, False),
        (2, 1.0, True, False),
        (2, 0.0, True, False),
    ]
    env.reset()
    assert [env.step(3)[:4] for _ in range(2)] == [
        (0, -0.04, False, False),
        (0, -0.04, False, True),
    ]


def test_a_seed_repeats_its_episodes():
    def cells(seed):
        env = gridlab.make_env(gridlab.World.blank(5, 5))
        return [env.reset(seed=seed)[0], *(env.step(t % 4)[0] for t in range(50))]

    assert cells(1) == cells(1) != cells(2)


def test_rendering_shows_the_robot():
    text = gridlab.make_env("4x3", render_mode="ansi")
    text.reset()
    assert text.render() == "...+\n.#.-\n@...\n"
    env = gridlab.make_env(four_by_three(noise=0), render_mode="rgb_array")
    env.reset()
    before = env.render()
    env.step(0)
    changed = (env.render() != before).reshape(3, 64, 4, -1).any(axis=(1, 3))
    assert np.argwhere(changed).tolist() == [[1, 0], [2, 0]]


@pytest.mark.parametrize("action", [4, -1, "up", 0.5, np.array([0, 1])])
def test_a_bad_action_is_refused(action):
    with pytest.raises(gridlab.GridlabError, match="An action is 0"):
        GridlabEnv().step(action)


def test_gymnasium_finds_and_draws_it_without_qt():
    script = (
        "import sys, gymnasium;"
        "env = gymnasium.make('gridlab.core.gym.env:Gridlab/cliff-v0', render_mode='rgb_array');"
        "env.reset(); print(env.render().shape, 'PySide6' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "(256, 768, 3) False\n", done.stderr
