"""Where the window keeps what it remembers between launches."""

import os
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths


def state_folder() -> Path:
    usual = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(os.environ.get("GRIDLAB_HOME") or Path(usual) / "gridlab")


def preferences(name: str = "window") -> QSettings:
    return QSettings(str(state_folder() / f"{name}.ini"), QSettings.Format.IniFormat)
