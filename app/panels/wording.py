"""What to say about a frame or a failure."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gridlab.app.worker.messages import RunFrame, RunSetup
from gridlab.core.learners.machinery.update import Update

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
    verdict, progress = frame.verdict, frame.progress
    if frame.update and frame.update.lines and not (frame.playing and frame.notice):
        return _on_update(frame.update)
    if _is_bare(frame.setup):
        return Message(
            "There is nothing here to aim for yet. Paint a goal, and a start if you like.", GOAL
        )
    if verdict and verdict.status in ("unbounded", "imprecise"):
        return Message(verdict.text, LOWER if frame.setup.world.discount > LOWER_DISCOUNT else "")
    if frame.notice:
        return Message(frame.notice)
    if frame.score:
        return Message("You are driving. Press Esc or Play to hand the robot back.")
    if verdict:
        begun = progress.steps or frame.playing
        return Message(verdict.text + ("" if begun else " Press Play, and the robot sets off."))
    if progress.shown_sweep:
        return Message(f"Step {progress.shown_sweep:,}: {progress.activity}.")
    if frame.playing:
        return Message(f"{frame.setup.method.title} is at work. Pause or step to look closer.")
    return Message("Press Play to watch, or Step to go one step at a time.")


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
    aims = [cell.terminal or cell.reward is not None for cell in world.palette]
    return not (any(aims) and np.take(aims, world.tiles).any())
