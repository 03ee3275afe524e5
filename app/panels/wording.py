"""What to say about a frame or a failure."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gridlab.app.worker.messages import RunFrame, RunProgress, RunSetup
from gridlab.app.worker.story.events import PLATEAU
from gridlab.core.analysis.score import LEARNED
from gridlab.core.learners.machinery.update import Update
from gridlab.core.mdp.results import Verdict
from gridlab.core.support.numbers import counted
from gridlab.core.world.world import World

LOWER_DISCOUNT = 0.99
LOWER, GOAL = f"Lower the discount to {LOWER_DISCOUNT}", "Paint a goal"
CANCEL, DISMISS, INTERRUPT = "Cancel", "Dismiss", "Stop it, and show where"
_GAP = " " * 6


class Message(NamedTuple):
    text: str
    remedy: str = ""
    """The label of the button to offer, which also tells what it does."""
    alarm: bool = False
    whole: str = ""
    """All that there is to say, if `text` is only part of it."""
    detail: str = ""
    """For the tooltip."""
    edit: Callable[[World], World] | None = None
    """What the remedy does, if it changes the world."""


COMPILING = Message(
    "Compiling the engine for this computer. That happens once for each method. "
    "You can paint meanwhile."
)
SILENT_AGENT = Message(
    "Your agent has not answered for a while. Is it in an endless loop?", INTERRUPT
)


def on_failure(failure: str, remedy: str) -> Message:
    """A traceback is cut down to its last place and its error."""
    if places := re.findall(r'File "(?:.*[/\\])?(.*)", (line \d+)', failure):
        return Message(
            f"{', '.join(places[-1])}: {failure.splitlines()[-1]}", remedy, True, failure
        )
    return Message(failure, remedy, True)


def on_frame(frame: RunFrame) -> Message:
    verdict, progress, event, advice = frame.verdict, frame.progress, frame.event, frame.advice
    narrating = frame.narrating and event is not None
    if frame.update and frame.update.lines and not (narrating or (frame.playing and frame.notice)):
        return _on_update(frame.update)
    if _is_bare(frame.setup):
        return Message(
            "There is nothing here to aim for yet. Paint a goal, and a start if you like.", GOAL
        )
    if advice and not frame.score and (verdict or not (progress.steps or progress.sweeps)):
        return Message(advice.text, advice.remedy, edit=advice.edit)
    if verdict and verdict.status in ("unbounded", "imprecise"):
        remedy = LOWER if frame.setup.world.discount > LOWER_DISCOUNT else ""
        return Message(verdict.text, remedy, edit=_lower_discount)
    if frame.notice:
        told = f"{event.sentence}\n" if narrating and event and event.label else ""
        return Message(told + frame.notice)
    if frame.score:
        return Message("You are driving. Press Esc or Play to hand the robot back.")
    if verdict:
        return _on_verdict(frame, verdict)
    if narrating and event and event.label == PLATEAU and (progress.score or 0) >= LEARNED:
        return Message("It levelled off for a long while, but has learned since.")
    if narrating and event:
        return Message(event.sentence + _what_follows(frame))
    if progress.shown_sweep:
        return Message(_on_sweep(progress))
    if frame.playing:
        return Message(f"{frame.setup.method.title} is at work. Pause or step to look closer.")
    if progress.steps:
        return Message("It keeps what it has learned so far. Press Play to watch it carry on.")
    return Message("Press Play to watch, or Step to go one step at a time.")


def _lower_discount(world: World) -> World:
    return world.replace(discount=LOWER_DISCOUNT)


def _what_follows(frame: RunFrame) -> str:
    if frame.closing:
        return " Here it goes once more, without exploring."
    if frame.progress.shown_sweep:
        # Sweeps are all alike, but policy iteration's steps are not.
        return "" if frame.progress.sweep_word == "sweep" else f"\n{_on_sweep(frame.progress)}"
    if frame.progress.seen is not None and not frame.finished:
        return f"\nIt has seen {frame.progress.seen:.0%} of the cells, and has no good route yet."
    if frame.playing or frame.cursor is not None or not frame.finished:
        return ""
    return " Drag back to see how, or paint a wall in its way and press Play."


def _on_sweep(progress: RunProgress) -> str:
    return f"Step {progress.shown_sweep:,}: {progress.activity}."


def _on_verdict(frame: RunFrame, verdict: Verdict) -> Message:
    """The bound on the error is for the few who want it."""
    text, progress = verdict.text, frame.progress
    if verdict.status == "converged":
        after = f" after {counted(progress.sweeps, progress.sweep_word)}" if progress.sweeps else ""
        whose = "the given" if frame.follows_policy else "the best"
        text = (
            f"Solved{after}. The arrows are {whose} policy, and a number is what a cell is worth."
        )
    invitation = "" if progress.steps or frame.playing else " Press Play, and the robot sets off."
    return Message(text + invitation, detail=verdict.text)


def _on_update(update: Update) -> Message:
    """As much of it as two lines hold."""
    first, *rest = lines = [update.experience, *update.lines]
    if len(rest) > 1:
        first += _GAP + rest.pop(0)
    return Message(
        f"{first}\n{_GAP.join(rest[:2])}", whole="\n".join(lines) if len(rest) > 2 else ""
    )


@lru_cache(maxsize=1)
def _is_bare(setup: RunSetup) -> bool:
    """Whether the world has no terminal, and no reward of its own."""
    world = setup.world
    aims = [cell.terminal or cell.has_item or cell.reward is not None for cell in world.palette]
    return not (any(aims) and np.take(aims, world.tiles).any())
