import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sketch import four_by_three, sketch
from strategies import rich_worlds, worlds

import gridlab
from gridlab import Cell, GridlabError, Slip, World
from gridlab.core.formats.worlds import files, toml_writer
from gridlab.core.formats.worlds.files import world_text

FORMAT_1 = Path(__file__).parents[2] / "data" / "format-1.toml"
BARE = "...+\n.#.-\nS...\n"
MOVING_AI = "type octile\nheight 2\nwidth 4\nmap\n.GS@\nOTW.\n"
SAMPLES = {"toml": FORMAT_1.read_text("utf-8"), "bare": BARE, "moving-ai": MOVING_AI}


def test_a_file_of_format_1_opens_with_every_key():
    legend = {
        "P": Cell(portal=(2, 1), reward=3),
        "s": Cell(start=True, reward=0.125),
        "~": Cell(noise=0.6),
        ">": Cell(wind=(1, -2)),
        "$": Cell(reward=0),
        "C": Cell(cliff=True, reward=-100),
        "G": Cell(terminal=True, reward=10),
        "-": Cell(terminal=True, reward=-7),
    }
    assert gridlab.load(FORMAT_1) == sketch(
        "Ps~+ / .#>- / S$CG",
        legend,
        name="Every key",
        description="One of each kind of cell.",
        discount=0.9,
        noise=0.25,
        slip=Slip(2, 1, 0.5, 0),
        living_reward=-0.5,
        bump_reward=-2,
        reward_timing="entry",
    )


def test_a_spare_copy_of_format_1_opens_and_is_saved_as_it_was():
    spare = FORMAT_1.with_name("format-1-spare.toml")
    assert gridlab.load(spare) == gridlab.load(FORMAT_1)
    assert world_text(gridlab.load(spare)) == spare.read_text("utf-8")


NEW_CELLS = {
    "c": Cell(coin=5),
    "k": Cell(key="blue"),
    "D": Cell(door="blue"),
    "g": Cell(ghost=-2),
    "|": Cell(barred=("up", "left")),
    "^": Cell(wind=((0, 0), (0, 1), (0, 2))),
}


def test_a_file_of_format_2_opens_with_every_new_key():
    world = gridlab.load(FORMAT_1.with_name("format-2.toml"))
    expected = sketch("ckD+ / Sg|^", NEW_CELLS, discount=0.9, actions=("king", "stay"))
    assert world.same_problem(expected)


@pytest.mark.parametrize("cell", NEW_CELLS.values(), ids=repr)
def test_a_world_is_of_format_2_only_while_it_uses_something_new(cell):
    plain = four_by_three()
    for world in (plain.paint((2, 1), cell), plain.replace(actions=["right", "left"])):
        assert world_text(world).startswith("format = 2")
        assert gridlab.parse(world_text(world)) == world
    assert world_text(plain.paint((2, 1), cell).paint((2, 1), Cell())).startswith("format = 1")


@pytest.mark.parametrize("text", [BARE, f"map = '''\n{BARE}'''", ". . . +\n. # . -\nS . . ."])
def test_a_map_alone_has_the_default_rules(text):
    assert gridlab.parse(text).same_problem(four_by_three(discount=0.95))


def test_a_moving_ai_map_has_discount_1_and_no_start_or_goal():
    assert gridlab.parse(MOVING_AI).same_problem(sketch("...# / ###.", discount=1))


HABITS = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "indented": lambda text: "  " + text.replace("\n", "\n\t  "),
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "blank lines": lambda text: "\n \n" + text.replace("\n", "\n\n"),
    "no last line break": str.rstrip,
}


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("sample", SAMPLES)
def test_a_file_reads_the_same_however_it_was_typed(tmp_path, sample, habit):
    text, clean = HABITS[habit](SAMPLES[sample]), gridlab.parse(SAMPLES[sample])
    (tmp_path / "world").write_bytes(text.encode())
    assert gridlab.load(tmp_path / "world").same_problem(clean)
    assert gridlab.parse(text) == clean


@pytest.mark.parametrize("name", ["a.toml", "a.map", "A.TXT", "no suffix", "wörld [1].toml.txt"])
@pytest.mark.parametrize("sample", SAMPLES)
def test_the_content_decides_the_format_and_the_name_does_not(tmp_path, sample, name):
    (tmp_path / name).write_text(SAMPLES[sample], "utf-8")
    assert gridlab.load(str(tmp_path / name)).same_problem(gridlab.parse(SAMPLES[sample]))


def test_a_built_in_name_means_the_built_in_world_and_a_path_means_the_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(FORMAT_1, "cliff")
    names = [gridlab.load(source).name for source in ("cliff", "./cliff", Path("cliff"))]
    assert names == ["Cliff", "Every key", "Every key"]


