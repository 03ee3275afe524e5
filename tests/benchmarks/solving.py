"""`solve` from a loaded world, beside QuantEcon, mdpsolver and, at discount 1, Storm."""

import dataclasses
import statistics
from functools import partial

import numpy as np
import solver_peers as peers
import worlds
from timing import duration, fastest, header, row, target, times

import gridlab

TOLERANCE = 1e-6
LIBRARIES = {
    "QuantEcon": (peers.quantecon_solver, peers.QUANTECON),
    "mdpsolver": (peers.mdpsolver_solver, peers.MDPSOLVER),
}
ALL_SETTINGS = 64 * 64
"""Every setting is tried on up to so many cells. Larger worlds get those that won there."""
MOST_SECONDS, MOST_RATIO = 30, 300
"""A peer is stopped after so long, or at so many times Gridlab's time if that is over a second."""
RICHER = {
    "four coins": 64,
    "dungeon": 24,
    "ghost": 17,
    "moving goal": 17,
    "king": 256,
    "king, pits": 256,
}
TABLES = {"random table": 300, "queues": 300, "inventory": 250, "forest": 300}
HARDEST = {"twelve coins": 5, "haunted maze": 21, "gusts": 256, "grid table": 256}
"""Each kind with the side that gives it between 50,000 and 110,000 states."""


def chosen_worlds(options):
    sizes = {
        64: worlds.KINDS,
        256: worlds.KINDS,
        512: ("open", "cliffs"),
        1024: ("many goals", "cliffs"),
    }
    if options.quick:
        sizes = {64: ("open", "maze", "pits", "many goals", "wind, portals"), 256: ("pits",)}
    for side, kinds in sizes.items():
        yield from (worlds.generated(kind, side, options.seed) for kind in kinds)
    for path in sorted(options.maps.glob("*.map")) if options.maps else ():
        world = worlds.real_map(path, options.seed)
        if not options.quick or world.tiles.size <= 256 * 256:
            yield world


def fastest_peer(world, ours, our_seconds, winners, libraries=LIBRARIES):
    """The library, and its timing. Raises if an answer differs from ours."""
    problem = peers.problem_of(world)
    u = ours.by_state.utilities[problem.cells]
    allowed = TOLERANCE * np.maximum(1, np.abs(u))
    # Whether or not a peer finishes, its Bellman operator can vouch for our utilities.
    backed_up = peers.quantecon_model(problem).bellman_operator(np.append(u, 0.0))[:-1]
    assert np.abs(backed_up - u).max() <= allowed.max() * (1 - world.discount), world
    limit, timings = min(MOST_SECONDS, max(1.0, MOST_RATIO * our_seconds)), {}
    for name, (solver, settings) in libraries.items():
        key = name, world.name, world.discount
        if world.mdp.n_states > ALL_SETTINGS and libraries is LIBRARIES:
            settings = list(dict.fromkeys([winners.get(key, settings[1]), settings[0]]))
        timing = timings[name] = peers.race(solver(problem, allowed.min()), settings, limit)
        winners.setdefault(key, timing.setting)
        limit = min(limit, timing.seconds)
        if timing.utilities is not None:
            assert np.all(np.abs(timing.utilities - u) <= 2 * allowed), f"{name} differs on {world}"
    return min(timings.items(), key=lambda item: item[1].seconds)


def run(options):
    worlds.compile_kernels()
    warm_up = peers.quantecon_solver(peers.problem_of(worlds.generated("open", 8)), TOLERANCE)
    for setting in peers.QUANTECON:
        warm_up(*setting)
    plain_grids(options)
    ratios = beside_quantecon(RICHER, options)
    at_least(3, "with coins, ghosts or king's moves", ratios)
    mean = statistics.geometric_mean(ratios.values())
    target("At least 10× as their geometric mean", times(mean), mean >= 10)
    at_least(2, "on large sparse tables", beside_quantecon(TABLES, options))
    at_least(3, "where the lead is least", beside_quantecon(HARDEST, options))
    discount_one(options)


def at_least(ratio, where, ratios):
    least = min(ratios, key=ratios.get)
    found = f"{times(ratios[least])}, {least}"
    target(f"At least {ratio}× {where}", found, ratios[least] >= ratio)


