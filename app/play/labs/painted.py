"""Paint a policy as arrows, and see exactly how good it is."""

from dataclasses import replace

import numpy as np

from gridlab.app.board.board import Board
from gridlab.app.board.scene import Scene
from gridlab.app.play.labs.lab import Lab
from gridlab.app.state.app_state import AppState
from gridlab.app.widgets.basic import Note, button, label, row
from gridlab.app.widgets.table import FigureTable
from gridlab.core.analysis.quality import Quality, policy_quality
from gridlab.core.mdp.policy import Policy
from gridlab.core.mdp.results import Solution
from gridlab.core.support.numbers import show_number
from gridlab.core.world.cell import show_cell

MOST_ENDINGS = 5
BLIND_ARROWS = "Arrows ignore coins, keys and ghosts. The best policy need not."


class PaintedLab(Lab):
    title = "Paint a policy"
    about = "Drag along a path to lay arrows. Where there is none, the robot moves at random."
    aside = (
        "The board shows the exact utilities of your arrows. The red ring is where they lose most."
    )
    tool = "policy"

    def __init__(self, app_state: AppState, board: Board) -> None:
        super().__init__(app_state, board)
        self.quality: Quality | None = None
        self._stale: Quality | None = None
        self._asked: tuple[Solution, Policy] | None = None
        self.figures = FigureTable("Quality of the policy")
        self.endings = FigureTable("How episodes end")
        self.worst = label(wrap=True)
        self.clear = button("Clear", lambda: app_state.arrows.replace(None))
        self.copy_best = button("Copy the best", self._copy_best)
        self.note = Note()
        buttons = row(self.clear, self.copy_best)
        self._lay_out(buttons, self.figures, self.worst, self.endings, self.note)
        app_state.arrows.changed.connect(self._assess)
        app_state.simulation.changed.connect(self._assess)

    @property
    def result(self) -> Solution | None:
        return self.quality.evaluation if self.quality else None

    def adapt_scene(self, scene: Scene) -> Scene:
        quality = self.quality
        shown = quality or self._stale
        # A copy of the world marks numbers as stale, so the board fades them.
        snapshot = self._snapshot(shown.evaluation) if shown else None
        if snapshot and not quality:
            snapshot = replace(snapshot, world=snapshot.world.replace())
        return replace(
            scene,
            snapshot=snapshot,
            exact=quality.best if quality else None,
            picks=(),
            painted=self._app_state.arrows.painted,
            flagged=quality.worst_cell[:2] if quality and quality.worst_cell else None,
            route=None,
        )

    def _copy_best(self) -> None:
        if (frame := self._simulation.frame) and frame.best:
            layout, situation = frame.best.world.layout, self._simulation.watch.situation
            best = frame.best.whole_policy().arrows[(situation or 0) * layout.size :]
            self._app_state.arrows.replace(Policy(layout.arrange(best)))

    def _assess(self) -> None:
        frame, arrows = self._simulation.frame, self._app_state.arrows
        asked = (frame.best, arrows.painted) if frame and frame.best else None
        if asked == self._asked:
            return
        self._asked, self._stale, self.quality = asked, self.quality or self._stale, None
        self.figures.setEnabled(False)
        self.endings.setEnabled(False)
        self._queue.cancel()
        if asked:
            best, policy = asked[0], arrows.completed()
            self._queue.start(
                lambda check: policy_quality(best.world, policy, best, check), self._show
            )
        self.changed.emit()

    def _show(self, quality: Quality) -> None:
        self.quality, layout = quality, quality.best.world.layout
        steps = f"{quality.steps:,.2f}" if np.isfinite(quality.steps) else "∞"
        rows = [
            ("Your policy is worth", show_number(quality.start_utility)),
            ("The best is worth", show_number(quality.best.start_utility)),
            ("Expected steps", steps),
        ]
        self.figures.show_rows(("FROM THE START", ""), rows)
        self.worst.setText("No policy does better, from any cell.")
        if quality.worst_cell:
            where, loss = layout.show(layout.state(quality.worst_cell)), quality.worst_loss
            self.worst.setText(f"It loses most at {where}: {show_number(loss)}.")
        self.note.say(BLIND_ARROWS if layout.situations.count > 1 else "")
        endings = [(f"at {show_cell(at)}", chance) for at, chance in quality.endings.items()]
        if elsewhere := sum(chance for _, chance in endings[MOST_ENDINGS:]):
            endings[MOST_ENDINGS:] = [("elsewhere", elsewhere)]
        if quality.never_ends:
            endings.append(("never", quality.never_ends))
        self.endings.show_rows(("IT ENDS", "chance"), [(how, f"{p:.4f}") for how, p in endings])
        self.figures.setEnabled(True)
        self.endings.setEnabled(True)
        self.changed.emit()
