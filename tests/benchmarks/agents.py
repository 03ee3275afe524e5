"""A user's Python agent and our Gymnasium environment, beside Gymnasium's own FrozenLake."""

import random
import runpy
from functools import partial

import gymnasium
from timing import fastest, header, row, target, times

import gridlab
from gridlab.core.support.assets import ASSETS

EXAMPLE = ASSETS / "agents" / "example.py"


def in_gymnasium_loop(agent_class, steps):
    env = gymnasium.make("FrozenLake-v1")
    agent = agent_class(0.99, random.Random(0), lambda s: range(4))
    s, _ = env.reset(seed=0)
    for _ in range(steps):
        a = agent.act(s)
        s_next, r, ended, cut, _ = env.step(a)
        agent.learn(s, a, r, s_next, ended)
        s = env.reset()[0] if ended or cut else s_next


def take_steps(env, actions):
    env.reset(seed=0)
    for a in actions:
        _, _, ended, cut, _ = env.step(a)
        if ended or cut:
            env.reset()


def run(options):
    steps = 200_000 if options.quick else 1_000_000
    lake, agent = gridlab.load("frozen-lake"), runpy.run_path(EXAMPLE)["MyAgent"]
    actions = random.Random(options.seed).choices(range(4), k=steps)

    def microseconds(work):
        return fastest(work, seconds=3)[0] / steps * 1e6

    loop = microseconds(partial(in_gymnasium_loop, agent, steps))
    cases = {
        "The example agent, as a class": (lambda: gridlab.learn(lake, agent, steps=steps), loop),
        "The same from its file, loading included": (
            lambda: gridlab.learn(lake, gridlab.load_agent(EXAMPLE), steps=steps),
            loop,
        ),
        "The environment's step": (
            partial(take_steps, gridlab.make_env(lake), actions),
            microseconds(partial(take_steps, gymnasium.make("FrozenLake-v1"), actions)),
        ),
    }
    print("Microseconds a step on the 4×4 lake, through `gymnasium.make`.\n")
    header("Work", "Gridlab", "Gymnasium", "Lead")
    leads = {}
    for name, (work, theirs) in cases.items():
        ours = microseconds(work)
        leads[name] = theirs / ours
        row(name, f"{ours:.2f}", f"{theirs:.2f}", times(leads[name]))
    print()
    for name, lead in leads.items():
        target(f"{name}, at least 3×", times(lead), lead >= 3)
