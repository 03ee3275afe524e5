"""MDPs that are not grids. Expected values are worked by hand, published, or found by `values`."""

import csv
import io

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sketch import four_by_three, sketch
from strategies import rich_worlds

import gridlab
from gridlab import Cell, GridlabError
from gridlab.core.formats.tables.writing import table_text

CAR = """s,a,s_next,p,r
cool,slow,cool,1,1
cool,fast,cool,0.5,2
cool,fast,warm,0.5,2
warm,slow,cool,0.5,1
warm,slow,warm,0.5,1
warm,fast,overheated,1,-10
"""
FORMS = {
    "a BOM and CRLF": "\ufeff" + CAR.replace("\n", "\r\n"),
    "semicolons": "sep=;\n" + CAR.replace(",", ";").replace(".", ","),
    "tabs and a true minus": CAR.replace(",", "\t").replace("-", "−"),
    "spaces": CAR.replace(",", "  "),
    "padded": CAR.replace(",", " , "),
    "a title and empty rows": "Racing, week 3\n,,,,\n" + CAR.replace("\n", "\n,,,,\n"),
    "the book's titles": CAR.replace("s,a,s_next,p,r", 'State,Action,s′,"T(s,a,s\')",Reward'),
    "a row for the terminal": CAR + "overheated,-,,,\n",
    "a spaced sign": CAR.replace("-", "- "),
    "percentages": CAR.replace("0.5", "50%"),
    "fractions": CAR.replace("0.5", "1/2"),
    "columns reversed": "\n".join(",".join(row.split(",")[::-1]) for row in CAR.split()),
    "a column of notes": CAR.replace("\n", ",note\n"),
    "the header again": CAR.replace("warm,slow,cool", "s,a,s_next,p,r\n# warm\nwarm,slow,cool"),
    "markdown": "".join(f"| {row} |\n" for row in CAR.replace(",", " | ").splitlines()).replace(
        "\n", "\n|---|---|---|---|---|\n", 1
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_reads_the_same_however_it_was_saved(form):
    assert gridlab.parse(FORMS[form]).same_problem(gridlab.parse(CAR))


def test_a_title_may_give_the_discount():
    assert gridlab.parse(f"Racing, gamma = 0.5\n{CAR}").discount == 0.5


def test_an_outcome_that_is_done_ends_the_episode():
    table = gridlab.parse("s,a,s_next,p,r,done\nA,go,B,1,3,TRUE\nB,go,B,1,1,FALSE")
    assert gridlab.solve(table).utilities == pytest.approx([3, 20])


def test_the_racing_car_has_its_published_values():
    assert gridlab.parse(CAR).discount == 0.95
    for car in (gridlab.parse(CAR).replace(discount=0.5), gridlab.load("racing-car")):
        two = gridlab.solve(car, "value-iteration", sweeps=2)
        best = gridlab.solve(car)
        assert two.utilities.tolist() == [2.75, 1.75, 0]
        assert best.utilities == pytest.approx([3.5, 2.5, 0])
        assert (best.action("cool"), best.start_utility) == ("fast", pytest.approx(3.5))


def test_the_gambler_has_the_chances_of_bold_play():
    best = gridlab.solve(gridlab.load("gambler"))
    chances = [best.utility(capital) for capital in (25, 50, 75, 99)]
    assert chances == pytest.approx([0.16, 0.4, 0.64, 0.964333], abs=1e-6)


def test_taxi_ends_at_the_drop_off_and_begins_in_300_states():
    taxi = gridlab.from_gymnasium(gymnasium.make("Taxi-v4"), discount=1)
    best = gridlab.solve(taxi)
    assert (best.utilities.shape, len(taxi.mdp.starts)) == ((500,), 300)
    assert best.start_utility == pytest.approx(7.93)


def test_starts_can_be_named_in_the_file():
    text = CAR.replace(",r\n", ",r,start\n") + "cool,,,,,1\nwarm,,,,,3\n"
    best = gridlab.solve(gridlab.parse(text).replace(discount=0.5))
    assert best.start_utility == pytest.approx((3.5 + 3 * 2.5) / 4)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("warm,0.5,1", "warm,0.4,1", "line 5.*'slow'.*'warm' sum to 0.9"),
        ("cool,0.5,2", "cool,-0.5,2", "line 3.*from 0 to 1"),
        ("cool,0.5,2", "cool,0,5,2", "line 3.*more columns"),
        ("warm,slow,warm", ",slow,warm", "line 6: Its s is empty"),
        ("1,-10", "1,", "line 7: Its r is empty"),
        ("1,-10", "1,(10)", r"line 7: '\(10\)' is not a number"),
        ("fast,warm", "fast,Warm", "line 4: 'Warm' has no rows.*'warm'"),
        ("cool,slow", "COOL,slow", "line 2: 'COOL' is never reached.*'cool'"),
        (",p,", ",weight,", "needs all of the columns"),
        (",a,", ",note,", "give every row the same action"),
        (",p,", ",p,prob,", "Two columns"),
    ],
)
def test_a_fault_names_its_row(old, new, cause):
    with pytest.raises(GridlabError, match=cause):
        gridlab.parse(CAR.replace(old, new))


