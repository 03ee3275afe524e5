"""What users print survives the code page of a pipe on Windows."""

import io
import sys

import pytest

import gridlab


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_results_print_in_a_code_page_with_no_arrows(monkeypatch, encoding):
    world = gridlab.load("4x3")
    best = gridlab.solve(world)
    things = [
        world,
        best,
        gridlab.solve(world.replace(living_reward=1)).verdict,
        gridlab.learn(world, episodes=5),
        gridlab.explain(world, (1, 1), best.utilities),
        gridlab.compare(world, seeds=2, episodes=5),
        *gridlab.breakpoints(world, "living_reward", -0.03, 0),
    ]
    pipe = io.TextIOWrapper(io.BytesIO(), encoding)
    monkeypatch.setattr(sys, "stdout", pipe)
    print(*things, things, flush=True)
    text = pipe.buffer.getvalue().decode(encoding)
    assert "1  ^  <  <  <" in text and "?" not in text
