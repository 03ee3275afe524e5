"""The theme and the size of type."""

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication

from gridlab.app.support.storage import preferences
from gridlab.app.theme.colours import Theme, load_theme
from gridlab.app.theme.style import apply_palette_and_type, apply_sheet

MODES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}
LARGE_TYPE = 1.4


class Appearance(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.mode = str(preferences().value("theme", "system"))
        self.presenting = False
        QApplication.styleHints().colorSchemeChanged.connect(self._apply)
        apply_palette_and_type(_app(), self.theme, 1.0)

    def dress(self) -> None:
        """Call this once the widgets are built. Under a style sheet, building them is slower."""
        apply_sheet(_app(), self.theme)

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
        apply_palette_and_type(_app(), self.theme, LARGE_TYPE if self.presenting else 1.0)
        self.dress()
        self.changed.emit()


def _app() -> QApplication:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    return app
