"""Paint a world, change its rules, and keep it."""

import numpy as np
import pytest
from pilot import RIGHT, until
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtWidgets import QApplication, QLineEdit, QMessageBox, QSpinBox

import gridlab
from gridlab import Cell

Button = QMessageBox.StandardButton


def sized(width, height, name=None):
    def fill(dialog):
        columns, rows = dialog.findChildren(QSpinBox)
        columns.setValue(width)
        rows.setValue(height)
        if name:
            dialog.findChild(QLineEdit).setText(name)
        dialog.accept()

    return fill


def test_new_paint_undo_learn_save_reopen_and_export(pilot, tmp_path):
    with pilot.answering(sized(5, 3, "My <b>maze</b> & co")):
        pilot.keys("Ctrl+N")
    pilot.settle()
    assert (pilot.world[1, 1].start, pilot.world[5, 3].terminal) == (True, True)
    pilot.paint("wall", (3, 1), (3, 3))
    assert [pilot.world[3, y].wall for y in (1, 2, 3)] == [True] * 3
    pilot.keys("Ctrl+Z")
    assert not any(pilot.world[3, y].wall for y in (1, 2, 3))
    pilot.keys("Ctrl+Shift+Z")
    pilot.drag((3, 3), button=RIGHT)
    pilot.keys("G")
    pilot.type(pilot.window.board_panel.options.value, "2/3")
    pilot.drag((5, 1))
    assert pilot.world[5, 1] == Cell(terminal=True, reward=2 / 3)
    assert not pilot.world[3, 3].wall

    pilot.method("q-learning")
    paused = pilot.run_until(lambda frame: frame.progress.episodes > 100).progress.steps
    steps = pilot.run_until(lambda frame: frame.progress.steps > paused).progress.steps
    with pilot.answering(tmp_path / "policy.csv"):
        pilot.menu("export", "Policy")
    until(lambda: "Exported" in pilot.window.workbench.toast.text())
    learned = gridlab.learn(pilot.world, steps=steps)
    exported = gridlab.read_policy(tmp_path / "policy.csv", pilot.world)
    np.testing.assert_array_equal(exported.arrows & learned.arrows, exported.arrows)

    painted = pilot.world
    assert pilot.window.isWindowModified()
    with pilot.answering(tmp_path / "maze"):
        pilot.keys("Ctrl+S")
    assert not pilot.window.isWindowModified()
    pilot.menu("worlds", "Built-in", "Cliff")
    until(lambda: pilot.world.name == "Cliff")
    pilot.menu("worlds", "Recent", "maze.toml")
    until(lambda: pilot.world == painted)


def test_the_solution_follows_the_brush_and_stale_numbers_never_pass_for_current(pilot):
    pilot.keys("W")
    pilot.drag((3, 1), release=False)
    scene = pilot.board.scene
    assert scene.snapshot.world is not scene.world or scene.snapshot.utilities[2, 3] < -0.9
    pilot.settle()
    # Only the pit is left to (4,1): U = −0.04 + 0.8 × −1 + 0.2 U.
    assert pilot.number((4, 1)) == "−1.050"


def test_unbounded_utilities_are_explained_and_mended_with_a_click(pilot):
    pilot.set("living_reward", "0.1")
    pilot.settle()
    assert pilot.number((1, 1)) == "+∞"
    assert "(" in pilot.notice
    pilot.click(pilot.window.notice.remedy)
    pilot.settle()
    assert (pilot.world.discount, pilot.number((1, 1))) == (0.99, "10")


@pytest.mark.parametrize(
    ("rule", "typed", "value"),
    [("discount", "0.999", 0.999), ("living_reward", "−0.0221", -0.0221), ("noise", "2/3", 2 / 3)],
)
def test_any_number_can_be_typed_and_undone(pilot, rule, typed, value):
    before = pilot.world
    pilot.set(rule, typed)
    assert getattr(pilot.world, rule) == value
    pilot.keys("Ctrl+Z")
    assert pilot.world == before
    assert not pilot.window.isWindowModified()


def test_a_bad_number_is_refused_beside_its_field(pilot):
    pilot.set("discount", "1.5")
    assert pilot.world.discount == 1
    assert "from 0 to 1" in pilot.field("discount").problem.text()


