import csv
import json
import re
import shutil
import subprocess
from concurrent.futures import CancelledError, ThreadPoolExecutor
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageSequence
from PySide6.QtCore import QBuffer, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtSvg import QSvgGenerator
from sketch import sketch

import gridlab
from gridlab.app.board.colours import COLOURS
from gridlab.app.board.scene import Scene
from gridlab.app.figures.animation import episode_animation, save_animation, sweeps_animation
from gridlab.app.figures.figure import board_figure, chart_figure
from gridlab.app.figures.saving import recorded, save_figure
from gridlab.app.theme.colours import load_theme
from gridlab.core.series import Chart, Curve
from gridlab.core.series.chart_file import save_chart_data

pytestmark = pytest.mark.usefixtures("qapp")
needs_poppler = pytest.mark.skipif(not shutil.which("pdftoppm"), reason="needs poppler-utils")

SVG = "{http://www.w3.org/2000/svg}"
PEAK = Chart(
    "Peak",
    "episode",
    "return",
    (Curve("tent", np.array([0.0, 300, 1000]), np.array([-20.0, 60, -20]), 0),),
)
NASTY = '</title><script>alert("x")</script> & =1+1 \x07'


@pytest.fixture(scope="module")
def solved():
    return gridlab.solve(gridlab.load("4x3"), "value-iteration")


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def read_off(place, ticks):
    """What a reader would take `place` to mean, given where two labels are."""
    (a, at_a), (b, at_b) = ticks.items()
    return a + (b - a) * (place - at_a) / (at_b - at_a)


@pytest.mark.parametrize("size", [(1600, 1000), (700, 900)])
def test_a_curve_in_an_svg_is_a_vector_where_its_axes_say(tmp_path, size):
    from PySide6.QtCore import QPointF
    from PySide6.QtGui import QFontMetricsF, QTransform

    from gridlab.app.figures.figure import figure_font

    save_figure(chart_figure(PEAK), tmp_path / "a.svg", size)
    root = ElementTree.parse(tmp_path / "a.svg").getroot()
    metrics, words, peak = QFontMetricsF(figure_font()), {}, None
    for group in root.iterfind(f".//{SVG}g[@transform]"):
        matrix = QTransform(*map(float, group.get("transform")[7:-1].split(",")))
        for text in group.findall(f"{SVG}text"):
            x = float(text.get("x")) + metrics.horizontalAdvance(text.text) / 2
            y = float(text.get("y")) - metrics.capHeight() / 2
            words[text.text.strip()] = matrix.map(QPointF(x, y))
        for path in group.findall(f"{SVG}path"):
            points = re.findall(r"[ML]([-\d.e]+),([-\d.e]+)", path.get("d"))
            if len(points) == 3 and group.get("stroke") == load_theme("light").series[0]:
                peak = matrix.map(QPointF(*map(float, points[1])))
                # Not every reader of SVG can keep a stroke from stretching with its data.
                assert path.get("vector-effect") == "none"
                assert matrix.m11() == pytest.approx(matrix.m22())
    assert root.find(f".//{SVG}image") is None
    assert {"Peak", "episode", "return", "tent"} <= words.keys()
    across, down = (
        {n: words[str(n)].x() for n in (200, 800)},
        {n: words[str(n)].y() for n in (20, 40)},
    )
    assert read_off(peak.x(), across) == pytest.approx(300, abs=3)
    assert read_off(peak.y(), down) == pytest.approx(60, abs=0.5)


