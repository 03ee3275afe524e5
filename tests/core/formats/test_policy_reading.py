import csv
import io
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sketch import four_by_three, sketch
from strategies import worlds_with_policies

import gridlab
from gridlab import GridlabError
from gridlab.core.world.legacy_policy import as_arrows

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


@pytest.mark.parametrize("kind", ["csv", "json"])
@settings(max_examples=25)
@given(worlds_with_policies(discounts=st.just(0.5)))
def test_any_policy_survives_export_and_import(folder, kind, case):
    world, policy = case
    gridlab.export_policy(gridlab.evaluate(world, policy), folder / f"any.{kind}")
    again = gridlab.read_policy(folder / f"any.{kind}", world)
    np.testing.assert_array_equal(again.arrows, as_arrows(world, policy))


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
        ("[[1, 1, 1]]", ["(3,1)", "terminal", "another world"]),
        ("[[1, 1]]", ["2×1", "3×1"]),
        ("[[1, 1, -1], [1]]", ["row 2"]),
        ("[[1, 4, -1]]", ["row 1", "'4'"]),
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
