import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridlab.app.play.levels.chapters import SavedStars
from gridlab.app.play.levels.level import Attempt
from gridlab.app.play.levels.reader import is_level, load_level, read_level
from gridlab.app.play.levels.scoring import score_attempt
from gridlab.core.formats.worlds.files import load
from gridlab.core.support.errors import GridlabError

TEXTS = 'title = "Two flags"\ntask = "Go far."\nhint = "Wait."\nwhy = "Because."\n'
WORLD = """
[world]
discount = 0.1
noise = 0
living_reward = 0
map = "+S.G"
legend.G = { terminal = true, reward = 4 }
"""
LEVEL = f"""{TEXTS}
[player]
sliders.discount = [0, 1]

[[star]]
text = "Far"
measure = "ends"
cells = [[4, 1]]
at_least = 0.9

[[star]]
text = "Impatient"
measure = "discount"
at_most = 0.5

[[star]]
text = "Poor"
measure = "return"
at_most = 0.4
{WORLD}"""
QUESTION = '[[star]]\ntext = "U?"\nask = [3, 1]\nsweep = 2\n'
QUIZ = f'{TEXTS}[robot]\nmethod = "value-iteration"\n{3 * QUESTION}{WORLD}'


@pytest.mark.parametrize(("discount", "stars"), [(0.2, 0), (0.9, 1), (0.5, 2), (0.3, 3)])
def test_stars_count_from_the_top(discount, stars):
    # The far flag wins above 1/4, and is then worth 4γ². At 0.2 the last two are met, in vain.
    assert score_attempt(read_level(LEVEL), Attempt({"discount": discount})).stars == stars


def test_a_level_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / "level.toml"
    path.write_bytes(LEVEL.replace("\n", "\r\n").encode("utf-8-sig"))
    level, clean = load_level(path), read_level(LEVEL)
    assert (level.world, level.stars, level.key) == (clean.world, clean.stars, clean.key)


def test_levels_are_told_from_worlds():
    assert is_level(LEVEL)
    assert not is_level(str(load("cliff")))
    with pytest.raises(GridlabError, match="not a level"):
        read_level(str(load("cliff")))


def test_another_puzzle_has_stars_of_its_own_but_another_task_text_does_not():
    assert read_level(LEVEL.replace("Go far", "Go on")).key == read_level(LEVEL).key
    assert read_level(LEVEL.replace("reward = 4", "reward = 5")).key != read_level(LEVEL).key


