from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from sketch import four_by_three

import gridlab
from gridlab import Cell, GridlabError, World
from gridlab.core.mdp.table import Table
from gridlab.core.series import RunHistory, histogram_chart
from gridlab.core.series.picks import usual_picks


def run_with(utilities):
    return SimpleNamespace(utilities_at=lambda cells: np.ravel(utilities)[cells])


def exact_with(world, value):
    return SimpleNamespace(
        world=world, by_state=SimpleNamespace(utilities=np.full(world.mdp.n_states, float(value)))
    )


def curve(chart, name):
    return next(curve for curve in chart.curves if curve.name == name)


def add_numbered(history, first, last):
    """Episode n returns n, 2n undiscounted, in 3n steps."""
    n = np.arange(first, last + 1)
    history.add_episodes((1.0 * n, 2.0 * n, 3 * n))


@pytest.mark.parametrize("batch", [1, 7, 300])
@pytest.mark.parametrize(("kind", "factor"), [("return", 1), ("undiscounted", 2), ("length", 3)])
def test_a_short_run_shows_every_episode_and_its_moving_mean(batch, kind, factor):
    history = RunHistory(four_by_three())
    for first in range(1, 211, batch):
        add_numbered(history, first, min(first + batch - 1, 210))
    dots, mean = history.episode_chart(kind).curves
    assert dots.y.tolist() == [factor * n for n in range(1, 211)]
    assert mean.y[9] == factor * 5.5
    assert mean.y[-1] == factor * np.mean(range(186, 211))


def test_ten_million_episodes_keep_the_early_ones_and_an_exact_mean():
    history = RunHistory(four_by_three())
    for first in range(1, 10**7, 100_000):
        add_numbered(history, first, first + 99_999)
    chart = history.episode_chart()
    dots, mean = chart.curves
    assert chart.log_x and dots.x.size <= 1024
    assert dots.x[:15].tolist() == list(range(1, 16)) and dots.x[-1] == 10**7
    assert np.array_equal(dots.x, dots.y)
    assert mean.y[-1] == pytest.approx(9.5e6, rel=0.005)


def test_a_late_pick_on_a_small_world_has_its_past():
    history = RunHistory(four_by_three())
    for x in range(5):
        history.sample(x, run_with(np.arange(12.0) * x))
    assert curve(history.utility_chart([(2, 1)], None), "(2,1)").y.tolist() == [0, 9, 18, 27, 36]


def test_a_large_world_records_a_cell_from_when_it_is_picked():
    world = World.blank(100, 100)
    history = RunHistory(world)
    history.sample(0, run_with(np.zeros(10_000)))
    history.picks = [(1, 100)]
    history.sample(1, run_with(np.full(10_000, 7.0)))
    np.testing.assert_array_equal(history.utility_chart([(1, 100)], None).curves[0].y, [np.nan, 7])


def test_exact_lines_step_where_the_world_changed_and_cells_survive_a_resize():
    world = four_by_three()
    history = RunHistory(world)
    for x in (0, 10):
        history.sample(x, run_with(np.arange(12.0)))
    history.utility_chart([], exact_with(world, 0.7))
    wider = world.resize(5, 3)
    history.change_world(wider)
    history.sample(30, run_with(np.arange(15.0)))
    chart = history.utility_chart([(1, 1)], exact_with(wider, 0.2))
    exact = curve(chart, "exact (1,1)")
    assert (exact.x.tolist(), exact.y.tolist()) == ([0, 10, 10, 30], [0.7, 0.7, 0.2, 0.2])
    assert chart.marks == (10,)
    assert curve(chart, "(1,1)").y.tolist() == [8, 8, 10]


def test_a_tables_states_are_plotted_under_their_own_names():
    table = Table.from_outcomes(["cool", "warm"], ["go"], [0, 1], [0, 0], [1, 0], [1, 1], [2, 3])
    history = RunHistory(table)
    history.sample(0, run_with([5.0, 7.0]))
    chart = history.utility_chart(usual_picks(table)[::-1], exact_with(table, 9))
    assert chart.title == "Utility of picked states"
    assert [(c.name, c.y[0]) for c in chart.curves[:2]] == [("warm", 7), ("exact warm", 9)]


def test_a_plot_of_cells_says_which_situation_it_is_of():
    plain = four_by_three()
    rich = plain.paint((3, 1), Cell(coin=1))
    titles = [RunHistory(world).utility_chart([(1, 1)], None).title for world in (plain, rich)]
    assert titles == ["Utility of picked cells", "Utility as an episode begins"]


def test_no_cell_behind_a_locked_door_is_plotted_unasked():
    assert usual_picks(gridlab.load("dungeon")) == ((1, 1),)


def test_a_cell_keeps_its_name_and_its_past_when_a_ghost_is_painted():
    world = four_by_three()
    history = RunHistory(world)
    history.sample(0, run_with(np.arange(12.0)))
    history.change_world(haunted := world.paint([(3, 1)], Cell(ghost=-1)))
    history.sample(1, run_with(np.arange(haunted.mdp.n_states) * 2.0))
    assert curve(history.utility_chart([(1, 1)], None), "(1,1)").y.tolist() == [8, 16]