@needs_poppler
@pytest.mark.parametrize("size", [(1600, 1000), (700, 900)])
def test_a_curve_in_a_pdf_is_a_vector_where_its_axes_say(tmp_path, size):
    path = tmp_path / "a.pdf"
    save_figure(chart_figure(PEAK), path, size)
    pattern = r'xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)<'
    words = {
        word: 2 * np.array(box, float).reshape(2, 2).mean(axis=0)
        for *box, word in re.findall(pattern, output_of("pdftotext", "-bbox", path, "-"))
    }
    output_of("pdftoppm", "-r", "144", "-singlefile", "-png", path, tmp_path / "a")
    red, _, blue = np.asarray(Image.open(tmp_path / "a.png"), int).transpose(2, 0, 1)
    curve = blue - red > 120
    curve[: int(words["tent"][1]) + 20] = False
    rows, columns = np.nonzero(curve)
    top = rows <= rows.min() + 2
    across, down = (
        {n: words[str(n)][0] for n in (200, 800)},
        {n: words[str(n)][1] for n in (20, 40)},
    )
    assert read_off(columns[top].mean(), across) == pytest.approx(300, abs=4)
    assert read_off(rows.min(), down) == pytest.approx(60, abs=0.7)
    assert len(output_of("pdfimages", "-list", path).splitlines()) == 2  # the header alone


def test_another_thread_saves_a_plot_that_the_main_thread_has_recorded(tmp_path):
    figure = chart_figure(PEAK)
    save_figure(figure, tmp_path / "a.png")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(save_figure, recorded(figure), tmp_path / "b.png").result()
        with pytest.raises(gridlab.GridlabError, match="main thread"):
            pool.submit(save_figure, figure, tmp_path / "c.png").result()
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()


def test_a_png_has_the_chosen_size_a_white_ground_and_its_recipe(tmp_path, solved):
    figure, path = board_figure(Scene(solved.world, solved.snapshot())), tmp_path / "a.PNG"
    save_figure(figure, path, (801, 333), gridlab.Recipe.of(solved, "4x3"))
    with Image.open(path) as image:
        assert image.size == (801, 333)
        assert image.getpixel((0, 0)) == image.getpixel((800, 332)) == (255, 255, 255)
        command = json.loads(image.text["Description"])["command"]
    assert command == "gridlab solve 4x3 --method value-iteration"
    save_figure(figure, path, theme=load_theme("dark"))
    assert max(Image.open(path).getpixel((0, 0))) < 60


def test_a_board_in_an_svg_has_its_numbers_as_text_and_a_name_stays_text(tmp_path):
    best = gridlab.solve(gridlab.load("4x3").replace(name=NASTY), "value-iteration")
    figure = board_figure(Scene(best.world, best.snapshot()), NASTY)
    save_figure(figure, tmp_path / "a.svg", recipe=gridlab.Recipe.of(best))
    root = ElementTree.parse(tmp_path / "a.svg").getroot()
    assert {"0.705", "0.812", "0.388"} <= {text.text for text in root.iter(f"{SVG}text")}
    assert root.find(f".//{SVG}script") is None and root.find(f".//{SVG}image") is None
    assert json.loads(root.find(f"{SVG}desc").text)["world"]["name"] == best.world.name


@needs_poppler
def test_a_pdf_carries_its_recipe(tmp_path, solved):
    save_figure(chart_figure(PEAK), tmp_path / "a.pdf", recipe=gridlab.Recipe.of(solved, "4x3"))
    output_of("pdfdetach", "-saveall", "-o", tmp_path, tmp_path / "a.pdf")
    assert json.loads((tmp_path / "recipe.json").read_text())["method"] == "value-iteration"


def test_plotted_data_is_a_row_a_point_and_no_name_is_a_formula(tmp_path):
    x, y = np.array([1.0, 2]), np.array([0.1, np.nan])
    chart = Chart("T", "episode", "return", (Curve("=α+1", x, y, band=(y - 1, y + 1)),), marks=(2,))
    save_chart_data(chart, tmp_path / "a.csv")
    assert list(csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())) == [
        ["curve", "episode", "return", "low", "high", "recipe"],
        ["'=α+1", "1", "0.1", "-0.9", "1.1", ""],
        ["'=α+1", "2", "", "", "", ""],
        ["world changed", "2", "", "", "", ""],
    ]