MAP = "map = '''\nS.+\n.#.\n'''\n"
FAULTS = [
    ("...\n\n..\n...", ["line 3", "2 wide", "same length"]),
    ("noise = 0\nmap = '''\nS.+\n.#\n...\n'''", ["line 4", "same length"]),
    ("S.+\n.q.", ["'q'", "--sign q="]),
    ("map = '''\nS.G\n.#.\n'''", ["line 2", "'G' at (3,2)", "[legend]"]),
    ("map = '''\n# #\n# #'''", ["line 2", "space at (2,2)", ". for floor"]),
    ("map = '''\n.\t\t+\nS\t\t.'''", ["line 2", "space at (2,2)", ". for floor"]),
    ("noise = 0\ndiscont = 1\n" + MAP, ["line 2", "'discont'", "'discount'?"]),
    (MAP + "[legnd]", ["line 5", "'legend'?"]),
    (MAP + '[legend]\n"S" = { rewrd = 1 }', ["line 6", "'reward'?"]),
    (MAP + "[legend]\ndiscount = 1", ["line 6", "above [legend]"]),
    (MAP + "[[cell]]\nat = [1, 1]\ndiscount = 1", ["[[cell]] number 1", "Move it above"]),
    (MAP + '[legend]\n"ab" = { reward = 1 }', ["line 6", "one character"]),
    (MAP + '[legend]\n"." = 5', ["line 6", "reward = 5"]),
    (MAP + '[legend]\n"+" = { portal = [2, 1] }', ["(3,2)", "(2,1)", "wall", "another target"]),
    (MAP + '[legend]\n"+" = { portal = [4, 1] }', ["(3,2)", "off the 3×2 grid"]),
    (MAP + '[legend]\n"+" = { terminal = true, cliff = true }', ["line 6", "Keep one"]),
    (MAP + '[legend]\n"+" = { reward = 1e13 }', ["line 6", "reward", "1e+12"]),
    (MAP + '[legend]\n"+" = { wind = [0, 101] }', ["line 6", "wind", "100"]),
    (MAP + "[[cell]]\nat = [4, 1]", ["[[cell]] number 1", "(4,1)", "off the 3×2 grid"]),
    (MAP + "[[cell]]\nat = [1, 0]", ["(1,0)", "bottom left"]),
    (MAP + "[[cell]]\nreward = 1", ["at = [x, y]"]),
    (MAP + "[[cell]]\nat = [1, 1]\n" * 2, ["number 2", "twice"]),
    (MAP + "[cell]\nat = [1, 1]", ["double brackets"]),
    ("living_reward = nan\n" + MAP, ["line 1", "living_reward", "nan"]),
    ("\ndiscount = 1.5\n" + MAP, ["line 2", "from 0 to 1", "1.5"]),
    ("discount = true\n" + MAP, ["line 1", "number"]),
    ("discount = 0,9\n" + MAP, ["line 1", "discount = 0,9", "like 0.9"]),
    ("noise = 0\nnoise = 1\n" + MAP, ["line 2", "once"]),
    ("slip = { lft = 1 }\n" + MAP, ["line 1", "'left'?"]),
    ('reward_timing = "enter"\n' + MAP, ["line 1", "'entry'?"]),
    ("map = '''\nS.+", ["TOML", "'''"]),
    ("noise = 0", ["no map"]),
    ("format = 3\nhexagons = true\n" + MAP, ["format 3", "newer", "Update"]),
    ("format = 3\n<not toml>", ["format 3", "newer"]),
    ("a = " + "[" * 5000, ["TOML"]),
    ("", ["empty"]),
    ("." * 2049, ["2,049", "2048"]),
    (".\n" * 2049, ["2048 rows"]),
    (MOVING_AI.replace("height 2", "height 3"), ["4×3", "4×2", "cut short"]),
    (MOVING_AI.replace("height 2", "height 100000"), ["height", "2,048"]),
    (MOVING_AI.replace("width 4\n", ""), ["header", "width W"]),
    (MOVING_AI.replace("O", "x"), ["line 6", "'x' at (1,1)"]),
]


@pytest.mark.parametrize(("text", "words"), FAULTS, ids=[" ".join(w) for _, w in FAULTS])
def test_a_fault_gets_one_message_with_the_file_place_and_remedy(tmp_path, text, words):
    path = tmp_path / "mine.toml"
    path.write_text(text, "utf-8")
    with pytest.raises(GridlabError) as caught:
        gridlab.load(path)
    message = str(caught.value)
    assert [word for word in [str(path), *words] if word not in message] == [], message
    assert "\n" not in message


def test_what_is_not_a_text_file_gets_a_message(tmp_path):
    (tmp_path / "wide").write_text(BARE, "utf-16")
    for source, words in [
        (tmp_path / "wide", "UTF-8"),
        (tmp_path / "missing.toml", "No such file"),
        (tmp_path, "Cannot read"),
        ("frozenlake", "Did you mean 'frozen-lake'"),
        (None, "built-in world or a file"),
    ]:
        with pytest.raises(GridlabError, match=words):
            gridlab.load(source)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.write(b"\xff")  # reading would complain of this first
        file.truncate(64_000_001)
    with pytest.raises(GridlabError, match="limit of 64 MB"):
        gridlab.load(tmp_path / "huge")


