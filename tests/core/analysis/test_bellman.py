import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from sketch import four_by_three, sketch
from strategies import worlds

import gridlab
from gridlab import Cell, GridlabError, World
from gridlab.core.registry import PLANNERS


def test_the_books_equation_for_the_start_of_four_by_three():
    world = four_by_three()
    equation = gridlab.explain(world, (1, 1), oracle.best_utilities(world))
    up = equation.actions[0]
    assert [(o.lands, o.bumped) for o in up.outcomes] == [
        ((1, 2), False),
        ((1, 1), True),
        ((2, 1), False),
    ]
    assert [o.chance for o in up.outcomes] == pytest.approx([0.8, 0.1, 0.1])
    assert [action.best for action in equation.actions] == [True, False, False, False]
    lines = str(equation).splitlines()
    assert lines[0] == (
        "up    0.8 × (−0.04 + 1 × 0.762) + 0.1 × (−0.04 + 1 × 0.705) + "
        "0.1 × (−0.04 + 1 × 0.655) = 0.705  best"
    )
    assert lines[-1] == "U(1,1) = 0.705"


@settings(max_examples=50)
@given(worlds())
def test_every_equation_adds_up_to_the_oracles_values(world):
    utilities, q = oracle.best_utilities(world), oracle.best_q(world)
    for at in oracle.all_cells(world):
        equation, place = gridlab.explain(world, at, utilities), oracle.place(world, at)
        gamble = any(np.isnan(action.q) for action in equation.actions)
        if not gamble:
            assert equation.backup == pytest.approx(utilities[place], abs=1e-6, nan_ok=True)
        for action in equation.actions:
            assert sum(o.chance for o in action.outcomes) == pytest.approx(1)
            total = sum(o.chance * o.value for o in action.outcomes)
            assert action.q == pytest.approx(total, nan_ok=True)
            assert np.isnan(action.q) or action.q == pytest.approx(
                q[place][action.action], abs=1e-6
            )


def test_a_fall_is_worth_the_mean_of_the_starts():
    world = sketch("S.CS", {"C": Cell(cliff=True, reward=-10)}, noise=0, discount=0.5)
    (fall,) = gridlab.explain(world, (2, 1), [[2, 0, 0, 6]]).actions[1].outcomes
    assert (fall.fell, fall.lands, fall.utility) == (True, (3, 1), 4)
    assert fall.value == pytest.approx(-10.04 + 2)


def test_a_run_can_be_explained_between_its_sweeps():
    world = four_by_three(discount=0.9, living_reward=0)
    run = PLANNERS["value-iteration"].start(world)
    run.advance(2)
    equation = gridlab.explain(world, (3, 3), run.utilities_at)
    assert (equation.utility, equation.backup) == pytest.approx((0.72, 0.7848))


def test_only_the_neighbours_of_a_cell_are_looked_up():
    asked = []

    def utilities(cells):
        asked.extend(cells)
        return np.zeros(len(cells))

    assert gridlab.explain(World.blank(2048, 2048), (7, 9), utilities).backup == pytest.approx(
        -0.04
    )
    assert len(set(asked)) == 5


@pytest.mark.parametrize(
    ("at", "utilities", "message"),
    [((5, 1), np.zeros((3, 4)), "off the 4×3 grid"), ((1, 1), np.zeros((4, 3)), "3 rows of 4")],
)
def test_bad_input_is_named(at, utilities, message):
    with pytest.raises(GridlabError, match=message):
        gridlab.explain(four_by_three(), at, utilities)


def test_a_policys_backup_is_its_mean_and_not_the_max():
    corners = gridlab.load("corners")
    results = [gridlab.solve(corners, "policy-evaluation", sweeps=k) for k in range(3)]
    backups = [gridlab.explain(corners, (2, 4), r.utilities, "random").backup for r in results]
    assert backups == [-1, -1.75, -2.4375]
    assert str(gridlab.explain(corners, (2, 4), results[1])).endswith("+ 0.25 × −1.000 = −1.750")


def test_an_equation_averages_over_a_ghosts_moves():
    world = sketch("S.g.", {"g": gridlab.Cell(ghost=-8)}, noise=0, living_reward=0)
    (outcome,) = gridlab.explain(world, (1, 1), np.ones_like).actions[1].outcomes
    assert (outcome.reward, outcome.lands) == (-4, (2, 1))
    with pytest.raises(gridlab.GridlabError, match="Pass a whole result"):
        gridlab.explain(world, (1, 1), np.zeros((1, 4)))


def test_a_table_is_explained_under_its_own_names():
    car = gridlab.load("racing-car").replace(discount=0.5)
    equation = gridlab.explain(car, "cool", gridlab.solve(car, "value-iteration", sweeps=1))
    assert str(equation).splitlines()[-1] == "U(cool) = 2.750"
    assert [a.name for a in equation.actions if a.best] == ["fast"]
