"""The SVG icons and sprites. Whatever they draw in `currentColor` takes the colour asked for."""

import threading
from functools import cache

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPaintDevice, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from gridlab.core.support.assets import ASSETS

_ICON_SIZES = (16, 24, 32, 64)


def drawing(name: str, colour: str) -> QSvgRenderer:
    """For use on the calling thread only."""
    return _drawing(name, colour, threading.get_ident())


@cache
def _drawing(name: str, colour: str, _thread: int) -> QSvgRenderer:
    path = ASSETS / "icons" / f"{name}.svg"
    source = (path if path.exists() else ASSETS / "sprites" / path.name).read_text("utf-8")
    return QSvgRenderer(QByteArray(source.replace("currentColor", QColor(colour).name()).encode()))


def smooth_painter(device: QPaintDevice) -> QPainter:
    """Use it in a `with` statement."""
    painter = QPainter(device)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    return painter


def clear_image(width: int, height: int) -> QImage:
    image = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    return image


def rendered(art: QSvgRenderer, pixels: int) -> QImage:
    image = clear_image(pixels, pixels)
    with QPainter(image) as painter:
        art.render(painter)
    return image


def icon(name: str, colour: str) -> QIcon:
    """Any icon or sprite, at enough sizes to be sharp on every screen."""
    art, result = drawing(name, colour), QIcon()
    for pixels in _ICON_SIZES:
        result.addPixmap(QPixmap.fromImage(rendered(art, pixels)))
    return result
