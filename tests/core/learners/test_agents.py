"""Users' own agents."""

import pickle
import runpy

import numpy as np
import pytest
from pytest import approx
from sketch import four_by_three, sketch
from strategies import table_of

import gridlab
from gridlab.core.api import train
from gridlab.core.support.assets import ASSETS

EXAMPLE = ASSETS / "agents" / "example.py"
CORRIDOR = sketch("S+", noise=0)
SOURCE = """\
class Mine:
    def act(self, s):
        return {action}

    def learn(self, s, a, r, s_next, ended):
        {learn}
"""


@pytest.fixture
def write(tmp_path):
    def written(action="1", learn="pass", more=""):
        file = tmp_path / "mine.py"
        file.write_text(SOURCE.format(action=action, learn=learn) + more)
        return file

    return written


def test_the_example_learns_the_4x3_world():
    world = four_by_three()
    learned = gridlab.learn(world, gridlab.load_agent(EXAMPLE), 1500, alpha=0.05)
    assert learned.start_utility == approx(0.705308, abs=0.1)
    assert gridlab.evaluate(world, learned.policy).start_utility > 0.65
    assert learned.q.shape == (3, 4, 4)


def test_the_example_repeats_with_its_seed_and_can_be_sent_to_another_process():
    agent = gridlab.load_agent(EXAMPLE)
    first, again, other = (
        gridlab.learn(four_by_three(), method, 20, seed=seed).returns.tolist()
        for method, seed in ((agent, 1), (pickle.loads(pickle.dumps(agent)), 1), (agent, 2))
    )
    assert first == again != other
    assert b"pathlib" not in pickle.dumps(agent)  # a Path cannot go from Windows to Linux


@pytest.mark.parametrize(
    ("timing", "expected"),
    [
        ("state", [((1, 1), 1, -0.04, (2, 1), False), ((2, 1), 1, 1, None, True), "over"]),
        ("entry", [((1, 1), 1, 1, (2, 1), True), "over"]),
    ],
)
def test_an_agent_is_told_each_experience(timing, expected):
    told = []

    class Listener:
        def act(self, s):
            return "right"

        def learn(self, *experience):
            told.append(experience)

        def end_episode(self):
            told.append("over")

    learned = gridlab.learn(CORRIDOR.replace(reward_timing=timing), Listener, 1)
    assert told == expected
    assert learned.policy.tolist() == [[1, -1]] and np.isnan(learned.utilities).all()


def test_an_agent_learns_from_given_episodes():
    text = "(1,1) right 2 (2,1)\n(2,1) exit 8 end\n(1,1) right 2 (2,1)"
    learned = gridlab.learn(CORRIDOR, gridlab.load_agent(EXAMPLE), given=text, alpha=0.5)
    assert learned.q[0, 0, 1] == approx(1 + 0.5 * (2 + 0.95 * 4 - 1))


def test_an_exception_shows_the_users_traceback_alone(write):
    run = gridlab.load_agent(write(learn="1 / 0")).start(CORRIDOR)
    with pytest.raises(gridlab.AgentError) as caught:
        run.advance(5)
    lines = str(caught.value).splitlines()
    assert lines[1].endswith('mine.py", line 6, in learn') and lines[2].strip() == "1 / 0"
    assert lines[-1] == "ZeroDivisionError: division by zero"
    assert str(caught.value).count("File") == 1


def test_loading_again_takes_the_file_as_it_is_now(write):
    before, after = gridlab.load_agent(write(action="3")), gridlab.load_agent(write(action="1"))
    assert [agent.start(CORRIDOR).step().action for agent in (before, after)] == [3, 1]


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"action": "4"}, r"act\(\(1, 1\)\) returned 4"),
        ({"action": "None"}, "returned None"),
        ({"action": "("}, "SyntaxError"),
        ({"learn": "raise SystemExit"}, "SystemExit"),
        ({"more": "del Mine"}, "needs a class"),
        ({"more": "class Two(Mine): pass\nclass Three(Mine): pass"}, "Choose one"),
        ({"more": "    def __init__(self, size): pass"}, "asks for 'size'"),
        ({"more": "    def q_values(self, s): return 1"}, "4 finite numbers"),
        ({"more": "    def utility(self, s): return float('nan')"}, "a finite number"),
    ],
)
def test_a_faulty_agent_gets_a_message(write, parts, cause):
    with pytest.raises(gridlab.GridlabError, match=cause):
        gridlab.learn(CORRIDOR, gridlab.load_agent(write(**parts)), steps=3)


def test_an_agent_carries_on_in_a_changed_world_and_says_if_its_discount_is_stale():
    run = gridlab.load_agent(EXAMPLE).start(four_by_three())
    before = train(run, 20)
    run.change_world(run.world.resize(5, 4))
    np.testing.assert_array_equal(run.result().q[1:, :4], before.q)
    run.change_world(run.world.replace(discount=0.5))
    assert "made for discount 1" in train(run, 1).notice


@pytest.mark.parametrize(
    "name", ["coins", "dungeon", "chase", "windy-king", "racing-car", "gambler"]
)
def test_an_agent_is_told_only_what_the_tables_allow(name):
    problem, told = gridlab.load(name), []

    class Wanderer:
        def __init__(self, rng, actions_in):
            self.act = lambda s: rng.choice(actions_in(s))

        def act(self, s): ...

        def learn(self, *experience):
            told.append(experience)

    learned = gridlab.learn(problem, Wanderer, steps=300)
    table, layout = gridlab.make_env(problem).unwrapped.P, problem.layout
    for s, a, r, s_next, ended in told:
        lands = problem.mdp.n_states if s_next is None else layout.state(s_next)
        assert (lands, approx(r), ended) in [outcome[1:] for outcome in table[layout.state(s)][a]]
    assert len(told) == learned.steps == 300
    assert sum(r for _, _, r, _, _ in told[: learned.lengths.sum()]) == approx(
        learned.undiscounted_returns.sum()
    )


def test_the_example_learns_a_table_with_uneven_actions():
    rows = [("a", "left", "b", 1, 1), ("a", "right", "end", 1, 2), ("b", "on", "end", 1, 4)]
    learned = gridlab.learn(table_of(rows, discount=0.5), gridlab.load_agent(EXAMPLE), 400)
    assert (learned.action("a"), learned.utility("a")) == ("left", approx(3, abs=0.01))
    assert np.isnan(learned.q[1, 1])


def test_a_process_gives_the_numbers_of_the_class_however_the_run_is_sliced():
    world = gridlab.load("dungeon")
    whole = gridlab.learn(world, runpy.run_path(EXAMPLE)["MyAgent"], steps=2000, max_steps=70)
    run = gridlab.load_agent(EXAMPLE).start(world, {"max_steps": 70})
    for budget in (1, 1, 69, 700, 1229):
        run.advance(budget)
    np.testing.assert_array_equal(run.result().by_state.q, whole.by_state.q)
    assert run.result().returns.tolist() == whole.returns.tolist()
    assert 0 < run.cuts <= np.count_nonzero(whole.lengths == 70)


def test_an_episode_that_cannot_end_is_cut_and_the_agent_is_told(write):
    more = "    ends = 0\n    def end_episode(self): self.ends += 1\n"
    more += "    def utility(self, s): return self.ends"
    learned = gridlab.learn(sketch("S#+"), gridlab.load_agent(write(more=more)), 3)
    assert (learned.lengths.tolist(), learned.cuts, learned.start_utility) == ([1000] * 3, 3, 3)
