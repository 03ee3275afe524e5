"""Given episodes read the same however people write them down."""

import json
import re

import gymnasium
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sketch import four_by_three, sketch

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
    "spaced signs": CLEAN.replace("-", "− ").replace(" 1,", " + 1,"),
    "keywords": "s=(1,1) a=up r=-.04 s'=(1,2)\ns=(1,2) a=right r=-.5 s'=(4,3)\n(4,3) exit 1",
    "bullets and arrows": "- (1,1) up -0.04 -> (1,2)\n- (1,2) right -0.5 -> (4,3)\n- (4,3) exit 1",
    "s, a, r": "(1,1) up -0.04\n(1,2) right -0.5\n(4,3) exit +1\n(done)",
    "s, a, r with a header": "state;action;reward\n1,1;up;-0,04\n1,2;right;-0,5\n4,3;exit;1",
    "s, a, r on one line": "[((1,1), 'up', -.04), ((1,2), 'right', -.5), ((4,3), None, 1)]",
    "state numbers": "numbering: states\n8, 0, -0.04, 4\n4, 1, -0.5, 3\n3, exit, 1, end",
    "floats": "numbering: states\n8.0 0.0 -0.04 4.0\n4.0 1.0 -0.5 3.0\n3.0 exit 1.0 end",
    "keywords in any order": "r=-.04, next_state=(1,2), action=up, state=(1,1)\n"
    "a: right, s': (4,3), s: (1,2), r: -.5\n(4,3) exit 1",
    "JSON": json.dumps(
        [{"r": r, "s_next": to, "a": "exit" if a is None else a, "s": s} for s, a, r, to in STEPS],
        indent=1,
    ),
    "a program's list": "run = [((1,1), np.int64(0), -.04),\n((1,2), 1, -.5), ((4,3), None, 1)]",
    "counted": "1 (1,1) up -0.04\n2 (1,2) right -0.5\n3 (4,3) exit +1",
    "the reward before the action": "(1,1) -.04 Up → (1,2) -.5 Right → (4,3) exit +1 .",
    "LaTeX": CLEAN.replace(", ", " & ").replace("-0.5", "$-0.5$").replace("\n", " \\\\\n"),
    "subscripts": TABLE.replace("s,a,r,s_next", "S_t,A_t,R_{t+1},S_{t+1}"),
    "objects": [
        ((1, 1), "up", -0.04, (1, 2)),
        ((1, 2), 1, -0.5, (4, 3)),
        ((4, 3), "exit", 1, None),
    ],
}


def steps(episodes, world=WORLD, numbering=None):
    name = world.layout.name
    rows = as_rows(episodes, world, numbering)
    return [(name(t.s), t.a, t.r, None if t.s_next is None else name(t.s_next)) for t in rows]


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


def test_keywords_decide_which_bare_number_is_which():
    lake, text = gridlab.load("frozen-lake"), "action=2, state=1, reward=0, next_state=2"
    assert steps(text, lake, "frozen-lake") == [((2, 4), 1, 0, (3, 4))]


@pytest.mark.parametrize("labels", ["Episode 1\tEpisode 2\n", ""])
def test_episodes_side_by_side_are_not_taken_for_one(labels):
    with pytest.raises(gridlab.GridlabError, match="side by side"):
        steps(labels + "11 up -1 12\t31 up -1 32\n12 up -1 13\t32 up -1 33")


def test_a_sign_that_stands_apart_still_counts():
    text = "(3,1) − .04 → (3,2) - 0.5 → (4,2) − 1"
    assert [r for _, _, r, _ in steps(text)] == [-0.04, -0.5, -1]
    assert steps("31 - 32 - 42") == steps("31 32 42")


@pytest.mark.parametrize(
    "text", ["(2,3) E (3,3) E (4,3)", "(2,3) --E--> (3,3) --E--> (4,3)", "23 right\n33 right\n43"]
)
def test_cells_may_alternate_with_actions(text):
    moves = [((2, 3), 1, None, (3, 3)), ((3, 3), 1, None, (4, 3))]
    assert steps(text) == [*moves, ((4, 3), None, None, None)]


def test_each_form_is_learned_from_with_the_textbooks_arithmetic():
    spaced = "(3,1) − .04 → (3,2) − .04 → (4,2) − 1"
    alternating = "(3,1) N (3,2) E (4,2)"
    for text in (spaced, alternating):
        run = gridlab.learn(WORLD, "direct-utility", given=text)
        assert run.utility((3, 1)) == pytest.approx(-1.08)
    rows = "(2,3) right -1\n(3,3) right -1\n(4,3) exit +20\n(done)"
    run = gridlab.learn(WORLD, "sarsa", given=rows, alpha=0.5)
    assert [*run.q[0, 1:3, 1], run.utility((4, 3))] == [-0.5, -0.5, 10]


def test_without_exits_a_row_of_s_a_r_ends_where_its_reward_is_paid():
    text = "(3,3) right 1\n(3,2) up -0.04\n(3,3) right 1"
    goal = (3, 3), 1, 1, (4, 3)
    assert steps(text, four_by_three(reward_timing="entry")) == [
        goal,
        ((3, 2), 0, -0.04, (3, 3)),
        goal,
    ]


def test_bare_numbers_are_asked_about_where_both_readings_fit():
    lake, text = gridlab.load("frozen-lake"), "13, right, 0, 14\n14, right, 0, 14"
    with pytest.raises(gridlab.GridlabError, match=r"gridlab \(\(1,3\).*frozen-lake \(\(2,1\)"):
        steps(text, lake)
    assert steps(text, lake, "frozen-lake")[0] == ((2, 1), 1, 0, (3, 1))
    assert steps(text, lake, "gridlab")[0] == ((1, 3), 1, 0, (1, 4))


