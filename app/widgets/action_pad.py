"""A button for each of a world's actions, laid out as they point."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from gridlab.app.widgets.basic import button
from gridlab.core.world.cell import DIRECTION_ARROWS, DIRECTION_NAMES, DX, DY
from gridlab.core.world.world import World


class ActionPad(QWidget):
    pressed = Signal(int)
    """The action's number among the world's."""

    def __init__(self) -> None:
        super().__init__()
        self._directions: tuple[int, ...] = ()
        self.buttons = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(3)
        for direction, name in enumerate(DIRECTION_NAMES):
            key = button(DIRECTION_ARROWS[direction], partial(self._press, direction), tip=name)
            key.setAccessibleName(name)
            grid.addWidget(key, 1 - DY[direction], 1 + DX[direction])
            self.buttons[name] = key
        grid.setColumnMinimumWidth(1, key.sizeHint().height())

    def show_actions(self, world: World) -> None:
        self._directions = world.directions
        for name, key in self.buttons.items():
            key.setVisible(name in world.actions)

    def _press(self, direction: int) -> None:
        self.pressed.emit(self._directions.index(direction))
