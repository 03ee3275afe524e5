"""A card that shows boards, which are drawn to fit it off the window's thread."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtGui import QImage, QResizeEvent

from gridlab.app.figures.choices import LEAST_SIDE, LONGEST_SIDE
from gridlab.app.figures.dialog import ImageView
from gridlab.app.figures.figure import TYPE_PIXELS, Figure
from gridlab.app.figures.saving import figure_image
from gridlab.app.theme.colours import Theme

_MARGIN = 5


class PictureCard(ImageView):
    resized = Signal()

    def __init__(self, name: str, theme: Theme) -> None:
        super().__init__(name, "card", _MARGIN)
        self._theme = theme
        self.setMinimumHeight(LEAST_SIDE + 2 * _MARGIN)

    def renderer(self) -> Callable[[Figure], QImage]:
        """Any thread can call it, and gets an image for the card as it is now."""
        ratio, theme, room = self.devicePixelRatioF(), self._theme, (self.width(), self.height())
        width, height = (
            min(max(round((n - 2 * _MARGIN) * ratio), LEAST_SIDE), LONGEST_SIDE) for n in room
        )
        unit = ratio * self.fontInfo().pixelSize() / TYPE_PIXELS

        def render(figure: Figure) -> QImage:
            fitted = replace(figure, page=(width / unit, height / unit))
            return figure_image(fitted, (width, height), theme)

        return render

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self.resized.emit()