def test_a_drag_is_one_undo_and_so_is_a_methods_setting(pilot):
    pilot.method("q-learning")
    pilot.slide(pilot.field("noise").slider, 0.3, 0.4, 0.5)
    pilot.set("alpha", "0.25")
    assert (pilot.world.noise, pilot.app_state.choices.settings["alpha"]) == (0.5, 0.25)
    pilot.keys("Ctrl+Z")
    assert (pilot.world.noise, pilot.field("alpha").entry.text()) == (0.5, "decays")
    pilot.keys("Ctrl+Z")
    assert pilot.world.noise == 0.2


def test_entry_timing_gives_the_fourth_editions_utilities(pilot):
    pilot.set("reward_timing", "entry")
    pilot.settle()
    assert pilot.number((1, 1)) == "0.745"


def test_resizing_under_a_learner_can_be_undone(pilot):
    pilot.method("q-learning")
    pilot.run_until(lambda frame: frame.progress.episodes > 100)
    known = pilot.number((1, 1))
    with pilot.answering(sized(6, 2)):
        pilot.keys("Ctrl+R")
    pilot.settle()
    assert (pilot.world.shape, pilot.number((1, 1))) == ((2, 6), known)
    pilot.keys("Ctrl+Z")
    assert pilot.world == gridlab.load("4x3")


def test_a_world_is_copied_and_pasted_as_text(pilot):
    pilot.keys("Ctrl+C")
    until(lambda: "Copied" in pilot.window.workbench.toast.text())
    assert gridlab.parse(QApplication.clipboard().text()) == gridlab.load("4x3")
    QApplication.clipboard().setText("S.?")
    with pilot.answering(lambda preview: preview.reject()):
        pilot.keys("Ctrl+V")
    assert pilot.world == gridlab.load("4x3")
    QApplication.clipboard().setText("S.+")
    pilot.keys("Ctrl+V")
    until(lambda: pilot.world.shape == (1, 3))


@pytest.mark.filterwarnings("ignore:.*QDragEnterEvent")  # older Qt has no other constructor
def test_a_dropped_file_is_opened(pilot, tmp_path):
    gridlab.save(gridlab.load("windy"), tmp_path / "w.toml")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(tmp_path / "w.toml")])
    how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    place = QPointF(pilot.window.rect().center())
    QApplication.sendEvent(pilot.window, QDragEnterEvent(place.toPoint(), *how))
    QApplication.sendEvent(pilot.window, QDropEvent(place, *how))
    until(lambda: pilot.world == gridlab.load("windy"))


def test_the_gallery_opens_a_world(pilot):
    def choose_second(gallery):
        until(lambda: not gallery.form.queue.busy)  # or its thread is left to end by itself
        gallery.cards.itemClicked.emit(gallery.cards.item(1))

    with pilot.answering(choose_second):
        pilot.keys("Ctrl+G")
    assert pilot.world == gridlab.load(gridlab.builtin_names()[1])


def test_closing_or_opening_over_unsaved_work_asks(pilot, tmp_path):
    pilot.paint("wall", (1, 3))
    painted = pilot.world
    with pilot.answering(Button.Cancel):
        assert not pilot.window.close()
    with pilot.answering(Button.Cancel):
        pilot.window.files.open("cliff")
    with pilot.answering(Button.Save, lambda dialog: dialog.reject()):
        assert not pilot.window.close()
    assert pilot.world is painted
    with pilot.answering(Button.Save, tmp_path / "kept.toml"):
        assert pilot.window.close()
    assert gridlab.load(tmp_path / "kept.toml") == painted


def test_a_save_that_fails_says_so_and_keeps_the_window_open(pilot, tmp_path):
    (tmp_path / "gone").mkdir()
    gridlab.save(pilot.world, tmp_path / "gone/w.toml")
    pilot.open(tmp_path / "gone/w.toml")
    pilot.paint("wall", (1, 3))
    (tmp_path / "gone").rename(tmp_path / "moved")
    with pilot.answering(Button.Save):
        assert not pilot.window.close()
    assert "w.toml" in pilot.notice
    assert pilot.window.isWindowModified()


