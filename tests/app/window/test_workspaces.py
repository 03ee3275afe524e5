"""Picking up where one left off: after a close, after a crash, and from a file."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from pilot import until
from PySide6.QtWidgets import QMessageBox

import gridlab
from gridlab.app.compare.dialog import CompareDialog
from gridlab.core.formats.workspaces.files import read_workspace, write_workspace
from gridlab.core.support.assets import ASSETS

Button = QMessageBox.StandardButton


def relaunch(launch):
    pilot = launch()
    pilot.window.autosave.pick_up()
    until(lambda: pilot.app_state.document.opened > 1)
    pilot.settle()
    return pilot


def leave_unsaved(launch, tmp_path):
    """As a crash would: `mine.toml` is open, and has a wall that is not in the file."""
    gridlab.save(gridlab.load("windy"), tmp_path / "mine.toml")
    pilot = launch()
    pilot.open(tmp_path / "mine.toml")
    pilot.paint("wall", (2, 2))
    with pilot.answering(Button.Ok):
        assert pilot.window.close()
    return pilot.world


def test_a_launch_restores_everything_and_the_run_goes_on_bit_for_bit(launch):
    first = launch()
    first.open("cliff")
    first.paint("policy", (1, 2), (4, 2))
    first.keys("Esc", "3", "7", "9")
    first.method("sarsa", alpha="0.5")
    steps = first.run_until(lambda frame: frame.progress.episodes > 50).progress.steps
    returns = first.curves("episodes")["moving mean"].y
    first.method("value-iteration")
    first.keys("N", "N")
    until(lambda: first.settle().progress.shown_sweep == 2)
    assert first.window.close()

    second = relaunch(launch)
    until(lambda: second.settle().progress.shown_sweep == 2)
    assert (second.world, second.window.board_panel.overlay) == (gridlab.load("cliff"), "q")
    assert second.window.plots.cards["error"].isVisible()
    assert second.window.board_panel.tools.isHidden()
    painted = [pilot.app_state.arrows.painted.arrows for pilot in (first, second)]
    assert painted[0].any()
    np.testing.assert_array_equal(*painted)
    second.app_state.choices.choose("sarsa")
    assert second.settle().progress.steps == steps
    np.testing.assert_array_equal(second.curves("episodes")["moving mean"].y, returns)
    frame = second.run_until(lambda frame: frame.progress.steps > steps)
    unbroken = gridlab.learn(second.world, "sarsa", steps=frame.progress.steps, alpha=0.5)
    np.testing.assert_array_equal(frame.snapshot.q, unbroken.q)


def test_a_killed_window_is_recovered_with_its_learner_but_a_live_one_is_left_alone(launch, home):
    program = """
