"""What a level's board shows. The best policy and its utilities appear only with the last star."""

from dataclasses import replace

from gridlab.app.board.scene import Scene
from gridlab.app.play.levels.level import STARS, Attempt, Level
from gridlab.app.play.levels.scoring import LevelResult
from gridlab.app.play.levels.trials import painted_arrows
from gridlab.core.mdp.policy import Policy
from gridlab.core.world.world import World


def scene_before(level: Level, attempt: Attempt, world: World) -> Scene:
    named = (at for star in level.stars if star.measure == "visits" for at in star.cells)
    return Scene(
        world,
        overlay="world",
        painted=Policy(painted_arrows(world, attempt)) if level.steers == "paint" else None,
        marked=tuple(dict.fromkeys((*level.sites, *attempt.pieces, *named))),
    )


def scene_after(level: Level, attempt: Attempt, report: LevelResult) -> Scene:
    trial = report.trial
    scene = scene_before(level, attempt, report.world)
    if trial.chances is not None:
        return replace(scene, chances=trial.chances, overlay="utilities")
    questions = [star.question for star in level.stars[: report.stars + 1] if star.question]
    # A planner's Q-values look a sweep ahead, so they would be the very answer.
    by_action = level.learns and questions and questions[-1].action is not None
    overlay = "q" if by_action else "utilities"
    if report.stars == STARS and trial.answer:
        return replace(scene, snapshot=trial.answer.snapshot(), overlay=overlay)
    scene = replace(scene, flagged=trial.worst.origin if trial.over and trial.worst else None)
    if trial.snapshots:
        scene = replace(scene, snapshot=trial.snapshots[-1], overlay=overlay)
    if questions:
        # Unless they are a policy that was given, the arrows would tell which action wins the max.
        given = "policy" in level.robot.settings
        scene = replace(scene, marked=(questions[-1].cell,), show_arrows=given)
    return scene
