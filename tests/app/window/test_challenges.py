"""Levels played in the real window, with its mouse and keys."""

import re
from pathlib import Path

import pytest
from pilot import LEFT, rest, until
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from gridlab.app.play.levels.chapters import all_levels
from gridlab.app.play.views.level_map import LevelMap

MANUAL = Path(__file__).parents[3] / "docs" / "challenges.md"


class Player:
    def __init__(self, pilot):
        self.pilot, self.keys = pilot, pilot.keys
        pilot.window.commands["challenges"].trigger()
        self.page = pilot.window.pages.currentWidget()

    @property
    def view(self):
        until(lambda: not self.page.queue.busy)
        return self.page.view

    @property
    def stars(self):
        return sum(star.earned for star in self.view.panel.goals.stars)

    def choose(self, name):
        self.pilot.click(self.view.buttons[name])

    def drag(self, *cells):
        board = self.view.board
        places = [board.cell_centre(at) for at in cells]
        QTest.mousePress(board, LEFT, pos=places[0])
        for place in places[1:]:
            QTest.mouseMove(board, place)
        QTest.mouseRelease(board, LEFT, pos=places[-1])

    def set(self, name, value):
        self.pilot.type(self.view.controls[-1].form.fields[name].entry, str(value))

    def go(self):
        self.pilot.click(self.view.panel.go)
        assert self.view.replay.playing
        self.keys("Space")
        return self.stars


@pytest.fixture
def player(pilot):
    return Player(pilot)


def test_a_drive_wins_stars_that_are_there_at_the_next_launch(player, launch):
    player.choose("first-steps")
    player.keys("Right", "Ctrl+Z", *["Right"] * 5)
    assert (player.stars, player.view.panel.goals.figures[1].text()) == (1, "4 ✗")
    assert player.view.board.scene.snapshot is None
    player.keys(
        "Space", *["Right", "Right", "Up", "Right", "Right", "Up", "Right", "Right", "Down", "Down"]
    )
    assert (player.stars, player.view.card.why.text()) == (3, all_levels()[0].why)
    assert player.view.board.scene.snapshot.utilities[2, 0] == pytest.approx(10)
    player.keys("N")
    assert player.view.level.key == "butterfingers"
    again = Player(launch())
    assert again.view.buttons["first-steps"].stars == 3
    assert again.page.total.text().startswith("3 of")


def test_playing_leaves_the_workbench_as_it_was(pilot):
    pilot.paint("wall", (1, 2))
    pilot.paint("policy", (1, 1), (3, 1))
    pilot.keys("Esc")
    pilot.method("q-learning")
    frame = pilot.run_until(lambda frame: frame.progress.episodes > 20)
    world, arrows = pilot.world, pilot.app_state.arrows.painted
    player = Player(pilot)
    player.choose("roadworks")
    player.drag((3, 3))
    assert player.go() == 3
    player.keys("Ctrl+Z", "Ctrl+Z", "Shift+R", "W", "Esc")
    assert isinstance(player.view, LevelMap)
    player.keys("Esc")
    assert pilot.board.isVisible()
    assert (pilot.world, pilot.app_state.arrows.painted) == (world, arrows)
    assert pilot.settle().progress.steps == frame.progress.steps


def test_the_answer_shows_with_the_last_star_and_not_before(player):
    player.choose("patience")
    for discount, stars in ((0.6, 0), (0.9, 1), (0.75, 2), (0.69, 3)):
        player.set("discount", discount)
        assert player.go() == stars
        assert (player.view.board.scene.snapshot is not None) == (stars == 3)
        assert ("six more steps" in player.view.card.why.text()) == (stars >= 2)
    player.pilot.click(player.view.card.explore)
    until(lambda: player.pilot.board.isVisible())
    assert (player.pilot.world.name, player.pilot.world.discount) == ("Patience", 0.69)


def test_pieces_run_out_and_a_level_is_found_as_it_was_left(player):
    player.choose("roadworks")
    for at in (1, 1), (1, 2), (1, 4), (1, 5):
        player.drag(at)
    assert "none left" in player.view.panel.message.text()
    player.drag((1, 1))
    player.keys("Esc")
    player.choose("roadworks")
    assert set(player.view.attempt.pieces) == {(1, 2), (1, 4)}


def test_a_stroke_of_arrows_is_undone_as_one(player):
    player.choose("lost-property")
    player.drag((1, 1), (1, 4))
    player.drag((1, 4), (5, 4))
    assert len(player.view.attempt.arrows) == 7
    player.keys("Ctrl+Z")
    assert len(player.view.attempt.arrows) == 3


def test_questions_come_one_by_one_and_never_show_their_answer(player):
    player.choose("one-backup")
    entry = player.view.controls[0].entry
    for typed, stars, shown in (("x", 0, 0), ("4", 0, 0), ("40", 1, 40), ("15,5", 2, 42)):
        player.pilot.type(entry, typed)
        assert (player.stars, player.view.board.scene.snapshot.utilities[0, 2]) == (stars, shown)
        assert player.view.card.isHidden()
        assert "15.5" not in " ".join(player.view.board.cell_texts((3, 1))) or stars == 2
    player.pilot.type(entry, "42.88")
    assert player.stars == 3


def test_leaving_during_the_replay_keeps_the_stars(player):
    player.choose("optimist")
    player.set("initial", 7)
    player.pilot.click(player.view.panel.go)
    assert player.view.replay.playing
    player.keys("Esc")
    assert player.view.buttons["optimist"].stars == 3


def test_the_manuals_level_opens_as_a_file_and_a_faulty_one_says_why(player, tmp_path):
    text, path = (
        re.search(r"```toml\n(.*?)```", MANUAL.read_text("utf-8"), re.S)[1],
        tmp_path / "l.toml",
    )
    path.write_text(text.replace("at_most = 0.3", "at_mots = 0.3"), "utf-8")
    with player.pilot.answering(path):
        player.pilot.click(player.page.open_button)
    assert "[[star]] number 3: Unknown key 'at_mots'" in player.page.problem.text()
    path.write_text(text, "utf-8")
    player.pilot.window.files.open(str(path))
    until(lambda: not isinstance(player.view, LevelMap))
    player.set("discount", 0.3)
    assert player.go() == 3


def test_every_level_fits_a_small_screen_with_its_hint_open(player):
    for level in all_levels():
        player.page.play(level)
        player.view.panel.toggle_hint()
        panel = player.view.panel
        rest(10)  # for the layout
        assert panel.hint.mapTo(panel, QPoint(0, panel.hint.height())).y() <= panel.height()
        assert panel.widget().minimumSizeHint().width() <= panel.viewport().width()
        assert not panel.message.text()


def test_a_won_dungeon_shows_the_values_of_what_the_robot_carries(player):
    player.choose("spare-key")
    player.drag((2, 5))
    assert player.go() == 3
    assert player.view.board.scene.snapshot.utilities[4, 4] == pytest.approx(18 - 3)
    until(lambda: player.view.board.scene.snapshot.utilities[4, 4] == pytest.approx(18 - 13))
