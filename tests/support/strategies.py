"""Hypothesis strategies for small worlds with every kind of cell, and for policies in them."""

from dataclasses import replace

import numpy as np
from hypothesis import note
from hypothesis import strategies as st

from gridlab import Cell, Policy, Slip, Table, World
from gridlab.core.formats.worlds.files import world_text
from gridlab.core.world.cell import FLOOR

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


ACTIONS = st.sampled_from(
    [
        ("up", "right", "down", "left"),
        "king",
        ("king", "stay"),
        ("left", "right"),
        ("stay", "down", "right", "up", "left"),
        ("up-left", "right"),
    ]
)
SIDES = st.sets(st.sampled_from(["up", "right", "down", "left"]), min_size=1, max_size=2)
GUSTS = st.lists(st.tuples(st.integers(-2, 2), st.integers(-2, 2)), min_size=2, max_size=3)
COLOURS = st.sampled_from(["red", "red", "blue"])
ITEMS = st.one_of(
    st.builds(dict, coin=REWARDS),
    st.builds(dict, key=COLOURS),
    st.builds(dict, door=COLOURS),
    st.builds(dict, ghost=REWARDS),
)


@st.composite
def rich_worlds(draw, discounts=DISCOUNTS, max_side=3, max_states=60):
    """Any of `worlds`, with other actions, thin walls, gusts, coins, keys, doors and ghosts."""
    world = draw(worlds(discounts, max_side)).replace(actions=draw(ACTIONS))
    cells = [world.xy(s) for s in range(world.tiles.size)]
    for at in draw(st.lists(st.sampled_from(cells), max_size=3)):
        if not world[at].wall:
            change = draw(st.one_of(st.builds(dict, barred=SIDES), st.builds(dict, wind=GUSTS)))
            world = world.paint(at, replace(world[at], **change))
    for at in draw(st.lists(st.sampled_from(cells), max_size=5)):
        if world[at].kind == FLOOR and not world[at].has_item:
            richer = world.paint(at, replace(world[at], **draw(ITEMS)))
            states = richer.layout.situations.count * richer.layout.open_cells
            world = richer if len(richer.starts) and states <= max_states else world
    note(repr((world.actions, {at: world[at] for at in cells})))
    return world


SPLITS = st.sampled_from([(1.0,), (0.5, 0.5), (0.9, 0.1), (0.25, 0.25, 0.5), (0.125,) * 8])


@st.composite
def tables(draw, discounts=DISCOUNTS, max_states=6):
    """A `Table` with uneven actions and some terminals, and its rows (s, a, s′, p, r)."""
    names = [f"s{i}" for i in range(draw(st.integers(1, max_states)))]
    actions = list("abcdefghijk")
    rows = [
        (s, a, draw(st.sampled_from(names)), p, draw(REWARDS))
        for s in names
        for a in sorted(draw(st.sets(st.sampled_from(actions), min_size=s == "s0", max_size=5)))
        for p in draw(SPLITS)
    ]
    note(repr(rows))
    return table_of(rows, names, actions, discount=draw(discounts)), rows


def table_of(rows, states=None, actions=None, **rules):
    s, a, s_next, p, r = zip(*rows, strict=True)
    states, actions = states or list(dict.fromkeys(s + s_next)), actions or sorted(set(a))
    s, s_next = ([states.index(name) for name in names] for names in (s, s_next))
    return Table.from_outcomes(states, actions, s, [*map(actions.index, a)], s_next, p, r, **rules)
