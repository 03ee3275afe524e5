from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QWheelEvent
from PySide6.QtWidgets import QApplication

from gridlab.app.figures.figure import chart_figure
from gridlab.app.figures.saving import figure_image, pillow_image
from gridlab.app.plots.axis import Axis, chart_axes
from gridlab.app.plots.card import PlotCard
from gridlab.app.plots.marks import place_labels
from gridlab.app.plots.style import ChartStyle
from gridlab.app.theme.colours import load_theme
from gridlab.core.series import Chart, Curve, Milestone


def line(y, **options):
    return Chart("T", "x", "y", (Curve("a", np.arange(len(y)) * 1.0, np.array(y), 0),), **options)


@pytest.fixture
def card(qtbot):
    card = PlotCard()
    qtbot.addWidget(card)
    card.resize(380, 240)
    card.show()
    return card


def written(card):
    """The text of each label that is drawn, and where."""
    labels = [i for i in card.scene().items() if isinstance(i, pg.LabelItem) and i.isVisible()]
    return {label.item.toPlainText(): label.item.sceneBoundingRect() for label in labels}


def pixels(card):
    return np.asarray(pillow_image(card.grab().toImage()), int)


def test_early_outliers_do_not_flatten_the_rest():
    y = chart_axes(line([-5000.0, -900] + [-50, -20] * 50))[1]
    assert -200 < y.low < -50 and -20 < y.high < 10


def test_a_modest_beginning_stays_in_view():
    assert chart_axes(line([0.0] + [0.7] * 100))[1].low <= 0


