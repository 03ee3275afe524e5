"""Give a fixed list of actions, and watch the probability spread."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit

from gridlab.app.board.board import Board
from gridlab.app.board.scene import Scene
from gridlab.app.play.labs.lab import Lab
from gridlab.app.state.app_state import AppState
from gridlab.app.widgets.action_pad import ActionPad
from gridlab.app.widgets.basic import button, described, label, row
from gridlab.app.widgets.slider import Slider
from gridlab.app.widgets.table import FigureTable
from gridlab.core.analysis.sequence import Spread, follow_actions
from gridlab.core.support.numbers import show_number
from gridlab.core.world.cell import TERMINAL, show_cell
from gridlab.core.world.world import World

MOVE_MS, REPLAY_MS = 600, 6000
MOST_ENDINGS = 4


class PlanLab(Lab):
    title = "List actions"
    about = "The robot takes these actions with its eyes shut."
    aside = "Each number is the chance that the robot is there. A terminal keeps what reaches it."

    def __init__(self, app_state: AppState, board: Board) -> None:
        super().__init__(app_state, board)
        self._spreads: list[Spread] = []
        self.entry = described(QLineEdit(placeholderText="up, up, right, right, right"), "Actions")
        self.setFocusProxy(self.entry)
        self.entry.textChanged.connect(self._follow)
        self.entry.returnPressed.connect(self.replay)
        self.pad = ActionPad()
        self.pad.pressed.connect(self._add)
        self.moves = Slider("Moves made", 0)
        self.moves.valueChanged.connect(self._show)
        self.caption = label()
        self.figures = FigureTable("Chances after these moves")
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._next_move)
        self.moves.sliderPressed.connect(self._timer.stop)
        caption = row(self.caption, None, button("Replay", self.replay, "link"))
        self._lay_out(self.entry, row(None, self.pad, None), caption, self.moves, self.figures)
        app_state.document.changed.connect(self._follow)
        self._follow()

    def adapt_scene(self, scene: Scene) -> Scene:
        spread = self._spread()
        current = spread and spread.world is scene.world
        chances = spread.grid if spread and current else np.zeros(scene.world.shape)
        return replace(scene, snapshot=None, chances=chances, picks=(), flagged=None, route=None)

    def replay(self) -> None:
        self.moves.setValue(0)
        self._timer.start(min(MOVE_MS, REPLAY_MS // max(self.moves.maximum(), 1)))

    def _add(self, action: int) -> None:
        name = self._document.world.actions[action]
        self.entry.setText(", ".join(filter(None, (self.entry.text().rstrip(", "), name))))

    def _next_move(self) -> None:
        if not self._queue.busy:
            self.moves.setValue(self.moves.value() + 1)
            if self.moves.value() == self.moves.maximum():
                self._timer.stop()

    def _follow(self) -> None:
        world, text = self._document.world, self.entry.text().strip()
        self.pad.show_actions(world)
        self._attempt(lambda _: follow_actions(world, text or []), self._take)

    def _take(self, spreads: list[Spread]) -> None:
        self._spreads = spreads
        self.moves.setMaximum(len(spreads) - 1)
        if not self._timer.isActive():
            self.moves.setValue(len(spreads) - 1)
        self._show()

    def _spread(self) -> Spread | None:
        return self._spreads[self.moves.value()] if self._spreads else None

    def _show(self) -> None:
        if spread := self._spread():
            world = spread.world
            assert isinstance(world, World)
            self.caption.setText("Before any move")
            if spread.action is not None:
                count = f"{spread.moves:,} of {self.moves.maximum():,}"
                self.caption.setText(f"Move {count}: {world.actions[spread.action]}")
            ended = np.flatnonzero(world.kinds.take(spread.cells) == TERMINAL)
            rows = [
                (f"Has reached {show_cell(world.xy(spread.cells[i]))}", f"{spread.chances[i]:.5f}")
                for i in ended[np.argsort(-spread.chances[ended])[:MOST_ENDINGS]]
            ]
            if world.layout.situations.ghosts:
                met = max(spread.ended - spread.chances[ended].sum(), 0)
                rows.append(("Has met a ghost", f"{met:.5f}"))
            rows.append(("Still on its way", f"{max(1 - spread.ended, 0):.5f}"))
            self.figures.show_rows((), [*rows, ("Mean return", show_number(spread.mean_return))])
        self.changed.emit()