import gridlab
from PySide6.QtWidgets import QApplication
from gridlab.app.window.main_window import Window
app, window = QApplication(), Window()
window.start()
window.app_state.document.edit(gridlab.load("windy"), "Paint")
window.app_state.choices.choose("q-learning")
window.app_state.simulation.step()
app.exec()
"""

    def has_the_learner():
        return any(read_workspace(path).state for path in home.glob("workspaces/[0-9a-f]*.gridlab"))

    with subprocess.Popen([sys.executable, "-c", program]) as other:
        try:
            until(has_the_learner, 60)
            bystander = launch()
            bystander.window.autosave.pick_up()
            assert not bystander.app_state.doing
        finally:
            other.kill()
    pilot = relaunch(launch)
    assert (pilot.world, pilot.frame.progress.steps) == (gridlab.load("windy"), 1)
    assert pilot.window.isWindowModified()


@pytest.mark.parametrize("answer", [Button.Open, Button.Ignore])
def test_recovered_work_is_not_replaced_by_the_launchs_argument(launch, tmp_path, answer):
    painted, opened = leave_unsaved(launch, tmp_path), []
    pilot = launch()
    with pilot.answering(answer):
        pilot.window.autosave.pick_up(lambda: opened.append("the argument"))
    if answer == Button.Ignore:
        assert opened
        pilot = relaunch(launch)
    else:
        assert not opened
    until(lambda: pilot.world == painted)
    pilot.keys("Ctrl+S")
    assert gridlab.load(tmp_path / "mine.toml") == painted


def test_discarded_changes_do_not_come_back(launch):
    pilot = launch()
    pilot.open("cliff")
    pilot.paint("wall", (2, 3))
    with pilot.answering(Button.Discard):
        assert pilot.window.close()
    again = relaunch(launch)
    assert (again.world, again.window.isWindowModified()) == (gridlab.load("cliff"), False)


def test_a_file_edited_between_launches_is_opened_as_it_now_is(launch, tmp_path):
    gridlab.save(gridlab.load("windy"), tmp_path / "mine.toml")
    pilot = launch()
    pilot.open(tmp_path / "mine.toml")
    assert pilot.window.close()
    gridlab.save(gridlab.load("cliff"), tmp_path / "mine.toml")
    assert relaunch(launch).world == gridlab.load("cliff")


def test_a_spare_copy_of_the_first_release_is_recovered(launch, home, tmp_path):
    (home / "unsaved").mkdir(parents=True)
    (home / "unsaved/0a.toml").write_text('format = 1\nname = "Mine"\nmap = """\nS.+\n"""\n')
    (home / "unsaved/0a.origin").write_bytes(os.fsencode(tmp_path / "mine.toml"))
    pilot = relaunch(launch)
    assert pilot.window.windowTitle().startswith("Mine (mine.toml)")
    assert pilot.window.isWindowModified()
    until(lambda: not list(home.glob("unsaved/0a.*")))


def test_a_damaged_workspace_is_told_of_once_and_stops_nothing(launch, home, tmp_path):
    leave_unsaved(launch, tmp_path)
    (spare,) = home.glob("workspaces/*.gridlab")
    spare.write_bytes(spare.read_bytes()[:300])
    pilot = launch()
    pilot.window.autosave.pick_up()
    until(lambda: "could not be restored" in pilot.notice)
    assert (pilot.settle().failure, spare.exists()) == ("", False)
    assert spare.with_suffix(".damaged").exists()


def test_a_workspace_file_is_handed_out_and_nonsense_in_its_view_is_ignored(pilot, tmp_path):
    pilot.open("windy")
    pilot.method("dyna-q", planning_steps="3")
    learned = pilot.run_until(lambda frame: frame.progress.episodes > 5)
    with pilot.answering(tmp_path / "demo"):
        pilot.menu("worlds", "Save the workspace")
    copy = shutil.copy(tmp_path / "demo.gridlab", tmp_path / "odd.gridlab")
    workspace = read_workspace(copy)
    assert not {"path", "digest"} & set(workspace.window)
    for nonsense in (-5, 1e300, "x", [[99, 99], 3], {"overlay": [], "side": "x"}):
        write_workspace(replace(workspace, window=dict.fromkeys(workspace.window, nonsense)), copy)
        pilot.open("4x3")
        frame = pilot.open(copy)
        assert (frame.setup.method.name, frame.setup.settings["planning_steps"]) == ("dyna-q", 3)
        np.testing.assert_array_equal(frame.snapshot.utilities, learned.snapshot.utilities)


def test_a_finished_comparison_is_there_at_the_next_launch(launch):
    shown = []

    def look(dialog):
        shown.append(
            until(lambda: dialog.results.shown and dialog.results.shown.complete and dialog.saved())
        )
        dialog.reject()

    def run(dialog):
        dialog.form.seeds.setValue(2)
        dialog.form.length.setValue(10)
        first.click(dialog.run)
        look(dialog)

    first = launch()
    with first.answering(run):
        first.click("compare")
    assert first.window.close()
    second = relaunch(launch)
    with second.answering(look):
        second.click("compare")
    np.testing.assert_equal(shown[0][1], shown[1][1])


def test_levels_and_figures_are_opened_where_they_belong(pilot):
    figures = []
    with pilot.answering(lambda dialog: (figures.append(dialog), dialog.reject())):
        pilot.window.files.open(str(min((ASSETS / "figures").glob("*.toml"))))
    assert isinstance(figures[0], CompareDialog)
    pilot.window.files.open(str(ASSETS / "levels/first-steps.toml"))
    until(lambda: not pilot.window.workbench.isVisible())
    assert (pilot.window.challenges().view is not None, pilot.world) == (True, gridlab.load("4x3"))


def test_the_launchs_argument_opens_if_the_work_offered_turns_out_damaged(launch, home, tmp_path):
    leave_unsaved(launch, tmp_path)
    next(home.glob("workspaces/*.gridlab")).write_bytes(b"")
    pilot = launch()
    with pilot.answering(Button.Open):
        pilot.window.autosave.pick_up(lambda: pilot.window.files.open("cliff"))
    until(lambda: pilot.world.name == "Cliff")
    assert "could not be restored" in pilot.window.workbench.toast.text()


def test_arrows_painted_on_another_world_are_there_at_the_next_launch(launch):
    first = launch()
    first.open("cliff")
    first.paint("policy", (1, 2), (4, 2))
    painted = first.app_state.arrows.painted.arrows
    first.open("windy")
    assert first.window.close()

    second = relaunch(launch)
    assert not second.app_state.arrows.painted.arrows.any()
    second.open("cliff")
    assert np.count_nonzero(painted) == 3
    np.testing.assert_array_equal(second.app_state.arrows.painted.arrows, painted)
