"""A second model and solver, written from the rules of a world and sharing no code with Gridlab's.

A state is an (x, y) cell or, where things can be taken or ghosts wander, (x, y, coins taken, keys,
ghosts). It works in 200-digit decimals. Discount 1 is taken literally as a limit: the world
is solved at 1 − 1e-40, where whatever is beyond ±1e25 is on its way to ±∞. For small worlds only.
"""

from collections import defaultdict
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import wraps
from itertools import product
from typing import NamedTuple

import numpy as np

HEADINGS = {
    "up": (0, 1),
    "up-right": (1, 1),
    "right": (1, 0),
    "down-right": (1, -1),
    "down": (0, -1),
    "down-left": (-1, -1),
    "left": (-1, 0),
    "up-left": (-1, 1),
}
SIDES = {HEADINGS[side]: side for side in ("up", "right", "down", "left")}
COLOURS = ("red", "green", "blue", "yellow")
ALMOST = Decimal("1e-40")
ENDLESS = Decimal("1e25")
NOTHING = Decimal("1e-110")


class Outcome(NamedTuple):
    chance: Decimal
    reward: Decimal
    lands: tuple | None
    """None after the exit from a terminal, or on meeting a ghost."""


def precisely(function):
    @wraps(function)
    def in_many_digits(*args, **kwargs):
        with localcontext(prec=200):
            return function(*args, **kwargs)

    return in_many_digits


def meant(number):
    """The number that a float stands for: 0.1 is a tenth, and 0.666… two thirds."""
    simple = Fraction(number).limit_denominator(10**9)
    fraction = simple if float(simple) == number else Fraction(number)
    return Decimal(fraction.numerator) / fraction.denominator


def all_cells(world):
    return [(x, y) for y in range(world.height, 0, -1) for x in range(1, world.width + 1)]


def standing_cells(world):
    """As an episode begins, when every door is locked."""
    cells = ((at, world[at]) for at in all_cells(world))
    return [at for at, cell in cells if not (cell.wall or cell.cliff or cell.door)]


def acting_cells(world):
    return [
        at for at in standing_cells(world) if not world[at].terminal and world[at].ghost is None
    ]


def start_cells(world):
    return [at for at in all_cells(world) if world[at].start] or [
        at for at in acting_cells(world) if world[at].coin is None and not world[at].key
    ]


def first_state(world, at):
    """The state of a robot at `at` as an episode begins."""
    cells = [(at, world[at]) for at in all_cells(world)]
    homes = tuple(at for at, cell in cells if cell.ghost is not None)
    changes = any(cell.coin is not None or cell.key for _, cell in cells)
    changes = changes or any(_ghost_moves(world, home) != [home] for home in homes)
    return (*at, (), (), homes) if changes else at


def place(world, at):
    """The row and column of a cell."""
    return world.height - at[1], at[0] - 1


def _reward(world, at):
    return meant(world.living_reward if world[at].reward is None else world[at].reward)


def _pushed(world, at, dx, dy, keys=()):
    x, y = at[0] + dx, at[1] + dy
    if not (1 <= x <= world.width and 1 <= y <= world.height):
        return at
    if dx and dy:
        by_x = _pushed(world, _pushed(world, at, dx, 0, keys), 0, dy, keys)
        by_y = _pushed(world, _pushed(world, at, 0, dy, keys), dx, 0, keys)
        return (x, y) if (x, y) in (by_x, by_y) else at
    blocked = world[x, y].wall or world[x, y].door not in (None, *keys)
    return at if blocked or SIDES.get((dx, dy)) in world[at].barred else (x, y)


def _ways(world, at, action):
    """(chance, offset) for each way that a move can go."""
    name = world.actions[action]
    if name == "stay":
        return [(Decimal(1), (0, 0))]
    noise = meant(world.noise if world[at].noise is None else world[at].noise)
    compass, slip = list(HEADINGS.values()), world.slip
    bearing, veer = list(HEADINGS).index(name), 1 if "-" in "".join(world.actions) else 2
    slips = (
        (slip.left, compass[bearing - veer]),
        (slip.right, compass[(bearing + veer) % 8]),
        (slip.back, compass[bearing - 4]),
        (slip.stay, (0, 0)),
    )
    total = sum(meant(weight) for weight, _ in slips)
    return [(1 - noise, HEADINGS[name]), *((noise * meant(w) / total, way) for w, way in slips)]


