import csv
import io
import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sketch import four_by_three, sketch
from strategies import rich_worlds, tables

import gridlab
from gridlab import GridlabError
from gridlab.core.formats.policies.initial import read_values
from gridlab.core.mdp.policy import (
    all_arrows,
    checked_policy,
    first_actions,
    pack_arrows,
    unpack_arrows,
)
from gridlab.core.mdp.results import StateValues

DATA = Path(__file__).parents[2] / "data"
BEST = [[2, 2, 2, 0], [1, 0, 1, 0], [1, 8, 8, 8]]
"""The published policy of the 4×3 world, as arrows."""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("policies")


@pytest.fixture(scope="module")
def samples(folder):
    for kind in ("csv", "json"):
        gridlab.export_policy(gridlab.solve(four_by_three()), folder / f"best.{kind}")
    return {kind: (folder / f"best.{kind}").read_text("utf-8") for kind in ("csv", "json")}


def read(folder, text, world=None):
    (folder / "mine.dat").write_bytes(text.encode())
    return gridlab.read_policy(folder / "mine.dat", world or four_by_three()).arrows.tolist()


def result_of(problem, policy):
    """With made-up values, since only the files are under test."""
    policy, rng = checked_policy(problem, policy), np.random.default_rng(0)
    allowed = unpack_arrows(all_arrows(problem.mdp), problem.mdp.n_actions)
    q = np.where(allowed, rng.normal(size=allowed.shape), np.nan)
    first = first_actions(policy.arrows)
    if policy.chances is not None:
        first = np.where(first < 0, -1, policy.chances.argmax(axis=1))
    values = StateValues(rng.normal(size=len(q)), first, policy.arrows, q, policy.chances)
    verdict = gridlab.Verdict("converged", "Done.")
    return gridlab.Solution(
        world=problem, method="auto", settings={}, by_state=values, mixed=True, verdict=verdict
    )


@pytest.mark.parametrize("kind", ["csv", "json", "npz", "txt"])
@settings(max_examples=25)
@given(rich_worlds() | tables().map(lambda drawn: drawn[0]), st.integers(0, 9), st.booleans())
def test_any_policy_and_values_survive_export_and_import(folder, kind, problem, seed, uneven):
    allowed = unpack_arrows(all_arrows(problem.mdp), problem.mdp.n_actions)
    weights = np.random.default_rng(seed).integers(1, 4, allowed.shape) * allowed
    weights[weights < weights.max(axis=1, keepdims=True) - 1] = 0
    policy = gridlab.Policy(pack_arrows(weights > 0))
    if uneven and kind != "txt":
        policy = gridlab.Policy.from_chances(weights / weights.sum(axis=1, keepdims=True).clip(1))
    result = result_of(problem, policy)
    gridlab.export_policy(result, folder / f"any.{kind}")
    again = checked_policy(problem, gridlab.read_policy(folder / f"any.{kind}", problem))
    np.testing.assert_array_equal(again.arrows, policy.arrows)
    if policy.chances is not None:
        np.testing.assert_allclose(again.chances, policy.chances)
    values = read_values(folder / f"any.{kind}", problem)
    if kind == "txt":
        read, states = values.utilities.ravel(), np.flatnonzero(all_arrows(problem.mdp))
        np.testing.assert_allclose(read[states], result.by_state.utilities[states], atol=5e-4)
    else:
        np.testing.assert_array_equal(values.utilities.ravel(), result.by_state.utilities)
        np.testing.assert_array_equal(values.q.ravel(), result.by_state.q.ravel())


def test_policy_files_of_the_first_release_open_whole():
    world, best = gridlab.load(DATA / "format-1.toml"), [[1, 2, 4, 0], [1, 0, 2, 0], [1, 8, 0, 0]]
    assert gridlab.read_policy(DATA / "format-1-policy.csv", world).arrows.tolist() == best
    best[0][0] = 15  # text shows ties, as on this portal
    assert gridlab.read_policy(DATA / "format-1-policy.txt", world).arrows.tolist() == best
    random = gridlab.read_policy(DATA / "format-1-policy.json", four_by_three())
    np.testing.assert_array_equal(random.arrows, 15 * (np.array(BEST) > 0))
    for kind in ("csv", "txt"):
        values = read_values(DATA / f"format-1-policy.{kind}", world)
        assert values.utilities[1, 2] == pytest.approx(9.929, abs=1e-3)


@pytest.mark.parametrize(
    "text",
    [
        "→ → → *\n↑ # ↑ *\n↑ ← ← ←",
        ">>>G\n^ ^H\n^<<<",
        "My best policy\nR\tR\tR\t+1\nU\t\tU\t-1\nU\tL\tL\tL",
        "| E | E | E | . |\n| N | X | N | . |\n| N | W | W | W |",
        "right,right,right,exit\nup,wall,up,exit\nup,left,left,left",
        "[['>', '>', '>', '.'], ['^', None, '^', '.'], ['^', '<', '<', '<']]",
        "R R R U U U U U U L L L",
        "\n".join("RRRUUUUUULLL"),
    ],
)
def test_a_grid_or_a_list_of_actions_reads(folder, text):
    assert read(folder, text) == BEST


