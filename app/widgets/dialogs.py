"""The small questions that the window asks."""

import re
from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QMessageBox,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from gridlab.app.support.storage import preferences
from gridlab.app.widgets.basic import column, label
from gridlab.core.world.cell import MAX_SIDE
from gridlab.core.world.world import World

Button = QMessageBox.StandardButton
DIALOG_MARGINS = 18, 18, 18, 14


def question(parent: QWidget, text: str, answers: Mapping[Button, str]) -> Button:
    """Each answer has a label, or "" for the usual one. The first is the default, and the last is
    what Escape gives."""
    box = QMessageBox(parent)
    box.setWindowTitle("Gridlab")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    for answer, words in answers.items():
        added = box.addButton(answer)
        added.setText(words or added.text())
    box.setDefaultButton(next(iter(answers)))
    box.setEscapeButton([*answers][-1])
    answer = Button(box.exec())
    box.deleteLater()
    return answer


def show_text(parent: QWidget, title: str, text: str) -> None:
    """Show text that can be copied, such as a traceback, without stopping the window."""
    view = QPlainTextEdit(readOnly=True, plainText=text)
    if "\n " in text:  # indented lines are code
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPointSizeF(parent.font().pointSizeF())
        view.setFont(font)
    view.setAccessibleName(title)
    show_sheet(parent, title, view, QSize(760, 340))


def show_sheet(parent: QWidget, title: str, content: QWidget, size: QSize) -> None:
    dialog = QDialog(parent.window())
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    dialog.setLayout(column(content, buttons, spacing=12, margins=DIALOG_MARGINS))
    dialog.resize(size.boundedTo(parent.window().size()))
    dialog.show()


def ask_to_open(parent: QWidget, title: str, filters: str) -> Path | None:
    return _chosen_file(
        QFileDialog(
            parent, title, _last_folder(), filters, fileMode=QFileDialog.FileMode.ExistingFile
        )
    )


def ask_to_save(parent: QWidget, title: str, name: str, formats: Mapping[str, str]) -> Path | None:
    """`formats` gives a title for each suffix. A name typed without one gets that of the filter."""
    suffixes = {f"{text} (*{suffix})": suffix for suffix, text in formats.items()}
    dialog = QFileDialog(parent, title, _last_folder(), ";;".join(suffixes))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    # The dialog adds the suffix itself, and so asks before replacing the file that it really means.
    dialog.setDefaultSuffix(next(iter(formats)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes.get(chosen, "")))
    dialog.selectFile(file_stem(name))
    return _chosen_file(dialog)


def file_stem(name: str) -> str:
    return re.sub(r"\W+", "-", name.replace("×", "x")).strip("-").lower()[:60] or "world"


def _last_folder() -> str:
    return str(preferences().value("folder", ""))


def _chosen_file(dialog: QFileDialog) -> Path | None:
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path:
        preferences().setValue("folder", str(path.parent))
    return path


def ask_for_size(parent: QWidget, title: str, world: World) -> tuple[str, int, int] | None:
    """A name, a width and a height."""
    dialog, name = QDialog(parent), QLineEdit(world.name)
    dialog.setWindowTitle(title)
    columns, rows = (QSpinBox(minimum=1, maximum=MAX_SIDE, value=n) for n in world.shape[::-1])
    kind = QDialogButtonBox.StandardButton
    buttons = QDialogButtonBox(kind.Ok | kind.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    form = QFormLayout(dialog)
    form.setContentsMargins(*DIALOG_MARGINS)
    form.setSpacing(10)
    for text, field in (("&Name", name), ("&Width", columns), ("&Height", rows)):
        form.addRow(text, field)
    form.addRow(label(f"Up to {MAX_SIDE} cells each way. (1,1) is at the bottom left.", "muted"))
    form.addRow(buttons)
    name.selectAll()
    accepted = dialog.exec()
    dialog.deleteLater()
    return (name.text().strip() or World.name, columns.value(), rows.value()) if accepted else None
