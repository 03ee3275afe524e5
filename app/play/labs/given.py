"""Step a learner through episodes that are handed out as data."""

from PySide6.QtWidgets import QPlainTextEdit

from gridlab.app.board.board import Board
from gridlab.app.play.labs.lab import Lab
from gridlab.app.state.app_state import AppState
from gridlab.app.widgets.basic import button, label, row, timer
from gridlab.app.widgets.dialogs import ask_to_open
from gridlab.core.formats.episodes.given import MAX_CHARACTERS, parse_episodes
from gridlab.core.learners.machinery.episodes.given_step import GivenStep
from gridlab.core.mdp.problem import Layout
from gridlab.core.support.files import located, read_text

EXAMPLE = "(1,1), up, -0.04, (1,2)\n…\nor, for a passive learner:\n(1,1) (1,2) (1,3) …"
QUIET_MS = 300


class GivenLab(Lab):
    title = "Given episodes"
    about = "Paste rows of s, a, r, s′, and Step through them. The learner sees nothing else."
    survives_play = True

    def __init__(self, app_state: AppState, board: Board) -> None:
        super().__init__(app_state, board)
        self.entry = QPlainTextEdit(placeholderText=EXAMPLE, tabChangesFocus=True)
        self.entry.setAccessibleName("Episodes")
        self.setFocusProxy(self.entry)
        self.entry.setFixedHeight(9 * self.fontMetrics().lineSpacing())
        self.entry.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.used = label(role="muted", wrap=True)
        self._timer = timer(self, self._read, QUIET_MS)
        self.entry.textChanged.connect(self._timer.start)
        self.upcoming = label(wrap=True)
        self._lay_out(self.entry, row(self.used, button("Load…", self._load)), self.upcoming)
        self._world = app_state.document.world
        app_state.document.settled.connect(self._follow_world)
        app_state.simulation.changed.connect(self._refresh)
        if app_state.choices.method.kind == "planner":
            app_state.choices.choose("passive-td")
        self._give(())

    def leave(self) -> None:
        self._timer.stop()
        self._simulation.pause()
        self._simulation.set_up(given=None)

    def _load(self) -> None:
        filters = "Episodes (*.csv *.txt);;All files (*)"
        if path := ask_to_open(self, "Load episodes", filters):

            def read(_: object) -> str:
                with located(path):
                    return read_text(path, MAX_CHARACTERS)

            self._attempt(read, self.entry.setPlainText)

    def _follow_world(self) -> None:
        if self._document.world is not self._world:
            self._read()

    def _read(self) -> None:
        world, text = self._document.world, self.entry.toPlainText()
        self._world = world
        self._give(())
        self._attempt(lambda _: parse_episodes(text, world) if text.strip() else (), self._give)

    def _give(self, rows: tuple[GivenStep, ...]) -> None:
        self._simulation.pause()
        self._simulation.set_up(given=rows)

    def _refresh(self) -> None:
        if frame := self._simulation.frame:
            rows, used = frame.setup.given or (), frame.progress.steps
            self.used.setText(f"{used:,} of {len(rows):,} steps used" if rows else "")
            known = used < len(rows)
            self.upcoming.setText(
                f"Next: {_describe(rows[used], self._world.layout)}" if known else ""
            )
            if frame.setup.method.kind == "planner":
                self.used.setText("Pick a learner. A planner needs no episodes.")


def _describe(step: GivenStep, layout: Layout) -> str:
    names = layout.action_names(step.s)
    action = "" if step.a is None else f", {names[step.a]},"
    onward = "the end" if step.s_next is None else layout.show(step.s_next)
    return f"{layout.show(step.s)}{action} to {onward}"
