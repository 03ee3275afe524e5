"""The theme and the size of type, in which Qt's own widgets are dressed."""

import sys
from dataclasses import asdict
from string import Template
from typing import cast

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from gridlab.app.support.storage import preferences
from gridlab.app.theme.colours import Theme, load_theme
from gridlab.core.support.assets import ASSETS

MODES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}
LARGE_TYPE = 1.4
TYPE_POINTS = 9
SIZES = {"small": 0.85, "caption": 0.92, "lead": 1.1, "subtitle": 1.25, "large": 1.65}
"""Of type, beside the usual size."""


class Appearance(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.mode = str(preferences().value("theme", "system"))
        self.presenting = False
        self._app = cast(QApplication, QApplication.instance())
        QApplication.styleHints().colorSchemeChanged.connect(self._apply)
        self._set_palette_and_type()

    def apply_style_sheet(self) -> None:
        """Call this once the widgets are built. Under a style sheet, building them is slower."""
        app, theme = self._app, self.theme
        folder = ASSETS / "theme"
        sizes = {name: round(share * app.font().pointSizeF(), 1) for name, share in SIZES.items()}
        sheet = Template((folder / "style.qss").read_text("utf-8")).substitute(
            asdict(theme), folder=folder.as_posix(), **sizes
        )
        if sheet != app.styleSheet():
            app.setStyleSheet(sheet)

    @property
    def theme(self) -> Theme:
        system_is_light = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Light
        light = self.mode == "light" or (self.mode != "dark" and system_is_light)
        return load_theme("light" if light else "dark")

    def choose(self, mode: str) -> None:
        self.mode = mode
        preferences().setValue("theme", mode)
        self._apply()

    def present(self, presenting: bool) -> None:
        self.presenting = presenting
        self._apply()

    def _apply(self) -> None:
        self._set_palette_and_type()
        self.apply_style_sheet()
        self.changed.emit()

    def _set_palette_and_type(self) -> None:
        app, theme, type_scale = self._app, self.theme, LARGE_TYPE if self.presenting else 1.0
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
