"""A passing message that floats over a widget, and takes no room from it."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QLabel, QWidget

from gridlab.app.widgets.basic import styled, timer

SHOWN_MS = 5000
MARGIN = 12


class Toast(QLabel):
    def __init__(self, over: QWidget) -> None:
        super().__init__(over, textFormat=Qt.TextFormat.PlainText)
        styled(self, "toast")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._over = over
        self._timer = timer(self, self.hide, SHOWN_MS)
        over.installEventFilter(self)
        self.hide()

    def tell(self, text: str) -> None:
        self.setText(text)
        self._place()
        self.show()
        self.raise_()
        self._timer.start()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _place(self) -> None:
        room = self._over.size()
        self.setWordWrap(False)
        width = min(self.sizeHint().width(), room.width() - 2 * MARGIN)
        self.setWordWrap(True)
        height = self.heightForWidth(width)
        self.setGeometry(
            (room.width() - width) // 2, room.height() - height - MARGIN, width, height
        )
