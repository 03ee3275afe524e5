"""From an attempt to its stars."""

import math
from dataclasses import dataclass, replace
from itertools import takewhile

from gridlab.app.play.levels.level import STARS, Attempt, Level, Star
from gridlab.app.play.levels.questions import estimates_around, right_answer
from gridlab.app.play.levels.trials import Check, Measured, run_trial
from gridlab.core.world.world import World


@dataclass(frozen=True, eq=False)
class LevelResult:
    world: World
    trial: Measured
    figures: tuple[float, ...]
    """What each star measured. Empty until the trial is over."""
    stars: int


def score_attempt(level: Level, attempt: Attempt, check: Check = lambda *_: None) -> LevelResult:
    world = level.world_of(attempt)
    if level.kind == "answer":
        return _score_answers(level, attempt)
    trial = run_trial(level, attempt, world, check)
    choices = {**level.values(attempt), "pieces": len(attempt.pieces)}

    def figure(star: Star) -> float:
        check()
        own = star.measure in choices
        return float(choices[star.measure] if own else trial.measures[star.measure](star.cells))

    figures = tuple(map(figure, level.stars)) if trial.over else ()
    return LevelResult(
        world, trial, figures, len(list(takewhile(bool, map(Star.met_by, level.stars, figures))))
    )


def _score_answers(level: Level, attempt: Attempt) -> LevelResult:
    """The trial shows what is known before the first question that is still open."""
    typed = (*attempt.answers, *[math.nan] * STARS)
    for number, star in enumerate(level.stars):
        assert star.question
        before, after = estimates_around(level, number)
        if not star.met_by(abs(typed[number] - right_answer(level, star.question, before, after))):
            # Without its visits, or the board would hide the first guesses that the sum needs.
            known = replace(before.snapshot(), visits=None)
            return LevelResult(level.world, Measured({}, snapshots=(known,)), (), number)
    return LevelResult(level.world, Measured({}, answer=after), (), STARS)
