"""Marks on the world's sliders, at the values where the best policy changes."""

from functools import partial

from PySide6.QtCore import QObject, QTimer

from gridlab.app.panels.rules import RulesPanel
from gridlab.app.state.app_state import AppState
from gridlab.app.support.jobs import Check
from gridlab.app.widgets.basic import tooltip
from gridlab.app.widgets.number import NumberField
from gridlab.core.analysis.breakpoints import RANGES, breakpoints
from gridlab.core.support.errors import GridlabError
from gridlab.core.world.world import World

QUIET_MS = 350
LEGEND = "At a gold tick, the best policy changes."


class BreakpointMarks(QObject):
    """A slider's marks hold while it is dragged, and go when anything else changes."""

    def __init__(self, app_state: AppState, panel: RulesPanel) -> None:
        super().__init__(panel)
        self._app_state, self._note = app_state, panel.note
        fields = {rule: panel.form.fields[rule] for rule in RANGES}
        self._fields = {rule: f for rule, f in fields.items() if isinstance(f, NumberField)}
        self._found_for: dict[str, World] = {}
        self._queue = app_state.queue()
        self._timer = QTimer(self, singleShot=True, interval=QUIET_MS)
        self._timer.timeout.connect(self._find_next)
        app_state.document.changed.connect(self._outdate)
        self._outdate()

    @property
    def complete(self) -> bool:
        return self._found_for.keys() == self._fields.keys()

    def stop(self) -> None:
        self._timer.stop()

    def _outdate(self) -> None:
        world = self._app_state.document.world
        self._queue.cancel()
        for rule, old in list(self._found_for.items()):
            if not old.replace(**{rule: getattr(world, rule)}).same_problem(world):
                del self._found_for[rule]
                self._fields[rule].set_marks({})
        self._timer.start()

    def _find_next(self) -> None:
        world, frame = self._app_state.document.world, self._app_state.simulation.frame
        if frame is None or (frame.best is None and not frame.failure):
            self._timer.start()  # the board's own answer comes first
        elif rule := next((rule for rule in self._fields if rule not in self._found_for), None):
            search = partial(_search, world, rule, self._fields[rule].track)
            self._queue.start(search, partial(self._show, world, rule))

    def _show(self, world: World, rule: str, found: tuple[dict[float, str], str]) -> None:
        self._found_for[rule] = world
        self._fields[rule].set_marks(found[0])
        self._note.setText(LEGEND if any(f.slider.marks for f in self._fields.values()) else "")
        # Why there are none is only for those who look for them.
        self._fields[rule].slider.setToolTip(tooltip(found[1]) if found[1] else "")
        self._find_next()


def _search(
    world: World, rule: str, track: tuple[float, float], check: Check
) -> tuple[dict[float, str], str]:
    try:
        points = breakpoints(world, rule, *track, check)
    except GridlabError as refusal:
        return {}, str(refusal)
    return {point.value: str(point) for point in points}, ""