def test_an_imported_map_is_never_saved_over(pilot, tmp_path):
    (tmp_path / "mine.txt").write_text("S..+\n")
    pilot.open(tmp_path / "mine.txt")
    pilot.paint("wall", (2, 1))
    with pilot.answering(tmp_path / "mine.toml"):
        pilot.keys("Ctrl+S")
    assert (tmp_path / "mine.txt").read_text() == "S..+\n"


def test_a_large_map_is_given_a_goal_and_solved_and_the_robot_arrives(pilot, tmp_path):
    queues = ["." * 200, "@" * 199 + ".", "." * 200, "." + "@" * 199] * 3
    rows = [*queues, "." * 200, "@" * 200, "." * 200]
    header = f"type octile\nheight {len(rows)}\nwidth 200\nmap\n"
    (tmp_path / "city.map").write_text(header + "\n".join(rows))
    pilot.open(tmp_path / "city.map")
    pilot.click(pilot.window.notice.remedy)
    pilot.click((200, 3))
    pilot.paint("start", (1, 15))
    best = pilot.settle().best
    assert (pilot.world.discount, best.utility((1, 1))) == (1, -np.inf)
    pilot.keys("M", "E")
    until(lambda: not pilot.app_state.simulation.playing)
    assert pilot.settle().progress.steps > 1400
    until(lambda: pilot.board.robot_pose()[:2] == (200, 3))


def test_walling_over_a_portals_target_is_announced(pilot):
    pilot.open("portals")
    pilot.paint("wall", (2, 1))
    assert pilot.world[2, 5].portal is None
    assert "A portal led to that cell" in pilot.window.workbench.toast.text()


def test_save_asks_before_replacing_what_another_has_written(pilot, tmp_path):
    path = tmp_path / "shared.toml"
    gridlab.save(pilot.world, path)
    pilot.open(path)
    pilot.paint("wall", (1, 3))
    pilot.keys("Ctrl+S")
    theirs = path.read_text() + "# a note from elsewhere\n"
    path.write_text(theirs)
    pilot.paint("wall", (1, 2))
    with pilot.answering(Button.Cancel):
        pilot.keys("Ctrl+S")
    assert (path.read_text(), pilot.window.isWindowModified()) == (theirs, True)
    with pilot.answering(Button.Apply):
        pilot.keys("Ctrl+S")
    assert gridlab.load(path) == pilot.world


def test_the_lakes_noise_reads_two_thirds(pilot):
    pilot.open("frozen-lake")
    assert pilot.field("noise").entry.text() == "2/3"


def test_the_actions_are_chosen_among_the_rules(pilot):
    pilot.pick(pilot.window.side.rules.moves, "left right")
    assert pilot.world.actions == ("left", "right")
    pilot.keys("Ctrl+Z")
    assert pilot.window.side.rules.moves.currentText() == "Four moves"


def test_a_world_past_the_state_limit_is_painted_and_saved_and_each_method_says_why(
    pilot, tmp_path
):
    coins = [(x, y) for x in range(2, 8) for y in range(2, 8)]
    pilot.window.files.show(gridlab.World.blank(8, 8).paint(coins, Cell(coin=1)))
    for name in ("auto", "value-iteration", "q-learning"):
        assert "cannot run" in pilot.method(name).failure
        assert "states" in pilot.notice
    pilot.paint("wall", (1, 1))
    with pilot.answering(tmp_path / "rich.toml"):
        pilot.keys("Ctrl+S")
    assert gridlab.load(tmp_path / "rich.toml")[1, 1].wall


def test_a_table_is_answered_with_the_command_that_takes_it(pilot, tmp_path):
    (tmp_path / "coin.csv").write_text("s,a,s_next,p,r\nflip,go,done,1,1\n")
    pilot.window.files.open(str(tmp_path / "coin.csv"))
    until(lambda: "gridlab solve" in pilot.notice)
    assert "coin.csv" in pilot.notice


def test_a_picture_is_pasted_as_a_maze(pilot):
    picture = QImage(5, 3, QImage.Format.Format_RGB32)
    picture.fill(Qt.GlobalColor.white)
    picture.setPixelColor(2, 1, Qt.GlobalColor.black)
    QApplication.clipboard().setImage(picture)
    with pilot.answering(
        lambda preview: until(lambda: preview.world) and preview.accept(), optional=True
    ):
        pilot.keys("Ctrl+V")
        until(lambda: pilot.world.shape == (3, 5))
    assert pilot.world[3, 2].wall