def _moves(world, at, action, keys=()):
    """(chance, whether it bumped, where it came to rest) for each way that a move can go."""
    cell = world[at]
    if cell.portal:
        yield Decimal(1), False, cell.portal
        return
    gusts = cell.wind if isinstance(cell.wind[0], tuple) else [cell.wind]
    for (chance, way), (dx, dy) in product(_ways(world, at, action), gusts):
        if chance:
            end = _pushed(world, at, *way, keys)
            bumped = end == at and way != (0, 0)
            for _ in range(abs(dx)):
                end = _pushed(world, end, 1 if dx > 0 else -1, 0, keys)
            for _ in range(abs(dy)):
                end = _pushed(world, end, 0, 1 if dy > 0 else -1, keys)
            yield chance / len(gusts), bumped, end


def _ghost_moves(world, at):
    near = [(to, world[to]) for side in SIDES if (to := _pushed(world, at, *side)) != at]
    return [to for to, cell in near if not (cell.terminal or cell.cliff or cell.portal)] or [at]


def _after_resting(world, state, end):
    """(chance, reward, state) once the robot has taken what is at `end`, and ghosts moved."""
    homes = [at for at in all_cells(world) if world[at].ghost is not None]
    coins, keys, ghosts = state[2:] or ((), (), tuple(homes))
    found = Decimal(0)
    if world[end].coin is not None and end not in coins:
        found = meant(world[end].coin)
        coins = tuple(at for at in all_cells(world) if at in (*coins, end))
    keys = tuple(colour for colour in COLOURS if colour in (*keys, world[end].key))
    # On a terminal no ghost can matter any more, so they are left where they were.
    still = end in ghosts or world[end].terminal
    spreads = [ghosts] if still else list(product(*(_ghost_moves(world, at) for at in ghosts)))
    for spread in spreads:
        met = [meant(world[h].ghost) for h, at in zip(homes, spread, strict=True) if at == end]
        lands = (*end, coins, keys, spread) if state[2:] else end
        yield Decimal(1) / len(spreads), found + sum(met), None if met else lands


@precisely
def outcomes(world, state, action):
    """Everything that can follow from taking `action` in a state."""
    at, on_leaving = state[:2], world.reward_timing == "state"
    if world[at].terminal:
        return [Outcome(Decimal(1), _reward(world, at) if on_leaving else Decimal(0), None)]
    found = []
    for chance, bumped, end in _moves(world, at, action, state[3] if state[2:] else ()):
        reward = _reward(world, at if on_leaving else end) + bumped * meant(world.bump_reward)
        rests = [end]
        if world[end].cliff:
            reward += on_leaving * _reward(world, end)
            rests = start_cells(world)
        for rest in rests:
            for share, more, lands in _after_resting(world, state, rest):
                found.append(Outcome(chance * share / len(rests), reward + more, lands))
    return found


def _table_of_world(world):
    """The outcomes of each action, in every state that the first board can lead to."""
    first = first_state(world, (0, 0))[2:]
    states = [(*at, *first) for at in standing_cells(world) if world[at].ghost is None]
    table = dict.fromkeys(states)
    for state in states:
        table[state] = [outcomes(world, state, a) for a in range(len(world.actions))]
        for outcome in (outcome for results in table[state] for outcome in results):
            if outcome.lands and outcome.lands not in table:
                table[outcome.lands] = None
                states.append(outcome.lands)
    return table


def _table_of_rows(rows):
    """From (s, a, s′, p, r). Each state's actions are in the order of their names."""
    table = defaultdict(lambda: defaultdict(list))
    for s, a, s_next, p, r in rows:
        lands = s_next if any(row[0] == s_next for row in rows) else None
        table[s][a].append(Outcome(meant(p), meant(r), lands))
    return {s: [actions[a] for a in sorted(actions)] for s, actions in table.items()}