def beside_quantecon(kinds, options):
    """Its value and policy iteration never win here, and take far longer to lose."""
    print()
    header("Problem", "States", "γ", "Gridlab", "QuantEcon", "Its time", "Ratio")
    ratios, library = {}, {"QuantEcon": (peers.quantecon_solver, peers.QUANTECON[:3])}
    for kind, side in kinds.items():
        drawn = worlds.generated(kind, side, options.seed)
        for discount in (0.99,) if options.quick else (0.95, 0.99, 0.999):
            problem = drawn.replace(discount=discount)
            seconds, ours = fastest(partial(_solve, problem))
            _, peer = fastest_peer(problem, ours, seconds, {}, library)
            ratios[f"{kind} at {discount}"] = peer.seconds / seconds
            setting, states = " ".join(map(str, peer.setting)), f"{problem.mdp.n_states:,}"
            row(kind, states, discount, duration(seconds), setting, *_theirs(peer, seconds))
    print()
    return ratios


def discount_one(options):
    print()
    header("World", "Size", "γ = 1", "÷ 0.999", "Storm", "Ratio")
    cases, slowdowns = [("pits", 128), ("ghost", 12), ("lake", 100)], {}
    if not options.quick:
        cases += [("rooms", 256), ("pits", 256), ("king", 256), ("lake", 200), ("lake", 316)]
    for kind, side in cases:
        world = worlds.generated(kind, side, options.seed)
        seconds, ours = fastest(partial(_solve, world.replace(discount=1)))
        slowdown = seconds / fastest(partial(_solve, world.replace(discount=0.999)))[0]
        problem = peers.problem_of(ours.world)
        peer = peers.race(peers.storm_solver(problem), [()], 5 if options.quick else MOST_SECONDS)
        if peer.utilities is not None:
            # Its precision is relative to its costs, which are counted down from the goal's 10.
            exact = ours.by_state.utilities[problem.cells]
            np.testing.assert_allclose(peer.utilities, exact, 1e-5, 1e-4)
        if kind == "lake":
            slowdowns[world.size_text] = slowdown
        row(kind, world.size_text, duration(seconds), times(slowdown), *_theirs(peer, seconds))
    print()
    most = max(slowdowns, key=slowdowns.get)
    found = f"{times(slowdowns[most])}, {most}"
    target("A lake at γ = 1 within 15× of 0.999", found, slowdowns[most] <= 15)


def _theirs(peer, our_seconds):
    over = "> " if peer.utilities is None else ""
    return over + duration(peer.seconds), over + times(peer.seconds / our_seconds)


def plain_grids(options):
    header("World", "Size", "γ", "Gridlab", "Fastest peer", "Its time", "Ratio", "γ = 1 ÷ 0.999")
    ratios, slowdowns, winners = {}, {}, {}
    for world in chosen_worlds(options):
        for discount in (0.99, 0.999):
            problem = world.replace(discount=discount)
            seconds, ours = fastest(partial(_solve, problem))
            name, peer = fastest_peer(problem, ours, seconds, winners)
            label, slowdown = f"{world.name} {world.size_text}", ""
            ratios[f"{label} at {discount}"] = peer.seconds / seconds
            if discount == 0.999:
                slowdowns[label] = fastest(partial(_solve, world.replace(discount=1)))[0] / seconds
                slowdown = times(slowdowns[label])
            finished = peer.utilities is not None
            who = " ".join(map(str, filter(None, (name, *peer.setting)))) if finished else "none"
            theirs = _theirs(peer, seconds)
            row(world.name, world.size_text, discount, duration(seconds), who, *theirs, slowdown)
    print()
    most = max(slowdowns, key=slowdowns.get)
    mean = statistics.geometric_mean(ratios.values())
    at_least(10, "on each world", ratios)
    target("At least 30× as a geometric mean", f"{times(mean)} or more", mean >= 30)
    target("γ = 1 within 3× of 0.999", f"{times(slowdowns[most])}, {most}", slowdowns[most] <= 3)


def _solve(world):
    # A copy of a world has yet to build its tables, so that is timed too.
    return gridlab.solve(dataclasses.replace(world), tolerance=TOLERANCE)
