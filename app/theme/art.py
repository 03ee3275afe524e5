"""The SVG icons and sprites. Whatever they draw in `currentColor` takes the colour asked for."""

from functools import cache

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from gridlab.core.support.assets import ASSETS

_ICON_SIZES = (16, 24, 32, 64)


@cache
def _source(name: str) -> str:
    path = ASSETS / "icons" / f"{name}.svg"
    return (path if path.exists() else ASSETS / "sprites" / path.name).read_text("utf-8")


def drawing(name: str, colour: str | QColor) -> QSvgRenderer:
    """A new renderer, for use on the calling thread."""
    source = _source(name).replace("currentColor", QColor(colour).name())
    return QSvgRenderer(QByteArray(source.encode()))


def clear_image(width: int, height: int) -> QImage:
    image = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    return image


def rendered(art: QSvgRenderer, pixels: int) -> QImage:
    image = clear_image(pixels, pixels)
    with QPainter(image) as painter:
        art.render(painter)
    return image


def icon(name: str, colour: str | QColor) -> QIcon:
    """Any icon or sprite, at enough sizes to be sharp on every screen."""
    art, result = drawing(name, colour), QIcon()
    for pixels in _ICON_SIZES:
        result.addPixmap(QPixmap.fromImage(rendered(art, pixels)))
    return result
