"""Release many robots on one policy."""

from dataclasses import replace
from typing import NamedTuple

from PySide6.QtWidgets import QSpinBox

from gridlab.app.board.board import Board
from gridlab.app.board.scene import Scene
from gridlab.app.play.labs.lab import Lab
from gridlab.app.state.app_state import AppState
from gridlab.app.support.jobs import Check
from gridlab.app.widgets.basic import Picker, button, described, label, row, timer
from gridlab.app.widgets.table import FigureTable
from gridlab.app.worker.session import Session
from gridlab.core.api import finish
from gridlab.core.learners.machinery.crowd import Crowd
from gridlab.core.mdp.policy import PolicyLike
from gridlab.core.mdp.results import Solution
from gridlab.core.planners.auto import start_exact
from gridlab.core.series import histogram_chart
from gridlab.core.support.numbers import show_number

MOST_ROBOTS = 2000
SLOWEST_MS, FASTEST_MS, HURRY = 380, 40, 0.96
"""Each step comes a little sooner than the last, so that stragglers keep nobody waiting."""
MOST_STEPS_A_TICK = 2000
"""About a tenth of a second's work, so that the figures keep moving."""
SOURCES = {
    "shown": "The method's policy",
    "painted": "The painted arrows",
    "random": "The random policy",
}


class _Release(NamedTuple):
    crowd: Crowd
    evaluation: Solution


class CrowdLab(Lab):
    title = "Release a crowd"
    about = "Every robot follows the same policy. Only their luck differs."
    aside = "The board shows the policy that the crowd follows, and its exact utilities."

    def __init__(self, app_state: AppState, board: Board) -> None:
        super().__init__(app_state, board)
        self.released: _Release | None = None
        self._seed, self._ticks = 0, 0
        self.source = Picker("Policy to follow", SOURCES)
        self.source.activated.connect(self.release)
        self.robots = described(QSpinBox(minimum=1, maximum=MOST_ROBOTS, value=200), "Robots")
        self.go = button("Release", self.release, "primary")
        self.figures = FigureTable("The crowd's figures")
        self._timer = timer(self, self._step_crowd)
        self.note = label("Each robot has coins, keys and ghosts of its own.", "muted", wrap=True)
        controls = row(self.robots, label("robots"), None, self.go)
        self._lay_out(self.source, controls, self.figures, self.note)
        app_state.document.changed.connect(self._clear)
        self.release()

    @property
    def result(self) -> Solution | None:
        return self.released.evaluation if self.released else None

    def adapt_scene(self, scene: Scene) -> Scene:
        if self.released is None:
            return scene
        snapshot = self._snapshot(self.released.evaluation)
        return replace(scene, snapshot=snapshot, picks=(), flagged=None, route=None)

    def leave(self) -> None:
        self._timer.stop()
        self._board.show_crowd(None)

    def release(self) -> None:
        self._clear()
        self._seed += 1
        app_state, source = self._app_state, self.source.currentData()
        world, robots, seed = app_state.document.world, self.robots.value(), self._seed
        given: PolicyLike = app_state.arrows.completed() if source == "painted" else source
        outcome = app_state.simulation.worker.ask(Session.exportable) if source == "shown" else None

        def gather(check: Check) -> _Release:
            policy = outcome.result().result.whole_policy() if outcome else given
            evaluation = finish(start_exact(world, policy=policy), check)
            return _Release(Crowd(world, policy, robots, seed), evaluation)

        self._attempt(gather, self._begin)

    def _clear(self) -> None:
        self._queue.cancel()
        self.leave()
        self.released = self.chart = None
        self.figures.show_rows((), [])
        self.note.setVisible(self._document.world.layout.situations.count > 1)
        self.changed.emit()

    def _begin(self, released: _Release) -> None:
        self.released, self._ticks = released, 0
        self._show()

    def _step_crowd(self) -> None:
        if self.released:
            crowd, self._ticks = self.released.crowd, self._ticks + 1
            steps = max(1, round(FASTEST_MS / self._interval()))

            def walk(check: Check) -> None:
                for _ in range(min(steps, MOST_STEPS_A_TICK)):
                    check()
                    crowd.step()

            self._queue.start(walk, lambda _: self._show())

    def _interval(self) -> float:
        return max(SLOWEST_MS * HURRY**self._ticks, 1e-3)

    def _show(self) -> None:
        if self.released is None:
            return
        crowd, expected = self.released.crowd, self.released.evaluation.start_utility
        milliseconds = max(round(self._interval()), FASTEST_MS)
        self._board.show_crowd(crowd.cells, 0.9 * milliseconds / 1000 if crowd.steps else 0)
        returns = crowd.returns if crowd.done else crowd.returns[crowd.ended]
        self.chart = histogram_chart(returns, expected)
        rows = [
            ("Steps", f"{crowd.steps:,}"),
            ("Finished", f"{crowd.ended.sum():,} of {len(crowd.ended):,}"),
            *[("Cut short", f"{crowd.cuts:,}")] * bool(crowd.cuts),
            ("Their mean return", show_number(returns.mean()) if returns.size else ""),
            ("Expected return", show_number(expected)),
        ]
        self.figures.show_rows((), rows)
        if not crowd.done:
            self._timer.start(milliseconds)
        self.changed.emit()