def test_gymnasiums_tuples_are_read_where_only_its_numbering_fits():
    lake = gridlab.frozen_lake(["SF", "HG"], is_slippery=False)
    tuples = [(0, 2, 0.0, 1, False, False), (1, 1, 1.0, 3, True, False)]
    assert steps(tuples, lake) == [((1, 2), 1, 0, (2, 2)), ((2, 2), 2, 1, (2, 1))]
    assert steps("36 0 -1 24", gridlab.load("cliff")) == [((1, 1), 0, -1, (1, 2))]


def test_a_step_of_a_gymnasium_table_ends_where_the_environment_says():
    lake = gridlab.from_gymnasium(gymnasium.make("FrozenLake-v1"))
    given = [(14, 2, 1.0, 15), (0, 1, 0, 4), (4, 2, 0, 5, True)]
    assert steps(given, lake) == [(14, 2, 1, None), (0, 1, 0, 4), (4, 2, 0, None)]


def test_a_diagonal_is_one_move():
    king = four_by_three(actions="king")
    assert steps("(1,2) NE 0 (2,3)", king) == steps("(1,2) up-right 0 (2,3)", king)
    assert steps("(1,2) NE 0 (2,3)", king) == [((1, 2), 4, 0, (2, 3))]
    with pytest.raises(gridlab.GridlabError, match="not among this world's actions"):
        steps("(1,2) NE 0 (2,3)")


def test_what_is_taken_follows_from_the_cells_and_ghosts_must_be_told():
    world = sketch("Sc+", {"c": gridlab.Cell(coin=1)})
    rows = steps("11 right 1 21\n21 left 0 11\n\n11 right 1 21", world)
    assert [(s.coins, to.coins) for s, _, _, to in rows] == [
        ((), ((2, 1),)),
        (((2, 1),),) * 2,
        ((), ((2, 1),)),
    ]
    chase = sketch("S...g", {"g": gridlab.Cell(ghost=-1)})
    assert steps("(1,1) right 0 (2,1) [ghost (4,1)]", chase)[0][3].ghosts == ((4, 1),)
    with pytest.raises(gridlab.GridlabError, match="where each ghost is"):
        steps("(1,1) right 0 (2,1)", chase)


@pytest.mark.parametrize(
    "given",
    [
        "Cool, fast, 2, warm\nwarm, fast, -10, overheated",
        "cool fast warm 2\nwarm fast overheated -10",
        "cool fast 2\nwarm fast -10",
        "s;a;r;s'\ncool;fast;2;warm\nwarm;fast;-10;overheated",
        [("cool", "fast", 2, "warm"), ("warm", "fast", -10, "overheated")],
    ],
)
def test_a_table_has_episodes_under_its_own_names(given):
    expected = [("cool", 1, 2, "warm"), ("warm", 1, -10, "overheated")]
    assert steps(given, gridlab.load("racing-car")) == expected


def test_names_may_be_numbers_or_several_words():
    assert steps("25 25 0 50\n50, 50, 100, 1", gridlab.load("gambler")) == [
        (25, 24, 0, 50),
        (50, 49, 1, 100),
    ]
    table = gridlab.parse("s,a,s_next,p,r\nClass 1,go on,end-of-day,1,0\nClass 1,exit,x,1,0")
    assert steps("Class 1 go on 3 end-of-day\nClass 1, exit, x, 4", table) == [
        ("Class 1", 0, 3, "end-of-day"),
        ("Class 1", 1, 4, "x"),
    ]


@settings(max_examples=300)
@given(
    st.sampled_from([CLEAN, TABLE, FORMS["s, a, r"], "(1,1) -0.04 → (1,2) -0.5 → (4,3) 1"]),
    st.data(),
    st.sampled_from(["-", "− ", "–", "- ", "7", "%", "k", "e", "²", "½", "/", "!", "~", "*"]),
)
def test_no_character_beside_a_reward_is_dropped(text, data, extra):
    places = [
        n for found in re.finditer(r"-0\.\d+|(?<=[ +])1(?=,|$)", text, re.M) for n in found.span()
    ]
    at = data.draw(st.sampled_from(places))
    try:
        changed = steps(text[:at] + extra + text[at:])
    except gridlab.GridlabError:
        return
    dash_joins = extra.strip() in "-−–" and (text[at:].startswith(" →") or at == len(text))
    assert dash_joins or changed != steps(text)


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
        ("(1,1), up, nan, (1,2)", "needs s, a, r and s′"),
        ("(1,1), up, (0.04), (1,2)", "could be negative"),
        ("11,,0,12", "second part is empty"),
        ("(1,1), up, #DIV/0!, (1,2)", "Line 1"),
        ("(1,1), up, -0.04", "has no s′"),
        ("(0,0), up, 0, (0,1)", "off the 4×3 grid"),
        ("(1,2), right, 0, (2,2)", r"\(2,2\) is a wall"),
        ("(1,1), exit, 1, end", "has no exit"),
        ("(4,3), left, 1, (3,3)", "only step is the exit"),
        ("B, east, C, -1", "To use a name"),
        ("a,r\nup,0", "columns must include"),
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
        assert rows[-1].cut or rows[-1].s_next is None


def test_a_header_may_have_next_state_in_two_words_but_no_column_twice():
    world, learn = gridlab.load("4x3"), gridlab.learn
    run = learn(world, "sarsa", given="state action reward next state\n(1,1) up -1 (1,2)", alpha=1)
    assert run.q[2, 0].tolist() == [-1, 0, 0, 0]
    with pytest.raises(gridlab.GridlabError, match="Two columns stand for s"):
        learn(world, "sarsa", given="state,action,reward,state\n(1,1),up,-1,(1,2)\ndone")
