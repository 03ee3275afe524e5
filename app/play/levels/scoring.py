"""From an attempt to its stars. The answer to a question comes from the method itself."""

import math
from dataclasses import dataclass, replace
from itertools import takewhile

from gridlab.app.play.levels.level import STARS, Attempt, Level, Question, Star
from gridlab.app.play.levels.trials import Check, Trial, run_trial
from gridlab.core.api import learn, solve
from gridlab.core.mdp.results import Result
from gridlab.core.support.errors import GridlabError
from gridlab.core.world.world import World


@dataclass(frozen=True, eq=False)
class LevelResult:
    world: World
    trial: Trial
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
            return LevelResult(level.world, Trial({}, snapshots=(known,)), (), number)
    return LevelResult(level.world, Trial({}, answer=after), (), STARS)


def estimates_around(level: Level, number: int) -> tuple[Result, Result]:
    """The method's estimates before and after the update that question `number` is about."""
    world, robot = level.world, level.robot
    asked = [star.question for star in level.stars[: number + 1] if star.question]
    if level.learns:
        seen = [robot.given, *(question.given for question in asked)]
        before, after = (
            learn(world, robot.method, 0, given="\n".join(text).strip() or None, **robot.settings)
            for text in (seen[:-1], seen)
        )
        return before, after
    sweep = asked[-1].sweep
    settings = [{**robot.settings, "sweeps": sweeps} for sweeps in (sweep - 1, sweep)]
    return solve(world, robot.method, **settings[0]), solve(world, robot.method, **settings[1])


def right_answer(level: Level, question: Question, before: Result, after: Result) -> float:
    if question.action is None:
        return after.utility(question.cell)
    # A planner's Q looks one step beyond its utilities, so it is already that of the next sweep.
    q = (after if level.learns else before).q
    if q is None:
        raise GridlabError(f"{level.robot.method} has no Q-values. Remove action from the level.")
    return float(q[divmod(level.world.index(question.cell), level.world.width)][question.action])
