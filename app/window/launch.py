"""Open the window, or say why that cannot be done."""

from __future__ import annotations

import gc
import os
import signal
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from gridlab.core.support.errors import GridlabError

if TYPE_CHECKING:
    from PySide6.QtCore import QMessageLogContext, QTimer, QtMsgType
    from PySide6.QtWidgets import QApplication

    from gridlab.core.support.settings import Settings
    from gridlab.core.world.world import World

SWITCH_SECONDS = 0.0002
"""How long the worker can keep the window waiting for Python, and the other way round."""
COLLECTION_MS, FULL_COLLECTION_TICKS = 500, 60
CLOSING_SECONDS = 1.5
QT_PACKAGES = (
    "libdbus-1-3 libegl1 libfontconfig1 libgl1 libglib2.0-0 libxcb-cursor0 libxcb-icccm4 "
    "libxcb-image0 libxcb-keysyms1 libxcb-render-util0 libxcb-shape0 libxkbcommon-x11-0"
)
_INSTALL = f"On Debian or Ubuntu, install what Qt needs with:\n  sudo apt install {QT_PACKAGES}"
_COMMANDS = "The commands solve, evaluate, learn and compare need no display: see gridlab --help."


def open_window(
    source: str | None,
    agent: Path | None,
    *,
    world: World | None = None,
    method: str | None = None,
    settings: Settings | None = None,
) -> int:
    """`world` is `source` as options have changed it."""
    gc.disable()  # until the collector's timer takes over: imports make no garbage worth the search
    app = _start_qt()
    from PySide6.QtCore import Qt, QTimer

    from gridlab.app.state.recovery import spare_paths
    from gridlab.app.theme.art import icon
    from gridlab.app.window.main_window import Window
    from gridlab.app.window.precompile import Precompiler

    collector = prepare_for_threads()
    window, precompiler = Window(), Precompiler()
    asked = bool(source or agent or world or method)
    if not (asked or spare_paths()):
        window.turn_to(window.welcome)
    window.show()

    def begin() -> None:
        app.setWindowIcon(icon("app", "black"))
        precompiler.start()
        window.start()
        window.autosave.pick_up(open_source if asked else None)

    def open_source() -> None:
        window.files.open(source, set_up) if source else set_up()

    def set_up() -> None:
        if world:
            window.app_state.document.edit(world, "Options")
        if method:
            window.app_state.choices.choose(method, settings or {})
        if agent:
            window.imports.load_agent(agent)

    once = QTimer(window, singleShot=True)
    once.timeout.connect(begin)
    window.painted.connect(once.start, Qt.ConnectionType.SingleShotConnection)
    # Python sees a signal only while it runs, which the collector's timer makes sure of.
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))
    code = app.exec()
    collector.stop()
    precompiler.stop()
    # The compiler cannot be told to stop, and the work is safe by now.
    watchdog = threading.Timer(CLOSING_SECONDS, _quit_now, [code])
    watchdog.start()
    window.app_state.shut_down()
    watchdog.cancel()
    return code


def prepare_for_threads() -> QTimer:
    """Set Python up to run a worker beside the window. Keep the collector's timer, returned."""
    from PySide6.QtCore import QTimer

    modules = ticks = 0

    def collect() -> None:
        nonlocal modules, ticks
        ticks += 1
        if modules != (modules := len(sys.modules)):
            gc.freeze()  # what is imported lasts, and searching Numba alone would cost three frames
        gc.collect(1 if ticks % FULL_COLLECTION_TICKS else 2)

    sys.setswitchinterval(SWITCH_SECONDS)
    # Python would collect on whichever thread allocates, and Qt's objects must die on this one.
    gc.disable()
    timer = QTimer(interval=COLLECTION_MS)
    timer.timeout.connect(collect)
    timer.start()
    return timer


def _quit_now(code: int) -> NoReturn:
    """Leave without waiting for other threads, or for Qt to abort."""
    sys.stderr.flush()
    os._exit(code)


def _start_qt() -> QApplication:
    names = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform not in ("win32", "darwin") and not any(map(os.environ.get, names)):
        raise GridlabError(
            f"There is no display to open the window on. Over SSH, connect with ssh -X. {_COMMANDS}"
        )
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise GridlabError(f"Qt cannot be loaded ({error}). {_INSTALL}") from None
    said: list[str] = []

    def intercept(kind: QtMsgType, _: QMessageLogContext, text: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            print(_why_no_window(said), file=sys.stderr)
            _quit_now(2)
        said.append(text)

    qInstallMessageHandler(intercept)
    app = QApplication(["gridlab"])
    qInstallMessageHandler(None)
    return app


def _why_no_window(said: list[str]) -> str:
    if any("could not connect to display" in text for text in said):
        display = os.environ.get("DISPLAY", "")
        return f"The display {display!r} does not answer. Check DISPLAY. {_COMMANDS}"
    return "\n".join(
        ["Qt cannot open a window. It says:", *(f"  {text}" for text in said), _INSTALL]
    )
