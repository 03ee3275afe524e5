"""Maps from elsewhere open where their meaning is plain, and are asked about where it is not."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from sketch import four_by_three, sketch

import gridlab
from gridlab import Cell, GridlabError
from gridlab.core.formats.maps.guessing import VOCABULARY
from gridlab.core.formats.maps.kinds import parse_signs
from gridlab.core.formats.maps.reading import UnclearMap
from gridlab.core.formats.maps.splitting import split_rows
from gridlab.core.formats.worlds.files import try_parse

BOOK = four_by_three(discount=0.95)
COMMAS = ".,.,.,1\n.,#,.,-1\nS,.,.,.\n"
BOOK_MAPS = {
    "typed": "# the small world\n. . . +1\n. # . -1\ns . . .\n// made by hand",
    "aligned": "   _   _   _   1\n   _   #   _  −1\n   S   _   _   _",
    "commas": COMMAS,
    "X for a wall": COMMAS.replace("#", "X"),
    "X among empty cells": ",,,1\n,X,,-1\nS,,,",
    "quoted": '".",".",".","1.0"\n".","#",".","-1.0"\n"S",".",".","."',
    "semicolons": "sep=;\n.;.;.;1,00\n.;#;.;-1,00\nS;.;.;.",
    "decimal commas": ". . . 1,0\n. # . -1,0\nS . . .",
    "a title and margins": "Homework 3,,,,\n,,,,\n,.,.,.,1\n,.,#,.,-1\n,S,.,.,.\n,,,,\n",
    "axes above": ",0,1,2,3\n0,.,.,.,1\n1,.,#,.,-1\n2,S,.,.,.",
    "axes below": "3 . . . +1\n2 . # . -1\n1 S . . .\n  1 2 3 4",
    "an empty cell for a wall": ".\t.\t.\t+\n.\t\t.\t-\nS\t.\t.\t.",
    "empty cells for floor": "\t\t\t+1\n\tWALL\t\t-1\nStart",
    "ruled": "+---+---+---+---+\n|   |   |   | 1 |\n+---+---+---+---+\n|   | # |   |-1 |\n"
    "+---+---+---+---+\n| S |   |   |   |\n+---+---+---+---+",
    "Python": "grid = [['.', '.', '.', 1],\n ['.', None, '.', -1],\n ['S', '.', '.', '.']]",
    "Python's blanks": "[[' ',' ',' ',+1],[' ','#',' ',-1],['S',' ',' ',' ']]",
    "fenced strings": '```python\n# the map\ndesc = ["...+", ".#.-", "S..."]\n```',
    "strings": '["...+", ".#.-", "S..."]',
    "quoted rows": '"...+",\n".#.-",\n"S..."',
    "a size in a comment": "# 4x3\n...+\n.#.-\nS...",
    "stars": "...G\n.*.-\nS...",
    "spaces": "   +\n # -\nS   ",
    "a size": "3 4\n...G\n.X.-\nS...",
    "a size on two lines": "4\n3\n...G\n.X.-\nS...",
    "lettered axes": "y/x,A,B,C,D\n3,.,.,.,1\n2,.,#,.,-1\n1,S,.,.,.",
    "column numbers alone": "0,1,2,3\n" + COMMAS,
    "row numbers alone": "3 . . . +1\n2 . # . -1\n1 S . . .",
    "spaced signs": ".\t.\t.\t+ 1\n.\t#\t.\t- 1\nS\t.\t.\t.",
    "wide gaps": ".  .  .  +\n.  #  .  -\nS  .  .  .",
    "box lines": "┌─┬─┬─┬─┐\n│ │ │ │+│\n│ │██│ │-│\n│S│ │ │ │\n└─┴─┴─┴─┘",
    "LaTeX": "\\begin{tabular}{|c|c|c|c|}\\hline\n & & & $+1$ \\\\ \\hline\n"
    " & \\# & & $-1$ \\\\\n\\textbf{S} & & & \\\\\n\\end{tabular}",
    "a terminal's colours": "...+\n.#.-\n\x1b[41mS\x1b[0m...",
    "a dict with notes": 'MAPS = {\n "small": (\n "...+",  # top row\n ".#.-",\n "S..."\n ),\n}',
    "NumPy": "array([['.', '.', '.', '+'],\n ['.', '#', '.', '-'],\n ['S', '.', '.', '.']], "
    "dtype='<U1')",
    "MATLAB": "[. . . 1; . NaN . -1; S . . .]",
    "a pair of brackets for each cell": "[ ][ ][ ][+1]\n[ ][#][ ][-1]\n[S][ ][ ][  ]",
    "a legend in brackets": "...+\n.#.-\nS...\n(S: start, .: empty)",
    "a legend": "oooE\no@o!\nAooo\n\nKey: A = the start, E = goal; o = free\n@ is a wall\n! - pit",
    "fenced": "```\n...+\n.#.-\nS...\n```",
}


@pytest.mark.parametrize("form", BOOK_MAPS)
def test_a_plain_map_just_opens(form):
    assert gridlab.parse(BOOK_MAPS[form]).same_problem(BOOK)


@pytest.mark.parametrize("text", ["SFH\nFFG", "s f h\nf f g", "S,F,H\nF,F,G", "['SFH',\n 'FFG']"])
def test_a_lake_has_the_lakes_rules(text):
    assert gridlab.parse(text).same_problem(gridlab.frozen_lake(["SFH", "FFG"]))


@pytest.mark.parametrize("text", ["#####\n#S +#\n# # #", "# # # # #\n# S   + #\n#   #   #"])
def test_spaces_in_a_maze_are_floor(text):
    assert gridlab.parse(text).same_problem(sketch("##### / #S.+# / #.#.#"))


def test_dots_in_a_pac_man_layout_are_coins():
    legend = {"c": Cell(coin=1), "g": Cell(ghost=-1)}
    assert gridlab.parse("%%%%%\n%P .G").same_problem(sketch("##### / #S.cg", legend))


def test_a_pac_man_layout_past_the_limit_opens_and_offers_floor_for_its_dots():
    layout = f"%P{'.' * 30}G%"
    with pytest.raises(gridlab.GridlabError, match=r'in Python, signs={".": "floor"}'):
        gridlab.solve(gridlab.parse(layout))
    found = try_parse(layout)
    assert "past the limit" in str(found)
    assert found.guesses == {".": "floor"}
    assert gridlab.parse(layout, signs=found.guesses).layout.situations.count == 32
    assert try_parse(layout, signs={".": "coin"}).layout.refusal


def test_the_commonest_number_is_the_living_reward_and_the_rest_are_asked_about():
    table = "-0.5\t-0.5\t-0.5\t+1\n-0.5\t\t-0.5\t-1\nSTART\t-0.5\t-0.5\t-0.5"
    with pytest.raises(UnclearMap, match=r'--sign "?\+1=terminal"? --sign "?-1=terminal') as caught:
        gridlab.parse(table)
    world = gridlab.parse(table, signs=caught.value.guesses)
    assert world.same_problem(BOOK.replace(living_reward=-0.5))
    assert gridlab.parse(table, signs={1: "goal", "numbers": "reward"})[4, 2] == Cell(reward=-1)


def test_codes_are_names_and_not_rewards():
    codes = "1 1 1 1\n2 0 0 7"
    signs = parse_signs(["1=wall", "0=floor", "2=start", "7=goal"])
    assert gridlab.parse(codes, signs=signs).same_problem(sketch("#### / S..+"))
    assert gridlab.parse(codes, signs=signs | {"7": "goal:2.5"})[4, 1].reward == 2.5
    assert gridlab.parse(codes, signs=signs | {"7": Cell(noise=1)})[4, 1] == Cell(noise=1)


def test_many_numbers_are_asked_about_together():
    text = "\n".join(" ".join(f"-{x}.{y}" for x in range(6)) for y in range(1, 6))
    assert try_parse(text).guesses == {"numbers": "reward"}
    assert gridlab.parse(text, signs={"numbers": "reward"})[6, 1] == Cell(reward=-5.5)


@pytest.mark.parametrize(
    ("text", "doubts"),
    [
        ("0 1\n0 0", ["0", "1"]),
        ("S.3\n.#9", ["3", "9"]),
        ("S..X", ["X"]),
        ("S#.\n.X+", ["X"]),
        ("#####\n#S. #\n#####", ["space"]),
        (".   . +\n. .   -\nS   . .", ["space"]),
        ("S,.,#\n,.,+", ["empty"]),
        ("S,.\n,\n.,+", ["empty"]),
        ("S lava .\n. . +", ["lava"]),
        ("grass grass water\nS grass G\nwater water grass", ["grass", "water"]),
        ("xoox\nS..G\nxoox", ["o"]),
        ("S-#\n#-G", ["-"]),
        ("S,,,1\n,#,,-1\n,,,", ["empty"]),
        ("| | | |\n|S|#|G|", ["empty"]),
        ("[['#', -9, -9, '#'],\n [1, 'S', ' ', ' ']]", ["-9"]),
        ("S.s\n..+", ["s"]),
        ("#####\n#S #\n#  +#", ["empty"]),
        ("+-+-+\n|S  |\n+-+-+", ["+", "-", "space", "|"]),
    ],
)
def test_a_sign_that_is_not_plain_is_asked_about(text, doubts):
    found = try_parse(text)
    assert sorted(found.guesses) == doubts
    assert gridlab.parse(text, signs=found.guesses).height == text.count("\n") + 1


def test_a_legend_that_says_more_than_a_kind_is_asked_about():
    found = try_parse("S.+G\n+ is a trap\nG is the goal, worth 10")
    assert found.guesses == {"+": "pit", "G": "goal"}


def test_a_map_of_our_own_five_signs_is_never_asked_about():
    assert gridlab.parse("S--\n--+").same_problem(sketch("S-- / --+"))


@pytest.mark.parametrize(
    ("text", "signs", "cause"),
    [
        ("S.+", {"q": "wall"}, "Unknown sign 'q'"),
        ("S.+", {"+": "gaol"}, r"'\+'.*'goal'\?"),
        ("S.+", "wall", "must be like"),
        ("map = 'S.+'", {"+": "wall"}, "already says"),
        ("3,9\n...\n...\nS.+", None, "size as 3 by 9"),
        ("discount: 0.9\nS.+", None, "sets a rule"),
        ("Grid([[0, 1]], terminals=[(1, 0)])", None, "more than a grid"),
        (".,.,+\nS,.", None, "line 2.*same length"),
    ],
)
def test_a_fault_is_named(text, signs, cause):
    with pytest.raises(GridlabError, match=cause):
        gridlab.parse(text, signs=signs)


def test_a_workbook_gets_the_advice_to_save_it_as_csv():
    with pytest.raises(GridlabError, match="Save the sheet as CSV"):
        gridlab.load("maze.xlsx")


WALLS = np.array([[1, 0, 1, 1, 1], [1, 0, 0, 0, 1], [1, 1, 1, 0, 0]], bool)


def picture(pixels, kind="PNG", zoom=1):
    image, data = Image.fromarray(pixels), io.BytesIO()
    size = round(image.width * zoom), round(image.height * zoom)
    image.resize(size, Image.Resampling.NEAREST).save(data, kind)
    return data.getvalue()


@pytest.mark.parametrize("zoom", [1, 3, 16, 20.4])
@pytest.mark.parametrize("kind", ["PNG", "GIF", "BMP", "PPM", "TIFF"])
def test_dark_is_wall_in_a_picture_of_any_scale(tmp_path, kind, zoom):
    (tmp_path / "maze").write_bytes(picture(~WALLS, kind, zoom))
    assert gridlab.load(tmp_path / "maze").same_problem(sketch("#.### / #...# / ###.."))


def test_a_picture_may_have_a_margin_smoothed_edges_or_only_zeros_and_ones():
    walls = gridlab.generate("maze", 11, 7, seed=1).layer(lambda cell: cell.wall, bool)
    light = np.pad(~walls, 1).astype(np.uint8)
    large = 255 * light.repeat(20, 0).repeat(20, 1)
    smoothed = np.asarray(Image.fromarray(large).resize((206, 143), Image.Resampling.LANCZOS))
    for pixels in (light, smoothed, np.pad(large, ((9, 30), (13, 4)), constant_values=255)):
        found = try_parse(picture(pixels)).layer(lambda cell: cell.wall, bool)
        assert found.tolist() == (light == 0).tolist()


@pytest.mark.parametrize("size", [(400, 300), (310, 520), (333, 97)])
@pytest.mark.parametrize("smoothing", [Image.Resampling.NEAREST, Image.Resampling.BOX])
def test_a_stretched_picture_keeps_its_cells(size, smoothing):
    walls = np.random.default_rng(3).random((7, 9)) < 0.3
    pixels = Image.fromarray(~walls).convert("L").resize(size, smoothing)
    found = try_parse(picture(np.asarray(pixels))).layer(lambda cell: cell.wall, bool)
    assert np.array_equal(found, try_parse(picture(~walls)).layer(lambda cell: cell.wall, bool))


@pytest.mark.parametrize("text", ["1,.,.\n2,#,S\n3,.,.", "1 2 3\n. . .\n. S ."])
def test_terminals_that_count_up_along_an_edge_are_no_axis(text):
    assert [len(row.signs) for row in split_rows(text, VOCABULARY)] == [3, 3, 3]


def test_colours_in_a_picture_are_asked_about():
    pixels = np.array([[[0, 200, 0], [250, 250, 240], [20, 10, 30], [230, 20, 20]]], np.uint8)
    assert try_parse(picture(pixels)).guesses == {"green": "start", "red": "goal"}
    with pytest.raises(GridlabError, match="damaged"):
        try_parse(picture(pixels)[:45])


SIGNS = st.sampled_from([".", "#", "S", "X", "_", "*", "G", "?", "-1", "+2.5", "10", "0", "é", ""])


@settings(max_examples=300)
@given(
    st.integers(2, 4).flatmap(
        lambda n: st.lists(st.lists(SIGNS, min_size=n, max_size=n), min_size=1, max_size=4)
    ),
    st.sampled_from(["\t", ",", ";", " | ", " ", "  "]),
)
def test_no_cell_of_a_map_is_dropped_or_moved(rows, between):
    rows = [[sign or "." * (between in "  ") for sign in row] for row in rows]
    rows[0][0] = rows[0][-1] = rows[-1][-1] = "."  # so that no empty cell is a margin
    text = "\n".join(map(between.join, rows))
    assert [list(row.signs) for row in split_rows(text, VOCABULARY)] == rows


@settings(max_examples=300)
@given(st.lists(st.text(".#SG+-X*%P01? \t,", min_size=1, max_size=5), min_size=1, max_size=4))
def test_no_character_of_a_map_vanishes(lines):
    try:
        rows = split_rows("\n".join(lines), VOCABULARY)
    except GridlabError:
        return
    kept = "".join(sign for row in rows for sign in row.signs)
    if len(rows) >= len(lines):  # else a line was a size or an axis, or empty
        assert [c for c in kept if c not in " \t,"] == [
            c for c in "".join(lines) if c not in " \t,"
        ]