def test_rows_with_no_header_are_told_which_they_need():
    with pytest.raises(GridlabError, match="put the line s,a,s_next,p,r above it"):
        gridlab.parse(CAR.partition("\n")[2])


P = np.array([[[1, 0, 0], [0.5, 0.5, 0], [0, 0, 0]], [[0.5, 0.5, 0], [0, 0, 1], [0, 0, 0]]])
R = np.array([[1, 2], [1, -10], [0, 0]])
EACH = np.repeat(R.T[..., None], 3, axis=2)


@pytest.mark.parametrize("p", [P, P.tolist(), [*map(sparse.csr_matrix, P)], sparse.coo_array(P)])
@pytest.mark.parametrize("r", [R, sparse.csr_array(R), EACH, [*map(sparse.csc_matrix, EACH)]])
def test_arrays_are_taken_dense_or_sparse(p, r):
    best = gridlab.solve(gridlab.from_arrays(p, r, discount=0.5))
    assert best.utilities == pytest.approx([3.5, 2.5, 0])


@pytest.mark.parametrize(
    ("p", "r", "cause"),
    [
        (P.swapaxes(0, 1), R, r"\(2, 3\)"),
        (P, R.T, r"R is \(2, 3\)"),
        (P * 0.9, R, "sum to 0.9"),
        (P, R * np.nan, "nan"),
        (None, R, "must be"),
    ],
)
def test_bad_arrays_get_a_message(p, r, cause):
    with pytest.raises(GridlabError, match=cause):
        gridlab.from_arrays(p, r)


def values(text, discount):
    """Value iteration on the rows themselves, as a teacher's own program would do it."""
    rows = [
        (r["s"], r["a"], r["s_next"], float(r["p"]), float(r["r"]))
        for r in csv.DictReader(io.StringIO(text))
    ]
    u = {}
    for _ in range(40):
        q = {}
        for s, a, s_next, p, r in rows:
            q[s, a] = q.get((s, a), 0) + p * (r + discount * u.get(s_next, 0))
        u = {}
        for (s, _), value in q.items():
            u[s] = max(u.get(s, value), value)
    return u


@settings(max_examples=25)
@given(rich_worlds(discounts=st.just(0.5)))
def test_any_world_as_a_table_has_the_same_values(world):
    if len(world.starts) and world.mdp.n_states < 100:
        text, best = table_text(world), gridlab.solve(world)
        shown = map(world.layout.show, range(world.mdp.n_states))
        expected = dict(zip(shown, best.by_state.utilities, strict=True))
        found = values(text, 0.5)
        assert found == pytest.approx({s: expected[s] for s in found}, abs=1e-4)
        again = gridlab.solve(gridlab.parse(text))
        assert again.start_utility == pytest.approx(best.start_utility, abs=1e-4)


@pytest.mark.parametrize(
    ("world", "start"),
    [
        (four_by_three(), 0.705308),
        (sketch("..g+ / .#.. / S...", {"g": Cell(ghost=-1)}, discount=1), 0.429899),
        (sketch("...+ / .#.- / S..c", {"c": Cell(coin=0.5)}, discount=1), 0.723970),
    ],
)
def test_a_world_saved_as_csv_is_its_table(tmp_path, world, start):
    gridlab.save(world, tmp_path / "world.csv")
    table = gridlab.load(tmp_path / "world.csv")
    assert gridlab.solve(table).start_utility == pytest.approx(start, abs=1e-6)


def test_names_survive_saving_and_are_no_formulas(tmp_path):
    table = gridlab.parse('s,a,s_next,p,r\n=1+1,@x,-3,1,0\n-3,"a, é",end,1,2\n')
    gridlab.save(table, tmp_path / "t.csv")
    assert "\n'=1+1,'@x,-3," in (tmp_path / "t.csv").read_text("utf-8-sig")
    assert gridlab.load(tmp_path / "t.csv").same_problem(table)