class Model:
    """Every outcome of every action, and policies as {state: the actions chosen evenly among}."""

    def __init__(self, world, rows=None):
        self.world = world
        self.gamma = 1 - ALMOST if world.discount == 1 else meant(world.discount)
        self.table = _table_of_rows(rows) if rows else _table_of_world(world)

    def q(self, u, at):
        return [
            sum(p * (r + self.gamma * u.get(lands, 0)) for p, r, lands in results)
            for results in self.table[at]
        ]

    def evaluate(self, policy, pay=lambda at, outcome: outcome.reward):
        """Solve U = r + γ P U by substituting one cell's equation into the rest at a time."""
        rows = {}
        for at, actions in policy.items():
            row = rows[at] = defaultdict(Decimal)
            for outcome in (outcome for a in actions for outcome in self.table[at][a]):
                row["pay"] += outcome.chance * pay(at, outcome) / len(actions)
                if outcome.lands:
                    row[outcome.lands] += self.gamma * outcome.chance / len(actions)
        for at, row in rows.items():
            leaves = 1 - row.pop(at, Decimal(0))
            for key in row:
                row[key] /= leaves
            for other in rows.values():
                if weight := other.pop(at, 0):
                    for key, value in row.items():
                        other[key] += weight * value
        return {at: row["pay"] for at, row in rows.items()}

    def optimise(self):
        policy = dict.fromkeys(self.table, (0,))
        while True:
            u = self.evaluate(policy)
            better = {}
            for at, (action,) in policy.items():
                q = self.q(u, at)
                if max(q) > q[action] + NOTHING:
                    better[at] = (q.index(max(q)),)
            if not better:
                return u
            policy |= better

    def choices(self, policy):
        """From "random", rows of actions, or anything with `arrows`."""
        if isinstance(policy, str):
            assert policy == "random"
            return {at: range(len(actions)) for at, actions in self.table.items()}
        if hasattr(policy, "arrows"):
            bits = {at: int(policy.arrows[place(self.world, at)]) or 1 for at in self.table}
            return {at: [a for a in range(9) if bits[at] >> a & 1] for at in self.table}
        return {at: [max(0, np.asarray(policy)[place(self.world, at)])] for at in self.table}

    def grid(self, values):
        grid = np.full(self.world.shape, np.nan)
        first = first_state(self.world, (0, 0))[2:]
        for at in standing_cells(self.world):
            grid[place(self.world, at)] = _limit(values.get((*at, *first), 0))
        return grid


def _limit(value):
    return float(value) if abs(value) < ENDLESS else float("inf") * (1 if value > 0 else -1)


@precisely
def best_utilities(world):
    """(height, width): nan on walls and cliffs, ±inf where unbounded."""
    model = Model(world)
    return model.grid(model.optimise())


@precisely
def best_by_state(problem, rows=None):
    """{state: utility}, for a world or for the `rows` of a table."""
    return {state: _limit(u) for state, u in Model(problem, rows).optimise().items()}


@precisely
def earned_by_state(problem, actions_in, rows=None):
    """The same for the policy that chooses evenly among `actions_in(state)`."""
    model = Model(problem, rows)
    earned = model.evaluate({state: actions_in(state) for state in model.table})
    return {state: _limit(u) for state, u in earned.items()}


def assert_states_close(result, expected, tolerance=1e-6):
    found = np.array([result.utility(state) for state in expected])
    assert_close(found, np.array(list(expected.values())), tolerance)


@precisely
def best_q(world):
    """(height, width, actions): nan where the robot does not act."""
    model = Model(world)
    u = model.optimise()
    q = np.full((*world.shape, len(world.actions)), np.nan)
    for at in acting_cells(world):
        q[place(world, at)] = [_limit(value) for value in model.q(u, first_state(world, at))]
    return q


@precisely
def policy_utilities(world, policy, pay=None):
    """What `policy` earns from each cell, or what it would if a step paid `pay(at, outcome)`."""
    model = Model(world)
    choices = model.choices(policy)
    return model.grid(model.evaluate(choices, pay) if pay else model.evaluate(choices))


@precisely
def swept(world, sweeps, policy=None, in_place=False, initial=0):
    """The utilities after some textbook sweeps: of value iteration, or of evaluating `policy`."""
    model = Model(world)
    choices = None if policy is None else model.choices(policy)
    u = dict.fromkeys(model.table, meant(initial))
    if world.reward_timing == "entry":
        u |= {at: Decimal(0) for at in u if world[at[:2]].terminal}
    for _ in range(sweeps):
        old = u if in_place else dict(u)
        for at in u:
            q = model.q(old, at)
            u[at] = sum(q[a] for a in choices[at]) / len(choices[at]) if choices else max(q)
    return model.grid(u)


def assert_close(utilities, expected, tolerance=1e-6):
    """Within tolerance × max(1, |U|), with nan and ±inf in the same cells."""
    finite = np.isfinite(expected)
    allowed = tolerance * np.maximum(1, np.abs(expected[finite]))
    assert np.array_equal(utilities[~finite], expected[~finite], equal_nan=True) and np.all(
        np.abs(utilities[finite] - expected[finite]) <= allowed
    ), f"got\n{utilities}\nexpected\n{expected}"
