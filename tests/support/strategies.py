"""Hypothesis strategies for small worlds with every kind of cell, and for policies in them."""

import numpy as np
from hypothesis import note
from hypothesis import strategies as st

from gridlab import Cell, Policy, Slip, World
from gridlab.core.formats.worlds.files import world_text

DISCOUNTS = st.sampled_from([0.9, 1.0, 0.0, 0.5, 0.99, 1.0, 0.999999])
NOISES = st.sampled_from([0.0, 0.2, 0.0, 0.5, 2 / 3, 1.0])
REWARDS = st.sampled_from([0.0, -1.0, 1.0, -0.04, 0.3, -0.7, 10.0, -100.0])
SLIPS = st.sampled_from(
    [Slip(), Slip(), Slip(1, 0, 0, 0), Slip(1, 2, 3, 4), Slip(0, 0, 1, 0), Slip(0, 0, 0, 1)]
)
KINDS = st.sampled_from(
    [*["floor"] * 5, "wall", "wall", "terminal", "terminal", "start", "cliff", "portal", "odd"]
)


def _cell(draw, kind, targets):
    if kind == "floor":
        return Cell()
    if kind == "wall":
        return Cell(wall=True)
    gusts = st.integers(-2, 2)
    return Cell(
        terminal=kind == "terminal",
        cliff=kind == "cliff",
        start=kind == "start",
        portal=draw(st.sampled_from(targets)) if kind == "portal" else None,
        reward=draw(st.one_of(REWARDS, st.none())),
        noise=draw(st.one_of(st.none(), NOISES)),
        wind=draw(st.one_of(st.just((0, 0)), st.tuples(gusts, gusts))),
    )


@st.composite
def worlds(draw, discounts=DISCOUNTS, max_side=4):
    """The robot can act in at least one cell. A failing test prints the world as a file."""
    width, height = draw(st.integers(1, max_side)), draw(st.integers(1, max_side))
    kinds = [draw(KINDS) for _ in range(width * height)]
    if not {"floor", "start", "portal", "odd"} & set(kinds):
        kinds[0] = "floor"
    targets = [(s % width + 1, height - s // width) for s, k in enumerate(kinds) if k != "wall"]
    cells = [_cell(draw, kind, targets) for kind in kinds]
    palette = tuple(dict.fromkeys(cells))
    world = World(
        np.array([palette.index(cell) for cell in cells], np.int32).reshape(height, width),
        palette,
        discount=draw(discounts),
        noise=draw(NOISES),
        slip=draw(SLIPS),
        living_reward=draw(st.sampled_from([-0.04, 0.0, 0.0, -1.0, 0.1])),
        bump_reward=draw(st.sampled_from([0.0, 0.0, 0.0, -1.0, 0.25])),
        reward_timing=draw(st.sampled_from(["state", "entry"])),
    )
    note(world_text(world))
    return world


@st.composite
def worlds_with_policies(draw, **options):
    """A world and a `Policy`, mostly with one arrow a cell."""
    world = draw(worlds(**options))
    bits = st.one_of(st.sampled_from([1, 2, 4, 8]), st.integers(1, 15))
    arrows = np.array([draw(bits) for _ in range(world.tiles.size)], np.uint8)
    return world, Policy(arrows.reshape(world.shape))
