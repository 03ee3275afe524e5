"""Learning from given episodes, with each update told."""

from collections.abc import Callable

from gridlab.app.cli.destinations import keep_input
from gridlab.app.cli.options import Options
from gridlab.app.cli.output import Extra
from gridlab.core.formats.display.text import aligned
from gridlab.core.formats.episodes.given import MAX_CHARACTERS, parse_episodes
from gridlab.core.formats.notation import one_line
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.learners.machinery.update import figure
from gridlab.core.support.files import located, read_text

_UPDATES_TOLD = 1000


def feed_given(run: LearnerRun, options: Options, sample: Callable[[], None]) -> Extra:
    """What it returns tells each update, and any model that they lead to."""
    path, layout = options["given"], run.world.layout
    keep_input(path, options)
    with located(path):
        steps = parse_episodes(read_text(path, MAX_CHARACTERS), run.world, options["numbering"])
    updates, lines = [], ["", "Updates"]
    for number, step in enumerate(steps[:_UPDATES_TOLD], 1):
        run.feed(step)
        sample()
        if update := run.last_update:
            updates.append({"experience": update.experience, "arithmetic": update.lines})
            lines += [f"{number}. {update.experience}", *(f"   {line}" for line in update.lines)]
    if rest := steps[_UPDATES_TOLD:]:
        run.feed_all(rest)
        lines.append(f"… and {len(rest):,} more")

    def show(name: object) -> str:
        return "end" if name is None else layout.show(layout.state(name))

    model = run.transitions()
    if model is not None:
        table = [
            [show(t.s), t.action, show(t.s_next), *map(figure, (t.count, t.probability, t.reward))]
            for t in model
        ]
        header = ["s", "a", "s′", "count", "P", "reward"]
        lines += ["", "The model that the given episodes make", *aligned([header, *table])]
    fields = {"updates": updates, "model": model and [vars(t) for t in model]}
    return Extra([one_line(line) for line in lines], fields)
