"""Given episodes read the same however people write them down."""

from dataclasses import astuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sketch import four_by_three

import gridlab
from gridlab.core.formats.episodes.given import MAX_CHARACTERS, as_rows

WORLD = four_by_three()
STEPS = [((1, 1), 0, -0.04, (1, 2)), ((1, 2), 1, -0.5, (4, 3)), ((4, 3), None, 1, None)]
CLEAN = "(1,1), up, -0.04, (1,2)\n(1,2), right, -0.5, (4,3)\n(4,3), exit, 1, end\n"
TABLE = 's,a,r,s_next\n"(1,1)",up,-0.04,"(1,2)"\n"(1,2)",right,-0.5,"(4,3)"\n"(4,3)",exit,1,\n'
FORMS = {
    "a BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "indented": "\n\n" + "".join(f"   {line} \n" for line in CLEAN.splitlines()),
    "double spaced": CLEAN.replace("\n", "\n\n"),
    "tabs": CLEAN.replace(", ", "\t"),
    "spaces": CLEAN.replace(", ", " "),
    "typeset": CLEAN.replace("-", "−").replace("up", "↑").replace("right", "→"),
    "compass": CLEAN.replace("up", "North").replace("right", "E"),
    "fenced": f"```text\n{CLEAN}```",
    "titled": f"Training episodes\nEpisode 1:\n{CLEAN}# the end",
    "numbered": "1. (1,1) U -0.04 (1,2)\n2. (1,2) R -1/2 (4,3)\n3. (4,3) exit +1 x",
    "reward last": "(1,1), up, (1,2), -0.04\n(1,2), right, (4,3), -0.5\n(4,3), exit, x, +1",
    "named cells": "A=(1,1) B=(1,2) D=(4,3)\nA, north, B, -0.04\nB, east, D, -0.5\nD, exit, x, 1",
    "a chain": "(1,1) up -0.04 (1,2) right -0.5 (4,3) exit 1",
    "tuples": "[((1, 1), 0, -.04, (1, 2)),\n((1, 2), 1, -.5, (4, 3)),\n((4, 3), 'exit', 1, None)]",
    "bare cells": "11 up -0.04 12\n12 right -0.5 43\n43 exit 1 end",
    "bare coordinates": "1,1,up,-0.04,1,2\n1,2,right,-0.5,4,3\n4,3,exit,1,,",
    "coordinates": "x,y,Action,Reward,x',y'\n1.0,1.0,up,-.04,1,2\n1,2,right,-0.5,4,3\n4,3,exit,1,,",
    "a header": TABLE,
    "an empty row": TABLE.replace('"(1,2)"\n', '"(1,2)"\n,,,\n'),
    "a spreadsheet": "sep=;\nr;s;a;s′\n-0,04;1,1;UP;1,2\n-0,5;1,2;Right;4,3\n1;4,3;exit;\n",
    "decimal commas": "(1,1);up;-0,04;(1,2)\n(1,2);right;-0,5;(4,3)\n(4,3);exit;1;end",
    "markdown": "| s | a | r | s' |\n|---|---|---|---|\n"
    + "".join(f"| {line.replace(', ', ' | ')} |\n" for line in CLEAN.splitlines()),
    "objects": [
        ((1, 1), "up", -0.04, (1, 2)),
        ((1, 2), 1, -0.5, (4, 3)),
        ((4, 3), "exit", 1, None),
    ],
}


def steps(episodes, world=WORLD):
    return [astuple(row)[:4] for row in as_rows(episodes, world)]


def test_clean_rows_know_their_next_action():
    assert steps(CLEAN) == STEPS
    assert [row.a_next for row in as_rows(CLEAN, WORLD)] == [1, None, None]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_one(form):
    assert as_rows(FORMS[form], WORLD) == as_rows(CLEAN, WORLD)


def test_a_file_is_read_by_its_path_or_name(tmp_path):
    file = tmp_path / "exam.csv"
    file.write_bytes(TABLE.replace("\n", "\r\n").encode("utf-8-sig"))
    assert steps(file) == steps(str(file)) == STEPS
    with pytest.raises(gridlab.GridlabError, match=r"missing\.csv: Cannot read"):
        steps(str(tmp_path / "missing.csv"))


@pytest.mark.parametrize(
    "text",
    ["11 12 43", "11, 12, 43", "(1,1) → (1,2) → (4,3)", "(1,1)\n(1,2)\n(4,3)", "11->12->\n43"],
)
def test_a_list_of_cells_leaves_rewards_to_the_world(text):
    assert steps(text) == [(s, None, None, s_next) for s, _, _, s_next in STEPS]


def test_a_list_of_cells_may_carry_rewards_as_the_book_prints_them():
    text = "(1,1)−.04 ⇝ (1,2)−.5 ⇝ (4,3)+1"
    assert steps(text) == [(s, None, r, s_next) for s, _, r, s_next in STEPS]
    on_entry = four_by_three(reward_timing="entry")
    assert steps(text, on_entry) == [((1, 1), None, -0.5, (1, 2)), ((1, 2), None, 1, (4, 3))]


@pytest.mark.parametrize(
    "text",
    [
        "11 up 0 12\n21 up 0 31\n31 up 0 32",
        "11 up 0 12\n\n12 up 0 13\n13 up 0 23",
        "Trial 1\n11 up 0 12\nTrial 2\n12 up 0 13\n13 up 0 23",
        "episode,s,a,r,s2\n1,11,up,0,12\n2,12,up,0,13\n\n2,13,up,0,23",
    ],
)
def test_an_episode_that_stops_short_is_cut(text):
    assert [row.cut for row in as_rows(text, WORLD)] == [True, False, True]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no steps"),
        ("(1,1), up, -0.04, (1,2)\n(1,2), jump, 0, (1,3)", "Line 2.*'jump' is not an action"),
        ("(1,1), up, nan, (1,2)", "not a (number|cell)"),
        ("(1,1), up, (0.04), (1,2)", "could be negative"),
        ("(1,1), up, -0.04", "needs s, a, r and s′"),
        ("(0,0), up, 0, (0,1)", "off the 4×3 grid"),
        ("(1,2), right, 0, (2,2)", r"\(2,2\) is a wall"),
        ("(1,1), exit, 1, end", "has no exit"),
        ("(4,3), left, 1, (3,3)", "only step is the exit"),
        ("B, east, C, -1", "To use a name"),
        ("s,a,r\n11,up,0", "columns must include"),
        ("s,a,r,s2\n11,up,0,", "s′ is empty"),
        ("s,a,r,s2\n1,1,up,0,1,2", "more columns"),
        pytest.param("1" * (MAX_CHARACTERS + 1), "at most", id="too long"),
        (7, "must be text"),
    ],
)
def test_bad_text_names_its_fault(text, cause):
    with pytest.raises(gridlab.GridlabError, match=cause):
        as_rows(text, WORLD)


WORDS = "(1,1) (4,3) 12 1 2 -0.04 1e999 up exit end s a r s' x y A = → , ; \" ( ) | # episode \0"


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*WORDS.split(), "\n", "\t"]), max_size=14), st.sampled_from(" ,"))
def test_any_text_gives_rows_or_a_message(words, between):
    try:
        rows = as_rows(between.join(words), WORLD)
    except gridlab.GridlabError as error:
        assert str(error).endswith((".", ")", "end"))
    else:
        assert rows[-1].cut or rows[-1].ends(WORLD)