LAKE_BEST = [0, 3, 3, 3, 0, 0, 0, 0, 3, 1, 0, 0, 0, 2, 1, 0]
"""The policy that is widely posted for the 4×4 lake, which arrives 14 times in 17."""


@pytest.mark.parametrize(
    "text",
    [
        str(LAKE_BEST),
        str(np.array(LAKE_BEST, float)),
        str(np.reshape(LAKE_BEST, (4, 4))),
        json.dumps(dict(enumerate(LAKE_BEST))),
        json.dumps(np.eye(4)[LAKE_BEST].tolist()),
        "state,action\n" + "".join(f"{s},{a}\n" for s, a in enumerate(LAKE_BEST)),
        "[[0, 3, 3, 3], [0, -1, 0, -1], [3, 1, 0, -1], [-1, 2, 1, -1]]",
    ],
)
def test_a_numbering_is_asked_for_and_then_obeyed(tmp_path, text):
    lake = gridlab.load("frozen-lake").replace(discount=1)
    (tmp_path / "posted").write_text(text)
    with pytest.raises(GridlabError, match="--numbering frozen-lake"):
        gridlab.read_policy(tmp_path / "posted", lake)
    for numbering in ("frozen-lake", "left,down,right,up"):
        policy = gridlab.read_policy(tmp_path / "posted", lake, numbering)
        assert gridlab.evaluate(lake, policy).start_utility == pytest.approx(14 / 17)


def test_a_policy_is_exported_in_frozen_lakes_numbers(tmp_path):
    lake = gridlab.load("frozen-lake")
    policy = gridlab.read_policy(LAKE_BEST, lake, "frozen-lake")
    gridlab.export_policy(result_of(lake, policy), tmp_path / "p.json", numbering="frozen-lake")
    rows = json.loads((tmp_path / "p.json").read_text())["policy"]
    assert np.maximum(0, rows).ravel().tolist() == LAKE_BEST
    assert (gridlab.read_policy(tmp_path / "p.json", lake).arrows == policy.arrows).all()


@pytest.mark.parametrize(
    "text",
    ["State;Action\ncool;Fast\nwarm;slow", '{"cool": "fast", "warm": "slow"}', "fast slow -"],
)
def test_a_tables_policy_goes_by_its_names(folder, text):
    assert read(folder, text, gridlab.load("racing-car")) == [2, 1, 0]


@given(st.sampled_from(["up", "→", "NE", "1", "L"]), st.sampled_from("-+?!x7↓*"), st.booleans())
def test_no_character_of_an_action_is_dropped(word, extra, before):
    def arrows(text):
        return gridlab.read_policy([[text, -1]], sketch("S+", actions="king")).arrows.tolist()

    with suppress(GridlabError):
        assert arrows(extra + word if before else word + extra) != arrows(word)


HABITS = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "indented": lambda text: "  " + text.replace("\n", "\n  "),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "blank lines": lambda text: "\n\n" + text.replace("\n", "\n\n"),
}


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("kind", ["csv", "json"])
def test_a_file_reads_the_same_however_it_was_saved(folder, samples, kind, habit):
    assert read(folder, HABITS[habit](samples[kind])) == BEST


@pytest.mark.parametrize("habit", ["crlf", "indented", "trailing spaces"])
def test_a_tables_text_reads_the_same_however_it_was_saved(folder, habit):
    car = gridlab.load("racing-car")
    gridlab.export_policy(gridlab.solve(car), folder / "car.txt")
    assert read(folder, HABITS[habit]((folder / "car.txt").read_text("utf-8")), car) == [2, 1, 0]
    assert read_values(folder / "mine.dat", car).utilities.tolist() == [3.5, 2.5, 0]


@pytest.mark.parametrize("indent", [None, 2, 4])
def test_json_reads_the_same_in_another_layout(folder, samples, indent):
    assert read(folder, json.dumps(json.loads(samples["json"]), indent=indent)) == BEST


@pytest.mark.parametrize("delimiter", ";\t")
def test_a_policy_reads_the_same_after_a_spreadsheet(folder, samples, delimiter):
    header, *rows = csv.reader(io.StringIO(samples["csv"]))
    shuffled = [["My policy"], [], header, *rows[:5:-1], [""] * len(header), *rows[:6]]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(
        [cell.upper().replace(".", ",") for cell in reversed(row)] for row in shuffled
    )
    assert read(folder, text.getvalue()) == BEST


