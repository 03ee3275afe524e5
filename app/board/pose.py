"""Where the robot is, and how it looks, at each moment of a move."""

import math
from collections.abc import Callable
from typing import NamedTuple

from gridlab.app.board.cell_art import ending
from gridlab.core.world.cell import DX, DY, STAY, XY
from gridlab.core.world.move import Move
from gridlab.core.world.world import World

_ACTING = 0.75
"""The share of a move's time spent moving. The rest is a pause in which to read the labels."""


class Pose(NamedTuple):
    x: float
    y: float
    facing: int = STAY
    mood: str = "calm"
    size: float = 1.0
    lean: float = 0.0
    """Clockwise, in degrees."""
    hop: float = 0.0
    """Height above the floor, in cells."""
    stride: float = 0.0
    """From -1, with the left foot up, to 1."""
    arms: float = 0.0
    """From 0, hanging, to 1, thrown up."""
    squash: float = 0.0
    """How much wider and shorter it is than usual."""
    confetti: float = 0.0
    """How far the confetti has flown: there is some only between 0 and 1."""


Act = Callable[[float], Pose]


def pose_in(world: World, move: Move, progress: float) -> Pose:
    acts = _acts(world, move)
    time = min(progress / _ACTING, 1) * len(acts)
    number = min(int(time), len(acts) - 1)
    return acts[number](time - number)


def ease(t: float) -> float:
    return t * t * (3 - 2 * t)


def _acts(world: World, move: Move) -> list[Act]:
    if move.meant is None:
        return [_ending(_outcome(world, move.origin), move.origin)]
    if move.teleported:
        acts = [_vanish(move.origin, "calm"), _appear(move.rested, "calm")]
    else:
        acts = [_bump(move) if move.bumped else _walk(move, move.meant)]
        if move.rested != move.stepped:
            acts.append(_blown(move, move.meant))
    if move.fell:
        acts += [_vanish(move.rested, "fall"), _appear(move.arrived, "fall")]
    if move.met:
        ghosts = zip(world.layout.situations.ghosts, move.after.ghosts, strict=False)
        reward = sum(ghost.reward for ghost, at in ghosts if at == move.arrived)
        # It waits while the ghosts take their turn.
        acts += [_ending("", move.arrived), _ending("goal" if reward > 0 else "pit", move.arrived)]
    elif outcome := _outcome(world, move.arrived):
        acts.append(_ending(outcome, move.arrived))
    return acts


def _between(start: XY, end: XY, t: float) -> tuple[float, float]:
    return start[0] + (end[0] - start[0]) * ease(t), start[1] + (end[1] - start[1]) * ease(t)


def _walk(move: Move, meant: int) -> Act:
    def act(t: float) -> Pose:
        x, y = _between(move.origin, move.stepped, t)
        swing = math.sin(math.pi * t)
        if move.slipped:
            # It still faces the way it meant to go, and its feet shoot out from under it.
            lean = -24 * swing * (DX[move.direction] or 1)
            return Pose(
                x, y, meant, "slip", lean=lean, stride=math.sin(6 * math.pi * t), arms=swing
            )
        hop = 0.05 * abs(math.sin(2 * math.pi * t))
        return Pose(
            x, y, meant, lean=9 * swing * DX[meant], hop=hop, stride=math.sin(2 * math.pi * t)
        )

    return act


def _bump(move: Move) -> Act:
    def act(t: float) -> Pose:
        way, hit = move.direction, t > 0.35
        reach = 0.24 * (1 - ease((t - 0.35) / 0.65) if hit else ease(t / 0.35))
        x, y = move.origin[0] + DX[way] * reach, move.origin[1] + DY[way] * reach
        wobble = 14 * math.sin(18 * (t - 0.35)) * (1 - t) if hit else 0
        squash = 0.2 * max(1 - abs(t - 0.38) / 0.16, 0) * (-1 if DX[way] else 1)
        return Pose(x, y, way, "bump" if hit else "calm", lean=wobble, squash=squash)

    return act


def _blown(move: Move, meant: int) -> Act:
    def act(t: float) -> Pose:
        x, y = _between(move.stepped, move.rested, t)
        return Pose(
            x, y, meant, "slip", lean=20 * math.sin(2 * math.pi * t), arms=math.sin(math.pi * t)
        )

    return act


def _vanish(at: XY, mood: str) -> Act:
    return lambda t: Pose(*at, mood=mood, size=1 - ease(t), lean=300 * t * t, arms=1)


def _appear(at: XY, mood: str) -> Act:
    return lambda t: Pose(*at, mood=mood, size=ease(t), hop=0.3 * (1 - t) ** 2)


def _outcome(world: World, at: XY) -> str:
    return ending(world, world[at]) if world.contains(at) else ""


def _ending(outcome: str, at: XY) -> Act:
    match outcome:
        case "goal" | "home":
            return lambda t: Pose(
                *at, mood="goal", hop=0.14 * abs(math.sin(2 * math.pi * t)), arms=1, confetti=t
            )
        case "pit":
            return lambda t: Pose(*at, mood="pit", size=1 - 0.14 * t, lean=-16 * ease(t))
        case "hole":
            return lambda t: Pose(*at, mood="fall", size=1 - 0.4 * ease(t), arms=1)
    return lambda t: Pose(*at)