def test_a_gif_of_sweeps_has_a_frame_for_each_on_white(tmp_path):
    result = gridlab.solve(gridlab.load("4x3"), "value-iteration", sweeps=3)
    save_animation(sweeps_animation(result), tmp_path / "a.gif", None, gridlab.Recipe.of(result))
    with Image.open(tmp_path / "a.gif") as gif:
        assert json.loads(gif.info["comment"])["settings"]["sweeps"] == 3
        corners = [frame.convert("RGB").getpixel((0, 0)) for frame in ImageSequence.Iterator(gif)]
    assert corners == [(255, 255, 255)] * 4


@pytest.mark.parametrize(("rows", "moves"), [("S..+", 4), ("S#+", 40)])
def test_an_episode_is_filmed_to_its_end_or_given_up(rows, moves):
    best = gridlab.solve(gridlab.parse(rows).replace(noise=0), "value-iteration")
    frames = episode_animation(best).make_frames(lambda: None)
    assert len(frames) == 2 + moves * min(8, 200 // moves)


@pytest.mark.parametrize("name", ["a.png", "a.svg", "a.pdf", "a.gif"])
def test_cancelling_leaves_the_old_file_and_nothing_else(tmp_path, solved, name):
    def cancel():
        raise CancelledError

    (path := tmp_path / name).write_text("old")
    with pytest.raises(CancelledError):
        if name == "a.gif":
            save_animation(episode_animation(solved), path, check=cancel)
        else:
            save_figure(chart_figure(PEAK), path, check=cancel)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "size", "message"),
    [
        ("a.jpg", None, "End its name with one of: .png, .svg, .pdf"),
        ("a.png", (100_000, 500), "from 100 to 8,192"),
        ("missing/a.png", None, "folder does not exist"),
    ],
)
def test_a_bad_name_or_size_gets_a_message(tmp_path, name, size, message):
    with pytest.raises(gridlab.GridlabError, match=message):
        save_figure(chart_figure(PEAK), tmp_path / name, size)


def test_a_saved_board_shows_the_route_unless_it_is_a_worksheet(qapp, tmp_path):
    cliff = gridlab.solve(gridlab.load("cliff"))
    for name, show in (("key", "all"), ("question", "numbers")):
        gridlab.save_board(cliff, tmp_path / f"{name}.svg", "world", show=show)
    key, question = ((tmp_path / f"{name}.svg").read_text("utf-8") for name in ("key", "question"))
    assert COLOURS["route"] in key
    assert COLOURS["route"] not in question


def test_the_values_in_an_episodes_gif_turn_when_the_key_is_taken(qapp):
    legend = {"k": gridlab.Cell(key="red"), "D": gridlab.Cell(door="red")}
    world = sketch("k.SD+", legend, noise=0, discount=1, living_reward=-0.125)
    frames = episode_animation(gridlab.solve(world, "value-iteration")).make_frames(lambda: None)
    texts = []
    for frame in (frames[0], frames[-1]):
        buffer, svg = QBuffer(), QSvgGenerator()
        svg.setOutputDevice(buffer)
        with QPainter(svg) as painter:
            frame.figure.paint(painter, QRectF(0, 0, 700, 250), load_theme("light"))
        texts.append(bytes(buffer.data().data()).decode())
    # From the start, the goal is six steps away without the key, and two with it.
    assert (">0.250<" in texts[0], ">0.750<" in texts[0]) == (True, False)
    assert (">0.250<" in texts[1], ">0.750<" in texts[1]) == (False, True)


@needs_poppler
@pytest.mark.parametrize("kind", ["utilities", "q", "visits", "error"])
def test_a_reader_finds_no_error_in_a_pdf_with_unvisited_cells(tmp_path, kind):
    path = tmp_path / "board.pdf"
    gridlab.save_board(gridlab.learn(gridlab.load("dungeon"), steps=30), path, kind)
    read = subprocess.run(["pdftoppm", "-r", "10", path], capture_output=True, check=True)
    assert read.stderr == b""