def test_ticks_are_round_and_in_place():
    assert Axis(-1, 1).ticks(4) == [(-1, "−1"), (-0.5, "−0.5"), (0, "0"), (0.5, "0.5"), (1, "1")]
    assert Axis(0, 6, log=True).ticks(2) == [(0, "1"), (3, "1k"), (6, "1M")]
    assert [text for _, text in Axis(0, 2, whole=True).ticks(8)] == ["0", "1", "2"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize(
    "y",
    [[np.nan], [np.inf, -np.inf], [0.0, 0.0], [1.0], [-1e300, 1e300], [5e-324, 0], [1, 1 + 1e-15]],
)
def test_awkward_values_get_finite_axes(card, y, log):
    card.show_chart(line(y, log_y=log))
    card.grab()
    assert all(-np.inf < axis.low < axis.high < np.inf for axis in card.axes)


@pytest.mark.parametrize("name", ["dark", "light"])
def test_a_card_draws_in_the_colours_of_its_theme(card, name):
    theme = load_theme(name)
    card.set_theme(theme)
    card.show_chart(line([0.0, 1.0]))
    image = card.grab().toImage()
    assert image.pixelColor(20, 235) == QColor(theme.panel)
    column = [image.pixelColor(200, y) for y in range(40, 200)]
    hue = QColor(theme.series[0]).hue()
    assert any(abs(c.hue() - hue) < 5 and c.saturation() > 140 for c in column)


def test_scrolling_zooms_and_a_double_click_follows_the_data_again(card, qtbot):
    card.show_chart(line(np.arange(101.0)))
    card.grab()
    at, none = QPointF(200, 120), Qt.KeyboardModifier.NoModifier
    wheel = QWheelEvent(
        at, at, QPoint(), QPoint(0, 480), Qt.MouseButton.NoButton, none, Qt.NoScrollPhase, False
    )
    QApplication.sendEvent(card.viewport(), wheel)
    card.show_chart(line(np.arange(201.0)))
    card.grab()
    assert 20 < card.axes[0].low < 50 < card.axes[0].high < 80
    qtbot.mouseDClick(card.viewport(), Qt.MouseButton.LeftButton)
    card.grab()
    assert card.axes[0][:2] == (0, 200)


def assert_apart(card):
    rects = [rect for text, rect in written(card).items() if text]
    assert all(card.sceneRect().contains(rect) for rect in rects)
    assert not any(a.intersects(b) for n, a in enumerate(rects) for b in rects[:n])


def test_six_picks_share_one_exact_entry_and_fit_a_narrow_card(card):
    x = np.arange(2.0)
    names = [f"({100 + n},200)" for n in range(6)]
    curves = [Curve(name, x, x, n) for n, name in enumerate(names)]
    curves += [Curve(f"exact {n}", x, x, n, "dashed", "exact") for n in range(6)]
    card.resize(310, 160)
    card.show_chart(Chart("T", "x", curves=tuple(curves)))
    assert written(card).keys() == {"T", "x", "exact", *names}
    assert_apart(card)


def test_a_dozen_curves_each_have_a_look_and_a_name_that_stays_text(card):
    x, names = np.arange(2.0), [f"<b>SARSA</b> {n}" for n in range(12)]
    card.resize(520, 240)
    card.show_chart(Chart("T", curves=tuple(Curve(t, x, x + n, n) for n, t in enumerate(names))))
    lines = [item for item in card.item.plot.items if isinstance(item, pg.PlotCurveItem)]
    assert len({line.opts["pen"].color().name() for line in lines}) == 12
    assert written(card).keys() >= {*names}
    assert_apart(card)


def test_a_legend_too_long_for_its_card_counts_the_rest(card):
    x = np.arange(2.0)
    card.show_chart(Chart("T", curves=tuple(Curve(f"method {n}", x, x, n) for n in range(64))))
    named = sum(text.startswith("method") for text in written(card))
    assert f"and {64 - named} more" in written(card) and card.item.area.height() > 60


@pytest.mark.parametrize("exported", [False, True])
@pytest.mark.parametrize("log", [False, True])
def test_an_exact_line_from_zero_is_drawn_right_across(card, log, exported):
    x = np.array([0.0, 1, 20_000])
    exact = Curve("exact", x[[0, -1]], np.full(2, 0.7), 0, "dashed", "")
    chart = Chart("T", curves=(Curve("u", x, np.array([0, 0.1, 0.2]), 1), exact), log_x=log)
    card.set_theme(load_theme("light"))
    card.show_chart(chart)
    image = figure_image(chart_figure(chart), (640, 400)) if exported else card.grab().toImage()
    red, _, blue = np.asarray(pillow_image(image), int).transpose(2, 0, 1)
    rows, columns = np.nonzero(blue - red > 70)
    assert np.ptp(rows) <= 2 and np.ptp(columns) > 0.8 * image.width()
    assert 0.4 < np.unique(columns).size / np.ptp(columns) < 0.85


def test_milestones_are_labelled_where_there_is_room_and_read_by_the_pointer(card):
    routes = [Milestone(x, "better route") for x in range(12, 50)]
    first = Milestone(10, "first arrival", "It reached the goal.")
    milestones = first, *routes, Milestone(95, "stuck"), Milestone(96, "learned")
    card.show_chart(line(np.arange(101.0), milestones=milestones))
    assert {"first arrival", "better route", "learned"} <= written(card).keys()
    assert_apart(card)
    area = card.item.area
    at = QPointF(area.left() + 0.1 * area.width(), area.center().y())
    assert "It reached the goal." in card.reading(at)
    card.show_chart(line(np.arange(101.0)))
    assert "learned" not in written(card)


@pytest.mark.parametrize("seed", range(20))
def test_milestone_labels_never_collide_and_stand_over_their_signs(seed):
    places = np.random.default_rng(seed).uniform(0, 300, 12)
    milestones = [Milestone(x, "x" * (3 + n)) for n, x in enumerate(places)]
    placed = sorted(place_labels(milestones, 300, lambda text: 6 * len(text), 8))
    assert len(placed) >= 2 and all(0 <= p.left <= p.at <= p.right <= 300 for p in placed)
    assert all(a.right + 8 <= b.left for a, b in pairwise(placed))


def test_the_chosen_moment_fades_what_came_after_and_nothing_before(card):
    card.show_chart(chart := line(np.arange(101.0)))
    before = pixels(card)
    card.show_chart(replace(chart, cursor=25))
    changed = np.flatnonzero((pixels(card) != before).any(axis=(0, 2)))
    area = card.item.area
    assert changed[[0, -1]] == pytest.approx([area.left() + area.width() / 4, area.right()], abs=3)


def test_a_setting_on_the_x_axis_has_its_own_ticks_and_every_point_in_view(card):
    x, y = np.array([0.125, 0.25, 0.5, 1]), np.array([900.0, 2, 1, 3])
    ticks = tuple(zip(x, ("1/8", "1/4", "1/2", "1"), strict=True))
    card.show_chart(Chart("T", "α", "", (Curve("a", x, y, 0, points=True),), True, x_ticks=ticks))
    (dots,) = (item for item in card.item.plot.items if isinstance(item, pg.ScatterPlotItem))
    assert dots.getData()[1].tolist() == y.tolist() and card.axes[1].high >= 900
    assert [text for _, text in card.axes[0].named(ticks)] == ["1/8", "1/4", "1/2", "1"]


def test_lines_are_as_wide_on_a_dense_screen(qapp):
    theme, font = load_theme("dark"), qapp.font()
    plain, dense = (ChartStyle(theme, font, True, ratio).line_pen(0) for ratio in (1, 2))
    assert dense.isCosmetic() and dense.widthF() == 2 * plain.widthF()


def test_an_empty_plot_says_what_will_appear(card):
    card.show_chart(line([1.0, 2]))
    card.show_chart(Chart("T", hint="Dots appear here."))
    assert written(card).keys() == {"T", "Dots appear here."} and card.axes is None


def test_the_pointer_reads_off_the_nearest_point(card):
    x = np.array([0.0, 500, 1000])
    mean = Curve("mean", x, np.array([0, 0.25, 1]), 0, "band", band=(x * 0, np.full(3, 0.75)))
    best = Curve("best", x[[0, -1]], np.full(2, -13.0), style="dashed")
    card.show_chart(Chart("T", "episode", "y", (mean, best)))
    card.grab()
    assert card.reading(QPointF(200, 120)) == "episode 500\nmean: 0.250 ± 0.500\nbest: −13.000"
    assert card.reading(QPointF(2, 2)) == ""


def test_a_few_wild_means_of_a_comparison_do_not_flatten_the_rest():
    x, y = np.arange(50.0), np.linspace(0.5, 0.1, 50)
    y[30] = 40
    chart = Chart("T", curves=(Curve("loss", x, y, 0, "band", band=(y / 2, y * 2)),))
    assert chart_axes(chart)[1].high < 2


def test_charts_are_equal_when_they_would_be_drawn_alike():
    def chart(last, colour=0):
        return Chart("A", curves=(Curve("a", np.arange(3.0), np.array([1, np.nan, last]), colour),))

    assert chart(2) == chart(2)
    assert chart(2) not in (chart(3), chart(2, colour=1))