def test_endless_samples_and_changes_stay_bounded_and_leave_no_holes():
    history = RunHistory(four_by_three())
    for x in range(0, 400_000, 40):
        history.sample(x, run_with(np.full(12, x)))
        if x % 1000 == 0:
            history.mark_change()
    chart = history.utility_chart([(1, 1)], None)
    x = chart.curves[0].x
    assert x.size <= 1030 and len(chart.marks) <= 24
    assert 0 < np.diff(x).min() <= np.diff(x).max() < 4000
    assert np.array_equal(x, chart.curves[0].y)


def test_a_chart_is_not_altered_by_what_is_recorded_later():
    history = RunHistory(four_by_three())
    history.add_error(1, 0.5, 0.25)
    chart = history.error_chart()
    history.add_error(1, 9, 9)
    assert [c.y.tolist() for c in chart.curves] == [[0.5], [0.25]]


def test_a_histogram_counts_each_return_once_in_a_bar_centred_on_it():
    bars, mean, expected = histogram_chart(np.array([0.76, 0.8, 0.8, 0.68]), 0.705).curves
    assert bars.x == pytest.approx([0.68, 0.76, 0.8])
    assert bars.y.tolist() == [1, 1, 2]
    assert (mean.x[0], expected.x[0]) == pytest.approx((0.76, 0.705))


def test_the_error_is_due_a_tenth_apart_and_at_once_after_a_change():
    history, x, measured = RunHistory(four_by_three()), 0, []
    while x < 10**6:
        x += history.until_error(x)
        assert history.error_due(x)
        history.add_error(x, 1.0, None)
        measured.append(x)
    assert measured[:11] == list(range(11)) and len(measured) < 140
    assert max(b / a for a, b in pairwise(measured[50:])) < 1.11
    assert not history.error_due(x + 50_000)
    history.mark_change()
    assert history.error_due(x + 1)


def test_no_line_joins_errors_across_a_stretch_that_was_not_measured():
    history = RunHistory(four_by_three())
    for x in (100, 103, 56_458, 60_000):
        history.add_error(x, 1.0, None)
    np.testing.assert_array_equal(history.error_chart().curves[0].y, [1, 1, np.nan, 1, 1])


def test_repeated_milestones_make_room_before_the_only_one_of_its_kind():
    history = RunHistory(four_by_three())
    history.add_milestone(1, "first arrival")
    for x in range(2, 500):
        history.add_milestone(x, "better route")
    milestones = history.episode_chart().milestones
    assert len(milestones) == 40
    assert (milestones[0][:2], milestones[-1][:2]) == ((1, "first arrival"), (499, "better route"))


def carry_on(history, world, first, last):
    for x in range(first, last):
        add_numbered(history, 3 * x + 1, 3 * x + 3)
        history.sample(3 * x + 3, run_with(np.arange(world.tiles.size) / (x + 1)))
        history.add_error(3 * x + 3, 1 / (x + 1), 0.5)
        if x % 250 == 100:
            history.mark_change()
            history.add_milestone(3 * x, f"turn {x}")
            history.utility_chart([(2, 1)], exact_with(world, x))
            history.episode_chart("length", x)
    charts = history.utility_chart([(2, 1)], None), history.episode_chart("length")
    return [
        (chart.marks, chart.milestones, [(c.name, c.x, c.y) for c in chart.curves])
        for chart in (*charts, history.error_chart())
    ]


@pytest.mark.parametrize("world", [four_by_three(), World.blank(40, 40)], ids=["small", "large"])
@pytest.mark.parametrize("saved_at", [0, 401])
def test_a_saved_history_goes_on_as_if_it_had_never_stopped(tmp_path, world, saved_at):
    history = RunHistory(world)
    carry_on(history, world, 0, saved_at)
    np.savez(tmp_path / "a.npz", **history.to_arrays())
    with np.load(tmp_path / "a.npz", allow_pickle=False) as arrays:
        restored = RunHistory.from_arrays(world, arrays)
    np.testing.assert_equal(*(carry_on(h, world, saved_at, 700) for h in (restored, history)))


@pytest.mark.parametrize("name", ["utilities", "episodes", "errors", "focus", "periods"])
@pytest.mark.parametrize("damage", [np.ravel, np.flipud, lambda a: a * np.nan, lambda a: a[:, :1]])
def test_a_damaged_history_gets_a_message(name, damage):
    world = four_by_three()
    carry_on(history := RunHistory(world), world, 0, 110)
    arrays = history.to_arrays()
    arrays[name] = damage(arrays[name]) if name != "focus" else arrays[name][:2]
    with pytest.raises(GridlabError, match="saved plots are damaged"):
        RunHistory.from_arrays(world, arrays)


@pytest.mark.parametrize(("first_loss", "y_range"), [(270, (0, 5)), (6, None)])
def test_a_wild_early_loss_does_not_flatten_the_plot_of_the_error(first_loss, y_range):
    history = RunHistory(gridlab.load("4x3"))
    for x, loss in enumerate([np.inf, first_loss, 2, 1, 0.5, 0]):
        history.add_error(x, 2, loss)
    assert history.error_chart().y_range == y_range
