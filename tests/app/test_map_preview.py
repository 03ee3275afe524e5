from gridlab import Cell
from gridlab.app.window.map_preview import MapPreview
from gridlab.core.formats.worlds.files import try_parse


def test_the_preview_follows_the_choices_and_will_not_open_a_faulty_one(qtbot):
    dialog = MapPreview(try_parse("1 1 1\n4 0 3").map, None)
    qtbot.addWidget(dialog)
    dialog.queue.finish()
    assert [dialog.world[1, 2], dialog.world[1, 1]] == [Cell(wall=True), Cell(start=True)]
    dialog.kinds["3"].show_value("pit")
    dialog.amounts["3"].setText("-5")
    dialog.queue.finish()
    assert dialog.world[3, 1] == Cell(terminal=True, reward=-5)
    dialog.amounts["3"].setText("lots")
    dialog.queue.finish()
    assert "not a number" in dialog.note.text()
    assert not dialog.open_button.isEnabled()
    dialog.queue.close()
