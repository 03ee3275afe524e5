"""A part of a panel that folds away under its heading."""

from PySide6.QtWidgets import QWidget

from gridlab.app.widgets.basic import button, column


class Section(QWidget):
    """It is unfolded while `heading` is checked."""

    def __init__(self, title: str, content: QWidget, *kept: QWidget) -> None:
        """`kept` stays in sight under the heading."""
        super().__init__()
        self._title, self._content = title, content
        self.heading = button(title, lambda: None, "section", "Fold or unfold")
        self.heading.setCheckable(True)
        self.heading.setChecked(True)
        self.heading.toggled.connect(self._fold)
        self.setLayout(column(self.heading, *kept, content))
        self._fold(True)

    def _fold(self, unfolded: bool) -> None:
        self.heading.setText(f"{'▾' if unfolded else '▸'} {self._title.upper()}")
        self._content.setVisible(unfolded)
