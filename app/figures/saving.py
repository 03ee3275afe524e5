"""A figure as an image, or as a PNG, SVG or PDF file."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import Any

from PIL import Image
from PIL.PngImagePlugin import PngInfo
from PySide6.QtCore import (
    QBuffer,
    QByteArray,
    QCoreApplication,
    QMarginsF,
    QRectF,
    QSize,
    QSizeF,
    QThread,
)
from PySide6.QtGui import QColor, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter, QPicture
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from gridlab.app.figures.choices import FIGURE_FORMATS, Size, checked_size
from gridlab.app.figures.figure import Figure, figure_font
from gridlab.app.support.jobs import Check
from gridlab.app.theme.colours import Theme, load_theme
from gridlab.core.series.chart_file import Repeatable, recipe_text
from gridlab.core.support.arrays import parts
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import PathLike, atomic_write, checked_suffix

PIXELS_AN_INCH = 96
_BAND = 128


@cache
def ensure_gui() -> QCoreApplication:
    """Start as much of Qt as drawing text needs, with no display. The main thread must be first."""
    # Only the offscreen platform needs no display, but it finds no fonts on Windows or macOS.
    platform = [] if sys.platform in ("win32", "darwin") else ["-platform", "offscreen"]
    return QApplication.instance() or QApplication(["gridlab", *platform])


def export_theme(dark: bool = False) -> Theme:
    return load_theme("dark" if dark else "light")


def recorded(figure: Figure, size: Size | None = None, theme: Theme | None = None) -> Figure:
    """The figure at this size and theme, such that any one thread can save it.

    Graphics items belong to the main thread. There they only list their shapes and text, which is
    quick, and filling in the pixels and writing the file are left for later.
    """
    if not figure.main_thread:
        return figure
    if QThread.currentThread() is not ensure_gui().thread():
        raise GridlabError(
            "Plots are laid out on the main thread. Save this one there, or call "
            "gridlab.app.figures.saving.recorded(figure) there and save what it returns."
        )
    picture = QPicture()
    with QPainter(picture) as painter:
        _paint_page(painter, figure, checked_size(size or figure.size), theme)

    def replay(painter: QPainter, _page: QRectF, _theme: Theme) -> None:
        # A picture is scaled to the resolution of its device, but this one is in units of the page.
        device = painter.device()
        painter.scale(
            picture.logicalDpiX() / device.logicalDpiX(),
            picture.logicalDpiY() / device.logicalDpiY(),
        )
        picture.play(painter)

    return replace(figure, paint=replay, main_thread=False)


def figure_image(figure: Figure, size: Size | None = None, theme: Theme | None = None) -> QImage:
    ensure_gui()
    size = checked_size(size or figure.size)
    image = QImage(*size, QImage.Format.Format_RGB32)
    if image.isNull():
        raise GridlabError("There is not enough memory for a picture this large. Make it smaller.")
    _paint(image, figure, size, theme)
    return image


def pillow_image(image: QImage) -> Image.Image:
    """Copied in bands, since Pillow keeps the window waiting meanwhile."""
    width, height, bits = image.width(), image.height(), image.constBits()
    copy = Image.new("RGB", (width, height), None)
    for rows in parts(height, _BAND):
        size, band = (width, rows.stop - rows.start), bits[rows.start * image.bytesPerLine() :]
        copy.paste(Image.frombytes("RGB", size, band, "raw", "BGRX"), (0, rows.start))
    return copy


def save_figure(
    figure: Figure,
    path: PathLike,
    size: Size | None = None,
    recipe: Repeatable | None = None,
    theme: Theme | None = None,
    check: Check = lambda: None,
) -> None:
    """Write the format that the suffix names: on white, unless `theme` is given.

    `check` may raise to cancel, which leaves any old file as it was.
    """
    ensure_gui()
    suffix = checked_suffix(path, FIGURE_FORMATS)
    size, text = checked_size(size or figure.size), recipe_text(recipe)
    with cancellable_file(path, check) as out:
        if suffix == ".png":
            # Qt's own encoder cannot be stopped midway.
            notes = PngInfo()
            notes.add_text("Title", figure.title)
            notes.add_text("Description", text)
            dots = PIXELS_AN_INCH * figure.zoom(size)
            image = pillow_image(figure_image(figure, size, theme))
            image.save(out, "PNG", pnginfo=notes, dpi=(dots, dots), compress_level=3)
            return
        # Qt does not report a full disk, so it writes to memory.
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        device = (_svg if suffix == ".svg" else _pdf)(buffer, figure.title, size, text)
        _paint(device, figure, size, theme)
        data = bytes(buffer.data().data())
        if suffix == ".svg":
            # A reader without this machine's font would otherwise fall back on one with serifs.
            data = re.sub(rb'font-family="([^"]*)"', rb'font-family="\1, sans-serif"', data)
        out.write(data)


@contextmanager
def cancellable_file(path: PathLike, check: Check) -> Iterator[io.BytesIO]:
    """A stream that calls `check` at every write, and replaces `path` if the block succeeds."""

    class Stream(io.BytesIO):
        def write(self, data: Any) -> int:
            check()
            return super().write(data)

    with atomic_write(path) as temporary:
        stream = Stream()
        yield stream
        temporary.write_bytes(stream.getbuffer())
        check()


def _svg(out: QBuffer, title: str, size: Size, recipe: str) -> QPaintDevice:
    # The default, SVG Tiny, cannot clip a curve to its axes.
    svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    svg.setOutputDevice(out)
    svg.setResolution(PIXELS_AN_INCH)
    svg.setSize(QSize(*size))
    svg.setViewBox(QRectF(0, 0, *size))
    svg.setTitle(title)
    svg.setDescription(recipe)
    return svg


def _pdf(out: QBuffer, title: str, size: Size, recipe: str) -> QPaintDevice:
    pdf = QPdfWriter(out)
    pdf.setResolution(PIXELS_AN_INCH)
    inches, exact = QSizeF(*size) / PIXELS_AN_INCH, QPageSize.SizeMatchPolicy.ExactMatch
    pdf.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, "", exact))
    pdf.setPageMargins(QMarginsF())
    pdf.setTitle(title)
    pdf.setCreator("Gridlab")
    if recipe:
        pdf.addFileAttachment("recipe.json", QByteArray(recipe.encode()), "application/json")
    return pdf


def _paint(device: QPaintDevice, figure: Figure, size: Size, theme: Theme | None) -> None:
    """Type and lines grow with the picture, so a larger one is sharper and no harder to read."""
    figure, zoom = recorded(figure, size, theme), figure.zoom(size)
    with QPainter(device) as painter:
        ground = QColor((theme or export_theme()).panel)
        painter.fillRect(QRectF(0, 0, size[0] + 1, size[1] + 1), ground)
        painter.scale(zoom, zoom)
        _paint_page(painter, figure, size, theme)


def _paint_page(painter: QPainter, figure: Figure, size: Size, theme: Theme | None) -> None:
    theme, zoom = theme or export_theme(), figure.zoom(size)
    painter.setFont(figure_font())
    page = QRectF(0, 0, size[0] / zoom, size[1] / zoom)
    figure.paint(painter, page, replace(theme, canvas=theme.panel))
