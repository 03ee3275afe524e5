"""The answers to a level's questions, which come from the method itself and are never stored."""

from gridlab.app.play.levels.level import Level, Question
from gridlab.core.api import learn, solve
from gridlab.core.mdp.results import Result
from gridlab.core.support.errors import GridlabError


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
