"""`gridlab explain`: one state's Bellman equation, with its numbers."""

import dataclasses
from typing import Any

import click

from gridlab.app.cli.method_options import chosen_policy
from gridlab.app.cli.options import count_option
from gridlab.app.cli.output import json_option, print_json, print_lines
from gridlab.app.cli.progress import progress
from gridlab.app.cli.world_options import chosen_world, world_options
from gridlab.core import api
from gridlab.core.analysis import bellman
from gridlab.core.formats.display.description import describe_world
from gridlab.core.formats.notation import EVALUATION, one_line
from gridlab.core.formats.policies.sources import state_named
from gridlab.core.support.numbers import counted


@click.command(short_help="Show a state's Bellman equation.")
@click.option("--policy", metavar="NAME|FILE", help="Explain this policy, and not the best one.")
@count_option("--sweeps", 0, "Use the utilities after N sweeps, not the exact ones.")
@json_option
@world_options
@click.argument("state", metavar="STATE")
def explain(state: str, sweeps: int | None, **options: Any) -> None:
    """Work out each action's value in STATE, which is a cell X,Y or a table's state.

    \b
    Examples:
      gridlab explain 4x3 3,1
      gridlab explain corners 2,4 --policy random --sweeps 2
      gridlab explain dungeon "2,1 [red key]"
      gridlab explain racing-car cool --discount 0.5
    """
    problem = chosen_world(options)
    name = problem.layout.name(state_named(problem, state.strip()))
    policy = options["policy"] and chosen_policy(options["policy"], problem, options)
    with progress("Solving"):
        if sweeps is None:
            result = api.evaluate(problem, policy) if policy else api.solve(problem)
        elif policy:
            result = api.solve(problem, EVALUATION, policy=policy, sweeps=sweeps)
        else:
            result = api.solve(problem, "value-iteration", sweeps=sweeps)
    equation = bellman.explain(problem, name, result)
    if options["as_json"]:
        print_json(dataclasses.asdict(equation))
        return
    which = "exact U" if sweeps is None else f"U after {counted(sweeps, 'sweep')}"
    title = f"Each action's Σ p × (r + γ × U(s′)) in {equation.name}, with the {which}"
    lines = [title, *str(equation).split("\n")]
    print_lines([describe_world(problem), "", *map(one_line, lines)])
