"""The window's side of the worker: sends what the user wants, and keeps the newest frame."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from gridlab.app.state.choices import Choices
from gridlab.app.state.document import Document, SwapCommand
from gridlab.app.worker.messages import RunFrame, RunSetup, ViewRequest
from gridlab.app.worker.reference import QUICK_STATES, state_count
from gridlab.app.worker.run_cache import ResumedLearner
from gridlab.app.worker.session import Session
from gridlab.app.worker.thread import Worker

PATIENCE = 0.025
"""Seconds. Waiting for the answer to a small world saves a flicker."""


class Simulation(QObject):
    changed = Signal()
    """`frame` or `playing` is different."""
    wiped = Signal()
    """A learner has been reset."""
    ordered = Signal()
    """The user has told the run to do something."""

    def __init__(self, document: Document, choices: Choices, parent: QObject) -> None:
        super().__init__(parent)
        self._document, self._choices = document, choices
        self.setup = RunSetup(document.world, document.opened, choices.method, choices.settings)
        self.watch = ViewRequest()
        self.frame: RunFrame | None = None
        """None from a change of the setup until the worker has caught up with it."""
        self.playing = False
        self.worker = Worker(self.setup, self)
        self.worker.frame_ready.connect(self._take_frame, Qt.ConnectionType.QueuedConnection)
        document.changed.connect(self.set_up)
        choices.changed.connect(self.set_up)

    @property
    def caught_up(self) -> bool:
        return self.frame is not None and self.frame.commands == self.worker.sent

    def set_up(self, **changes: Any) -> None:
        """Tell the worker of the present world and method, and of other fields of the setup."""
        document, choices = self._document, self._choices
        was_quick = self.frame is not None and self.frame.best is not None
        if document.opened != self.setup.opened:
            self.playing = False
        setup = self.setup = replace(
            self.setup,
            world=document.world,
            opened=document.opened,
            method=choices.method,
            settings=choices.settings,
            **changes,
        )
        self.frame = None
        self.worker.send(lambda session: session.set_up(setup))
        self._accept(PATIENCE if was_quick and state_count(setup.world) <= QUICK_STATES else 0)
        self.changed.emit()

    def look(self, **changes: Any) -> None:
        """Change fields of `watch`."""
        watch = replace(self.watch, **changes)
        if watch != self.watch:
            self.watch = watch
            self.worker.send(lambda session: session.look(watch))

    def toggle(self) -> None:
        self.pause() if self.playing else self._order(Session.play, playing=True)

    def pause(self) -> None:
        self._order(Session.pause)

    def step(self) -> None:
        self._order(Session.step)

    def episode(self) -> None:
        self._order(Session.episode, playing=True)

    def reset(self) -> None:
        """What a learner had learned comes back with Undo."""
        method, reset = self._choices.method, object()

        def swap() -> None:
            if self._choices.methods[method.name] is method:  # not an agent since reloaded
                if self._choices.method is not method:
                    self._choices.choose(method.name)
                self._order(lambda session: session.swap_reset(reset))

        timeline = self.frame.timeline if self.frame and self.caught_up else None
        if method.kind != "planner" and (timeline is None or timeline.last):
            self._document.undo_stack.push(SwapCommand("Reset", swap))
            self.wiped.emit()
        swap()

    def resume(self, learner: ResumedLearner | None) -> None:
        """Make `learner` the run of the chosen method. With None, that begins afresh."""
        self._order(lambda session: session.resume(learner))

    def seek(self, step: int) -> None:
        self._order(lambda session: session.seek(step))

    def drive(self, action: int) -> None:
        self._order(lambda session: session.drive(action))

    def set_speed(self, steps_a_second: float | None) -> None:
        """None is automatic."""
        self.worker.send(lambda session: session.set_speed(steps_a_second))

    def stop_after(self, episodes: int) -> None:
        self.worker.send(lambda session: session.stop_after(episodes))

    def _order(self, command: Callable[[Session], None], playing: bool = False) -> None:
        self.playing = playing
        self.worker.send(command)
        self.ordered.emit()
        self.changed.emit()

    def _take_frame(self) -> None:
        if self._accept():
            self.changed.emit()

    def _accept(self, patience: float = 0.0) -> bool:
        frame = self.worker.take_frame(patience)
        if frame is None or frame.setup is not self.setup:
            return False
        self.frame = frame
        if self.caught_up:
            self.playing = frame.playing
        return True
