"""Dress Qt's own widgets in a theme."""

import sys
from dataclasses import asdict
from string import Template

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from gridlab.app.theme.colours import Theme
from gridlab.core.support.assets import ASSETS

TYPE_POINTS = 9.5


def apply_palette_and_type(app: QApplication, theme: Theme, type_scale: float) -> None:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.control), QColor(theme.panel))
    for colour, roles in (
        (theme.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (theme.panel, (role.Base, role.ToolTipBase)),
        (theme.canvas, (role.AlternateBase,)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.accent, (role.Highlight, role.Link, role.Accent)),
        (theme.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.muted))
    font = app.font()
    # macOS counts 72 pixels to the inch, where other systems count 96.
    font.setPointSizeF(TYPE_POINTS * type_scale * (96 / 72 if sys.platform == "darwin" else 1))
    if not app.styleSheet():
        app.setStyle("Fusion")
    if (palette, font) != (app.palette(), app.font()):
        app.setPalette(palette)
        app.setFont(font)


def apply_sheet(app: QApplication, theme: Theme) -> None:
    """Widgets pick a look with their `role` property; `assets/theme/style.qss` lists the roles."""
    folder = ASSETS / "theme"
    sheet = Template((folder / "style.qss").read_text("utf-8")).substitute(
        asdict(theme), folder=folder.as_posix(), small=round(0.85 * app.font().pointSizeF(), 1)
    )
    if sheet != app.styleSheet():
        app.setStyleSheet(sheet)
