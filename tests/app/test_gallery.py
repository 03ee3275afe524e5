"""Choosing a built-in or generated world."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

import gridlab
from gridlab.app.window.gallery import Gallery
from gridlab.core.formats.worlds.builtin import builtin_names
from gridlab.core.world.generators import generate

LEFT, Key = Qt.MouseButton.LeftButton, Qt.Key


@pytest.fixture
def gallery(qtbot):
    gallery = Gallery()
    qtbot.addWidget(gallery)
    with qtbot.waitActive(gallery):
        gallery.show()
    return gallery


def retype(qtbot, field, text):
    field.selectAll()
    qtbot.keyClicks(field, text)


def test_a_click_on_a_card_opens_its_world(gallery, qtbot):
    cards = gallery.cards
    assert cards.count() == len(builtin_names())
    middle = cards.visualItemRect(cards.item(1)).center()
    qtbot.mouseClick(cards.viewport(), LEFT, pos=middle)
    assert gallery.result() == QDialog.DialogCode.Accepted
    assert (gallery.source, gallery.chosen) == ("bridge", gridlab.load("bridge"))


def test_arrow_keys_and_enter_open_a_world(gallery, qtbot):
    qtbot.keyClick(gallery.cards, Key.Key_Right)
    qtbot.keyClick(gallery.cards, Key.Key_Return)
    assert gallery.source == builtin_names()[1]


def test_escape_chooses_nothing(gallery, qtbot):
    qtbot.keyClick(gallery.cards, Key.Key_Escape)
    assert (gallery.isVisible(), gallery.chosen) == (False, None)


def test_opening_at_once_waits_for_the_world_that_was_typed(gallery, qtbot):
    form = gallery.form
    qtbot.keyClick(form.kind, Key.Key_Down)
    for field, text in ((form.columns, "300"), (form.rows, "200"), (form.seed, "7")):
        retype(qtbot, field, text)
    with qtbot.waitSignal(gallery.accepted, timeout=30_000):
        qtbot.mouseClick(gallery.open_made, LEFT)
    assert (gallery.source, gallery.chosen) == (None, generate("rooms", 300, 200, 7))


def test_another_seed_changes_the_preview(gallery, qtbot):
    form = gallery.form
    qtbot.waitUntil(lambda: form.world is not None, timeout=30_000)
    before = form.preview.grab().toImage()
    qtbot.mouseClick(form.another, LEFT)
    qtbot.waitUntil(lambda: form.world is not None, timeout=30_000)
    assert form.world == generate("maze", 21, 15, form.seed.value())
    assert form.preview.grab().toImage() != before


def test_it_fits_the_screen(gallery):
    room = gallery.screen().availableSize()
    assert gallery.size().boundedTo(room) == gallery.size()
