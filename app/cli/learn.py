"""`gridlab learn`: run a learner."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from gridlab.app.cli.destinations import keep_input
from gridlab.app.cli.method_options import chosen_method, chosen_settings, setting_options
from gridlab.app.cli.options import Options, count
from gridlab.app.cli.output import Extra, deliver, json_alone, output_options
from gridlab.app.cli.pictures import Pictures, picture_options
from gridlab.app.cli.progress import progress
from gridlab.app.cli.quality import quality_extra
from gridlab.app.cli.world_options import chosen_world, world_options
from gridlab.core.api import DEFAULT_EPISODES
from gridlab.core.formats.episodes.given import MAX_CHARACTERS, parse_episodes
from gridlab.core.formats.text import aligned
from gridlab.core.learners.agents.agent import load_agent
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.learners.machinery.update import figure, show_action
from gridlab.core.mdp.method import Method
from gridlab.core.registry import LEARNERS
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import located, read_text
from gridlab.core.world.cell import show_cell

_UPDATES_TOLD = 1000

_EXAMPLES = """\b
Examples:
  gridlab learn 4x3
  gridlab learn cliff --method sarsa --alpha 0.5 --epsilon 0.1 --episodes 500
  gridlab learn 4x3 --method passive-td --policy random --steps 1e6
  gridlab learn 4x3 --plot returns.png --plot utility=utilities.svg --gif robot.gif
  gridlab learn 4x3 --given exam.csv --alpha 0.5 --q
  gridlab learn 4x3 --agent my_agent.py --set epsilon=0.05
  gridlab methods sarsa    # the settings that one method has
"""


@click.command(epilog=_EXAMPLES, short_help="Learn from experience.")
@click.option("--method", metavar="NAME", help=f"{', '.join(LEARNERS)}. [default: q-learning]")
@click.option("--agent", metavar="FILE", help="Run your own Python agent in place of a method.")
@click.option("--episodes", metavar="N", help=f"How many to run. [default: {DEFAULT_EPISODES}]")
@click.option("--steps", metavar="N", help="Stop after this many steps.")
@click.option(
    "--given",
    metavar="FILE",
    help="Learn from these rows of s, a, r, s′ or lists of cells, and show each update. "
    "Any --episodes or --steps are run after them.",
)
@output_options()
@picture_options()
@world_options()
@setting_options(LEARNERS.values())
@click.option(
    "--set", "assignments", metavar="NAME=VALUE", multiple=True, help="A setting of your agent."
)
def learn(**options: Any) -> None:
    """Let a robot learn in WORLD, which is a built-in name or a file, and show its estimates."""
    world = chosen_world(options)
    episodes, steps = (count(name, options[name]) for name in ("episodes", "steps"))
    with json_alone(options):
        method = _method(options)
        settings = chosen_settings(method, LEARNERS.values(), options, world)
        if options["assignments"] and options["agent"] is None:
            raise GridlabError(
                "--set is for an agent's settings. Give a method's like --alpha 0.5."
            )
        settings |= dict(map(_assignment, options["assignments"]))
        with progress("Learning") as state:
            run = method.start(world, settings)
            pictures = Pictures(options, run)
            extras = [] if options["given"] is None else [_feed(run, options, pictures.sample)]
            if extras and episodes is None and steps is None:
                steps = 0
            result = pictures.train(run, episodes, steps, state.learning)
    deliver(result, pictures, options, quality_extra(result), *extras)


def _method(options: Options) -> Method[LearnerRun]:
    if options["agent"] is None:
        return chosen_method("learn", options["method"] or "q-learning", LEARNERS)
    if options["method"]:
        raise GridlabError("Give --method or --agent, not both. To run both, use: gridlab compare")
    return load_agent(Path(options["agent"]))


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise GridlabError(f"--set: Write it like epsilon=0.1, not {text!r:.40}.")
    return name.strip().replace("-", "_"), value


def _feed(run: LearnerRun, options: Options, sample: Callable[[], None]) -> Extra:
    """Learn from the given episodes, and tell each update and any model that they lead to."""
    path = options["given"]
    keep_input(path, options)
    with located(path):
        rows = parse_episodes(read_text(path, MAX_CHARACTERS), run.world)
    updates, lines = [], ["", "Updates"]
    for number, row in enumerate(rows[:_UPDATES_TOLD], 1):
        run.feed(row)
        sample()
        if update := run.last_update:
            updates.append({"experience": update.experience, "arithmetic": update.lines})
            lines += [f"{number}. {update.experience}", *(f"   {line}" for line in update.lines)]
    if rest := rows[_UPDATES_TOLD:]:
        run.feed_all(rest)
        lines.append(f"… and {len(rest):,} more")
    model = run.transitions()
    if model is not None:
        table = [
            [
                show_cell(t.s),
                show_action(t.a),
                show_cell(t.s_next) if t.s_next else "end",
                *map(figure, (t.count, t.probability, t.reward)),
            ]
            for t in model
        ]
        header = ["s", "a", "s′", "count", "P", "reward"]
        lines += ["", "The model that the given episodes make", *aligned([header, *table])]
    return Extra(lines, {"updates": updates, "model": model and [vars(t) for t in model]})
