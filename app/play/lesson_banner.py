"""The banner that leads through a lesson."""

from collections.abc import Callable

from PySide6.QtWidgets import QSizePolicy, QWidget

from gridlab.app.play.lessons import Lesson, Step, lessons
from gridlab.app.state.app_state import AppState
from gridlab.app.widgets.basic import button, column, label, row, styled
from gridlab.app.window.filing import Filing
from gridlab.core.world.world import RULES, World


class LessonBanner(QWidget):
    def __init__(self, app_state: AppState, filing: Filing, stage: Callable[[Step], None]) -> None:
        """`stage` sets the rest of the window up for a step, once its world is open."""
        super().__init__()
        styled(self, "banner")
        self._document, self._filing, self._stage = app_state.document, filing, stage
        self.lesson: Lesson | None = None
        self.number = 0
        self._world: World | None = None
        self.heading, self.text = label(role="heading"), label(wrap=True)
        self.back = button("Back", lambda: self._turn(-1))
        self.next = button("Next", lambda: self._turn(1), "primary")
        close = button("✕", self.hide, "flat", "Leave the lesson")
        words = column(self.heading, self.text, spacing=2)
        layout = row(words, self.back, self.next, close, margins=(12, 7, 6, 7))
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        app_state.document.changed.connect(self._follow_document)
        self._opened = 0
        self.hide()

    def open(self, lesson: Lesson, number: int = 0) -> None:
        # Lessons ask for sliders to be dragged, which is no work to save. Painting is.
        world = self._document.world
        rules = {rule: getattr(world, rule) for rule in RULES}
        tried_only = self.isVisible() and self._world and self._world.replace(**rules) == world
        if not (tried_only or self._filing.may_discard()):
            return
        step = lesson.steps[number]
        self.lesson, self.number, self._world = lesson, number, step.make_world()
        self._filing.reading.cancel()
        self._document.open(self._world, step.world)
        self._opened = self._document.opened
        self._stage(step)
        self.heading.setText(f"{lesson.title.upper()}   {number + 1} OF {len(lesson.steps)}")
        self.text.setText(" ".join(step.text.split()))
        self.back.setEnabled(number > 0)
        last = number == len(lesson.steps) - 1
        self.next.setText(
            ("Finish" if lesson is lessons()[-1] else "Next lesson") if last else "Next"
        )
        self.show()

    def _turn(self, by: int) -> None:
        if self.lesson is None:
            return
        following = lessons()[lessons().index(self.lesson) + 1 :]
        if self.number + by < len(self.lesson.steps):
            self.open(self.lesson, self.number + by)
        elif following:
            self.open(following[0])
        else:
            self.hide()

    def _follow_document(self) -> None:
        if self._document.opened != self._opened and self._document.world is not self._world:
            self.hide()
