import csv
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import gridlab
from gridlab import save_board, save_gif, save_plot

pytestmark = pytest.mark.usefixtures("qapp")


@pytest.fixture(scope="module")
def swept():
    return gridlab.solve(gridlab.load("4x3"), "value-iteration", sweeps=2)


@pytest.fixture
def words(tmp_path):
    def words(subject, *arguments, **options):
        save_board(subject, tmp_path / "a.svg", *arguments, **options)
        texts = ElementTree.parse(tmp_path / "a.svg").iter("{http://www.w3.org/2000/svg}text")
        return [text.text for text in texts]

    return words


@pytest.fixture
def pixels(tmp_path):
    def pixels(subject, **options):
        save_board(subject, tmp_path / "a.png", size=(600, 400), **options)
        return np.asarray(Image.open(tmp_path / "a.png"))

    return pixels


@pytest.mark.parametrize(
    ("show", "numbered"), [("all", True), ("numbers", True), ("arrows", False), ("empty", False)]
)
def test_a_worksheet_keeps_the_rewards_whichever_answers_it_hides(words, swept, show, numbered):
    written = words(swept, show=show)
    assert ("0.752" in written) == numbered and {"+1", "−1"} <= set(written)


def test_nothing_of_a_hidden_answer_shows(pixels):
    best = gridlab.solve(gridlab.load("4x3"))
    values, acts = best.by_state, best.by_state.arrows > 0
    other_numbers = replace(best, by_state=values._replace(utilities=values.utilities - acts / 2))
    other_arrows = replace(best, by_state=values._replace(arrows=np.minimum(values.arrows, 1)))
    for show, hidden, shown in (
        ("arrows", other_numbers, other_arrows),
        ("numbers", other_arrows, other_numbers),
    ):
        assert np.array_equal(pixels(best, show=show), pixels(hidden, show=show))
        assert not np.array_equal(pixels(best, show=show), pixels(shown, show=show))
    assert np.array_equal(pixels(best, show="empty"), pixels(best.world))


def test_a_caption_names_the_method_the_rules_and_the_settings(words, swept):
    assert "Value iteration, after 2 sweeps" in words(swept, caption=True)
    learned = gridlab.learn(gridlab.load("4x3"), "sarsa", steps=50, alpha=0.25, seed=7)
    text = " ".join(words(learned, caption=True))
    assert all(part in text for part in ("SARSA", "discount 1", "alpha 0.25", "seed 7"))


def test_a_long_caption_of_ones_own_is_wrapped_and_stays_text(words, swept):
    caption = "<b>Question 3</b> & " + "fill in every cell " * 12 + "now"
    assert caption in " ".join(words(swept, caption=caption))


def test_a_strip_goes_on_past_the_result_and_ends_once(words, swept):
    written = words(swept, strip=[2, 0, 500, "end"])
    names = [text for text in written if text.startswith("Sweep")]
    assert names[:2] == ["Sweep 0", "Sweep 2"] and names[2:] == [names[-1]]
    assert names[-1].endswith("converged")
    assert written.index("0.752") < written.index(names[-1]) < written.index("0.705")


def test_a_plot_of_a_result_is_of_the_run_that_gave_it(tmp_path):
    world = gridlab.load("4x3")
    early, whole = (gridlab.learn(world, episodes=n, seed=3) for n in (8, 60))
    save_plot(whole, tmp_path / "a.csv", cells=[(3, 3)])
    rows = csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    points = {float(x): float(y) for name, x, y, _ in rows if name == "(3,3)"}
    assert (points[8], points[60]) == (early.utility((3, 3)), whole.utility((3, 3)))


def test_a_comparison_and_an_animation_take_one_call_each(tmp_path, swept):
    save_plot(gridlab.compare(swept.world, seeds=2, episodes=20), tmp_path / "a.svg")
    assert "SARSA" in (tmp_path / "a.svg").read_text("utf-8")
    save_gif(swept, tmp_path / "a.gif", size=(300, 200))
    assert Image.open(tmp_path / "a.gif").n_frames == 3


def test_what_cannot_be_drawn_gets_a_message_and_no_file(tmp_path, swept):
    path, world = tmp_path / "a.png", swept.world
    given = gridlab.learn(world, given="33, right, -0.04, 43\n43, exit, 1, end")
    for message, call in {
        "cannot be repeated": lambda: save_plot(given, path, "utility"),
        "has none": lambda: save_board(given, path, strip=[1]),
        "Did you mean 'arrows'": lambda: save_board(swept, path, show="arrow"),
        "room for 12": lambda: save_board(swept, path, strip=range(10**9)),
        "List the sweeps": lambda: save_board(swept, path, strip=3),
        "no room": lambda: save_board(gridlab.World.blank(99, 9), path, show="numbers"),
        "not of a World": lambda: save_plot(world, path),
        "is a wall": lambda: save_plot(swept, path, cells=[(2, 2)]),
    }.items():
        with pytest.raises(gridlab.GridlabError, match=message):
            call()
    assert not path.exists()
