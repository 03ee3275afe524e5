import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QWheelEvent
from PySide6.QtWidgets import QApplication

from gridlab.app.plots.axis import Axis, chart_axes
from gridlab.app.plots.card import PlotCard
from gridlab.app.plots.legend import Legend, legend_entries
from gridlab.app.theme.colours import load_theme
from gridlab.core.series import Chart, Curve


def line(y, **options):
    return Chart("T", "x", "y", (Curve("a", np.arange(len(y)) * 1.0, np.array(y), 0),), **options)


@pytest.fixture
def card(qtbot):
    card = PlotCard()
    qtbot.addWidget(card)
    card.resize(380, 240)
    card.show()
    return card


def test_early_outliers_do_not_flatten_the_rest():
    y = chart_axes(line([-5000.0, -900] + [-50, -20] * 50))[1]
    assert -200 < y.low < -50 and -20 < y.high < 10


def test_a_modest_beginning_stays_in_view():
    assert chart_axes(line([0.0] + [0.7] * 100))[1].low <= 0


def test_ticks_are_round_and_in_place():
    assert Axis(-1, 1).ticks(4) == [(0, "−1"), (0.25, "−0.5"), (0.5, "0"), (0.75, "0.5"), (1, "1")]
    assert Axis(0, 6, log=True).ticks(2) == [(0, "1"), (0.5, "1k"), (1, "1M")]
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


def test_six_picks_share_one_exact_entry_and_fit_a_narrow_card(qapp):
    x = np.arange(2.0)
    names = [f"({100 + n},200)" for n in range(6)]
    curves = [Curve(name, x, x, n) for n, name in enumerate(names)]
    curves += [Curve(f"exact {n}", x, x, n, "dashed", "exact") for n in range(6)]
    chart = Chart("T", curves=tuple(curves))
    assert [entry.text for entry in legend_entries(chart)] == [*names, "exact"]
    legend = Legend(chart, QFontMetricsF(QFont()), 356)
    assert legend.width <= 356 and legend.rows <= 3


def test_a_legend_too_long_for_its_card_is_cut_short(card):
    x = np.arange(2.0)
    card.show_chart(Chart("T", curves=tuple(Curve(f"method {n}", x, x, n) for n in range(64))))
    card.grab()
    assert card.axes is not None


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