def test_a_world_too_large_to_open_again_is_not_saved(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 1000)
    with pytest.raises(GridlabError, match="Cannot write"):
        gridlab.save(World.blank(40, 40), tmp_path / "large.toml")
    assert list(tmp_path.iterdir()) == []


@given(
    worlds(max_side=6) | rich_worlds(),
    st.text(),
    st.text(),
    st.floats(-1e12, 1e12),
    st.floats(0, 1),
)
def test_every_world_survives_being_written_and_read(world, name, description, reward, noise):
    world = world.replace(name=name, description=description, bump_reward=reward, noise=noise)
    assert gridlab.parse(world_text(world)) == world


@pytest.mark.parametrize(
    "name", ["", "a'''b\"\"\"\\", "one\r\nmap = 'S'\n", "type octile", "\0\x85"]
)
def test_any_name_survives_saving(tmp_path, name):
    world = four_by_three(name=name)
    gridlab.save(world, tmp_path / "world.toml")
    assert gridlab.load(tmp_path / "world.toml") == world


def many_rewards(side, rewards):
    rng = np.random.default_rng(0)
    palette = tuple(Cell(reward=reward) for reward in rng.normal(size=rewards).tolist())
    return World(rng.integers(rewards, size=(side, side)), palette)


def test_thousands_of_rewards_survive_saving_in_a_few_bytes_a_cell(tmp_path):
    world = many_rewards(512, 5000)
    gridlab.save(world, tmp_path / "world.toml")
    assert gridlab.load(tmp_path / "world.toml") == world
    assert (tmp_path / "world.toml").stat().st_size < 5 * 512 * 512


def test_cell_tables_take_over_where_signs_run_out(monkeypatch):
    monkeypatch.setattr(toml_writer, "_CODE_RANGES", ())
    world = many_rewards(20, 300)
    assert "[[cell]]" in world_text(world)
    assert gridlab.parse(world_text(world)) == world


PIECES = st.one_of(
    st.text(max_size=3),
    st.sampled_from(
        ["\n", "'''", "[", "]", "{", "}", "=", "nan", "-", "9" * 30, "true", "[1]", '""']
    ),
)


@pytest.mark.parametrize("sample", SAMPLES)
@given(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 6), PIECES), min_size=1, max_size=3))
def test_a_damaged_file_is_a_world_or_a_message(sample, edits):
    text = SAMPLES[sample]
    for where, length, piece in edits:
        at = int(where * len(text))
        text = text[:at] + piece + text[at + length :]
    try:
        world = gridlab.parse(text)
    except GridlabError as error:
        assert 0 < len(str(error)) < 500
    else:
        assert gridlab.parse(world_text(world)) == world


VALUES = ["nan", "-1", "1e400", "9" * 400, "true", '"x"', "[]", "[[1], 2]", "{a = 1}", "1979-05-27"]


@pytest.mark.parametrize("value", VALUES, ids=lambda value: value[:10])
def test_a_value_of_the_wrong_kind_gets_a_message_under_any_key(value):
    texts = [f"{key} = {value}\n{MAP}" for key in ("format", "discount", "slip", "reward_timing")]
    texts += [f"{MAP}[legend]\nS = {{ {key} = {value} }}" for key in ("noise", "wind", "portal")]
    texts += [f"{MAP}[[cell]]\nat = {value}", f"map = {value}", f"legend = {value}\n{MAP}"]
    for text in texts:
        with pytest.raises(GridlabError):
            gridlab.parse(text)


@pytest.mark.parametrize(
    ("call", "remedy"),
    [
        (lambda: gridlab.load("S..+\n.#.-"), "gridlab.parse"),
        (lambda: gridlab.load("run.gridlab"), "read_workspace"),
        (lambda: gridlab.parse(["S..+", ".#.-"]), "one text"),
        (lambda: gridlab.from_gymnasium("FrozenLake-v1"), "gymnasium.make"),
        (lambda: gridlab.export_comparison(four_by_three(), "table.csv"), "what compare returned"),
    ],
)
def test_the_wrong_kind_of_argument_is_told_the_right_one(call, remedy):
    with pytest.raises(GridlabError, match=remedy):
        call()


@pytest.mark.parametrize(
    "prose",
    [
        "Move from a cell to the next",
        "Write down s, a, s', r for each step",
        "Pick a state to start from",
        "Give each state action next state and reward",
    ],
)
def test_a_sentence_is_not_taken_for_the_header_of_a_table(prose):
    for text in ("# {}\nmap = 'S.+'", "# {}\nS.+\n", 'description = """\n{}\n"""\nmap = "S.+"'):
        assert gridlab.parse(text.format(prose)).same_problem(gridlab.parse("S.+"))
    assert gridlab.parse(f"{prose}\nid s a s_next p r\n1 A go B 1 5\n").states == ["A", "B"]


@pytest.mark.parametrize("quoted", ["s,a,s_next,p,r", "P = [[1, 0], [0, 1]]", "type octile"])
def test_a_description_may_quote_another_format(quoted):
    world = gridlab.parse(f"description = '''\n{quoted}\n'''\nmap = 'S.+'")
    assert world.description.strip() == quoted and world.same_problem(gridlab.parse("S.+"))