@pytest.mark.parametrize(
    "text",
    [
        "x,y,action\n1,1,right\n2,1,up left",
        "Action;Y;X\n1,0;1,0;1,0\n↑←;1;2\n;1;3",
        '[["R", "north west", null]]',
        '{"Policy": [[1, "0 3", -1]]}',
    ],
)
def test_a_typed_policy_reads(folder, text):
    assert read(folder, text, sketch("S.+")) == [[2, 9, 0]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x,y,action\n1,1,rigth", ["line 2", "'rigth'", "up, right"]),
        ("x,y,action\n\n0,1,up", ["line 3", "'0'", "from 1"]),
        ("x,y,action\nnan,1,up", ["line 2", "'nan'"]),
        ("x,y,action\n4,1,up", ["line 2", "(4,1)", "another world"]),
        ("x,y,action\n1,1,up\n1,1,down", ["line 3", "Keep one"]),
        ("x,y,action\n1,1,up", ["(2,1)", "no action"]),
        ("x,y,move\n1,1,up", ["x, y and action"]),
        ("x,y,action,action", ["line 1", "Two columns"]),
        ("[[1, 1, 1]]", ["--numbering"]),
        ("S → *", ["(1,1)", "'S'"]),
        ("[[1, 1]]", ["2×1", "3×1"]),
        ("[[1, 1, -1], [1]]", ["row 2"]),
        ("[[1, 4, -1]]", ["(2,1)", "'4'"]),
        ('{"policy": [[1, 1, -1]],}', ["JSON", "line 1"]),
        ('// mine\n{"policy": [[1, 1, -1]]}', ["not valid JSON"]),
        ('{"utilities": []}', ['no "policy"']),
        ('{"policy": [[1, 1, -1]], "mixed": true, "arrows": [[1, 1, 0]]}', ["disagree"]),
    ],
)
def test_a_fault_gets_a_message_with_the_file_and_place(folder, text, words):
    with pytest.raises(GridlabError) as caught:
        read(folder, text, sketch("S.+"))
    assert [word for word in ["mine.dat", *words] if word not in str(caught.value)] == []


@pytest.mark.parametrize("kind", ["csv", "json"])
@given(
    st.floats(0, 1),
    st.integers(0, 20),
    st.one_of(st.text(max_size=3), st.sampled_from([*'\n",;[]{}', "9" * 5000, "null"])),
)
def test_a_damaged_file_is_a_whole_policy_or_a_message(folder, samples, kind, where, cut, piece):
    at = int(where * len(samples[kind]))
    try:
        arrows = read(folder, samples[kind][:at] + piece + samples[kind][at + cut :])
    except GridlabError as error:
        assert len(str(error)) < 500
    else:
        np.testing.assert_array_equal(np.array(arrows) > 0, np.array(BEST) > 0)


@pytest.mark.parametrize(
    "text",
    [
        "{(1, 1): 'up', (2, 1): 'right'}",
        "(1,1): up\nπ(2,1) = →",
        "Best policy: [0 1 0]",
        "array([0, 1, 0], dtype=int64)",
        "tensor([0., 1., 0.])",
        "(np.int64(0), np.int64(1), np.int64(0))",
        "{0: 0, 1: 1}",
        "⬆\ufe0f ➡\ufe0f 🏁",
        r"$\uparrow$ & $\rightarrow$ & +1 \\",
    ],
)
def test_a_policy_reads_as_a_program_or_a_slide_shows_it(tmp_path, text):
    (tmp_path / "shown").write_text(text, "utf-8")
    policy = gridlab.read_policy(tmp_path / "shown", sketch("S.+"), "gridlab")
    assert policy.arrows.tolist() == [[1, 2, 0]]


@pytest.mark.parametrize("text", ["cool: fast\nwarm: slow", "{'cool': 'fast', 'warm': 'slow'}"])
def test_a_tables_policy_may_pair_names(folder, text):
    assert read(folder, text, gridlab.load("racing-car")) == [2, 1, 0]


@pytest.mark.parametrize("wall", ["WALL", "x", "-"])
def test_any_word_may_stand_on_a_wall_among_values(tmp_path, wall):
    (tmp_path / "values").write_text(f"0.5 {wall} +1")
    utilities = read_values(tmp_path / "values", sketch("S#+")).utilities
    np.testing.assert_array_equal(utilities, [[0.5, np.nan, 1]])
    with pytest.raises(GridlabError, match=r"\(2,1\)"):
        read_values(tmp_path / "values", sketch("S.+"))


@pytest.mark.parametrize("suffix", ["json", "npz"])
def test_four_situations_of_four_by_four_are_not_taken_for_chances(suffix, tmp_path):
    world = sketch("c..+ / .#.- / ...c / S...", {"c": gridlab.Cell(coin=1)})
    best, path = gridlab.solve(world), tmp_path / f"best.{suffix}"
    gridlab.export_policy(best, path)
    read = gridlab.evaluate(world, gridlab.read_policy(path, world))
    assert read.by_state.policy.tolist() == best.by_state.policy.tolist()


def test_the_rows_in_the_recipe_of_a_text_export_are_not_its_header(tmp_path):
    table = gridlab.parse("s,a,s_next,p,r\nX,go,Y,1,0\nX,wait,X,1,0\nY,go,S,1,1\nS,go,A,1,1")
    gridlab.export_policy(gridlab.solve(table), tmp_path / "best.txt")
    read = gridlab.read_policy(tmp_path / "best.txt", table)
    assert gridlab.evaluate(table, read).start_utility == pytest.approx(0.95 + 0.95**2)