@pytest.mark.parametrize(
    ("text", "old", "new", "message"),
    [
        (LEVEL, "hint =", "hnit =", "Did you mean 'hint'"),
        (LEVEL, 'why = "Because."', "", "why is missing"),
        (LEVEL, "title", "format = 2\ntitle", "format 1"),
        (LEVEL, "[0, 1]", "[0, 2]", r"\[player\]: sliders.discount: .* from 0 to 1"),
        (LEVEL, "[0, 1]", "[0.5, 1]", "from 0.5 to 1, not 0.1"),
        (LEVEL, "[0, 1]", "[1, 0]", "low below high"),
        (LEVEL, "sliders.discount", "sliders.epsilon", "Unknown slider 'epsilon'"),
        (LEVEL, "[player]", '[player]\nsteers = "drive"', "Keep one"),
        (LEVEL, "[player]", '[player]\nsteers = "fly"', "drive, plan, paint"),
        (LEVEL, "[player]", '[robot]\nmethod = "sarsa"\n[player]', "budget"),
        (LEVEL, "[player]", '[robot]\nmethod = "agent.py"\n[player]', "Unknown method"),
        (LEVEL, "[player]", "[robot]\nsteps = 1e12\n[player]", "steps must be"),
        (LEVEL, "[player]", "[robot]\nsettings.alpha = 1\n[player]", "Unknown setting"),
        (LEVEL, "[[4, 1]]", "[[3, 1]]", r"number 1: No episode ends at \(3,1\)"),
        (LEVEL, "[[4, 1]]", "[[9, 1]]", "off the 4×1 grid"),
        (LEVEL, "[[4, 1]]", "[4, 1]", r"\[x, y\]"),
        (LEVEL, "at_least = 0.9", "at_least = 90", "90% as 0.9"),
        (LEVEL, "at_least = 0.9", "", "at_least, at_most"),
        (LEVEL, '"return"', '"earned"', "Unknown measure for this level"),
        (LEVEL, "+S.G", "+S?G", r"\[world\]"),
        (QUIZ, QUESTION * 3, QUESTION * 2, "this one has 2"),
        (QUIZ, "sweep = 2", "", "takes sweep"),
        (QUIZ, "value-iteration", "auto", "method that sweeps"),
        (QUIZ, "sweep = 2", 'sweep = 2\naction = "north-ish"', "Unknown action"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_a_faulty_level_gets_a_message_that_names_the_fault(text, old, new, message):
    assert old in text
    with pytest.raises(GridlabError, match=message):
        read_level(text.replace(old, new, 1))


ODD = ["[]", "{}", "[[]]", "[{}]", "true", '""', '"x"', "-1", "nan", "inf", "1e400", "[1, 1]", "0"]


@settings(max_examples=150)
@given(st.sampled_from([LEVEL, QUIZ]), st.integers(0, 99), st.sampled_from(ODD))
def test_any_value_is_either_played_or_refused_with_a_message(text, place, value):
    lines = [line for line in text.splitlines() if " = " in line]
    line = lines[place % len(lines)]
    with contextlib.suppress(GridlabError):
        level = read_level(text.replace(line, f"{line.partition(' = ')[0]} = {value}", 1))
        assert score_attempt(level, Attempt()).stars in range(4)


def test_progress_keeps_the_best_of_two_windows(tmp_path):
    level, path = read_level(LEVEL), tmp_path / "new" / "stars.txt"
    one, other = SavedStars(path), SavedStars(path)
    one.record(level, 3)
    other.record(level, 1)
    assert SavedStars(path).stars(level) == 3


def test_damage_to_the_progress_file_costs_only_its_own_lines(tmp_path):
    first, second, path = read_level(LEVEL), read_level(QUIZ), tmp_path / "stars.txt"
    path.write_bytes(b"\xff\x00 9 x\r\n2 " + first.key.encode() + b"\r\n3 cut-sho")
    SavedStars(path).record(second, 1)
    assert [SavedStars(path).stars(level) for level in (first, second)] == [2, 1]


def test_progress_that_cannot_be_saved_is_kept_for_now_and_says_so(tmp_path):
    level, progress = read_level(LEVEL), SavedStars(tmp_path)
    with pytest.raises(GridlabError, match="cannot be written"):
        progress.record(level, 2)
    assert progress.stars(level) == 2


def test_pieces_keep_to_their_sites_and_combine_with_sliders():
    pieces = 'pieces = [{ name = "Wall", cell = { wall = true } }]\nsites = [[2, 1]]'
    text = LEVEL.replace("[player]", f"[player]\n{pieces}").replace("+S.G", "+.S.G")
    level = read_level(text.replace("[4, 1]", "[5, 1]"))
    wall = level.pieces[0]
    assert score_attempt(level, Attempt({"discount": 0.2}, {(2, 1): wall})).stars == 3
    with pytest.raises(GridlabError, match="marked cell"):
        score_attempt(level, Attempt(pieces={(4, 1): wall}))


def test_a_drive_with_several_starts_says_where_it_begins():
    text = LEVEL.replace("sliders.discount = [0, 1]", 'steers = "drive"').replace("+S.G", "+SSG")
    level = read_level(text.replace('"discount"', '"steps"'))
    start = score_attempt(level, Attempt()).trial.start
    assert score_attempt(level, Attempt(actions=(1,))).trial.moves[0].origin == start
