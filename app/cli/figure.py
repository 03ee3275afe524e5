"""`gridlab figure`: a figure of the course, or one of your own."""

from pathlib import Path
from typing import Any

import click

from gridlab.app.cli.compare import watch
from gridlab.app.cli.destinations import destination_option, force_option, refusal_to_replace
from gridlab.app.cli.output import print_lines, print_list
from gridlab.app.cli.pictures import look_options, prepare_drawing, save_picture
from gridlab.app.cli.progress import progress
from gridlab.app.figures.choices import CHART_FORMATS
from gridlab.core.experiment.comparison import Comparison
from gridlab.core.experiment.figure_files import CourseFigure, figure_names, load_figure
from gridlab.core.experiment.files import ComparisonRecipe
from gridlab.core.experiment.variants import parse_settings
from gridlab.core.formats.notation import one_line
from gridlab.core.series.chart_file import Repeatable
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import write_text


@click.command(short_help="Make a figure of the course, or list them.")
@click.argument("source", metavar="[FIGURE]", required=False)
@click.argument("words", metavar="[KEY=VALUES]...", nargs=-1)
@destination_option("output", (), (*CHART_FORMATS, ".toml"), "the picture, its points or its file")
@click.option(
    "--no-caption", is_flag=True, help="Leave the title and the sentence off the picture."
)
@look_options
@force_option
def figure(source: str | None, words: tuple[str, ...], **options: Any) -> None:
    """Make FIGURE, which is a built-in name or a figure file. With none, list the built-in ones.

    KEY=VALUES changes a setting, a rule such as the discount, or a key such as seeds.

    \b
    Examples:
      gridlab figure
      gridlab figure cliff --output cliff.png
      gridlab figure dyna-maze planning_steps=0,1,10 seeds=200 --output dyna.pdf
      gridlab figure cliff --output mine.toml
      gridlab figure mine.toml --output mine.svg
    """
    paths = [path for _, path in options["output"]]
    if source is None:
        if paths:
            raise GridlabError("Name a figure, as in: gridlab figure cliff --output cliff.png")
        figures = map(load_figure, figure_names())
        print_list([(str(each.source), each.heading) for each in figures])
        return
    for word in words:
        if "=" not in word:
            raise GridlabError(f"Write a change like alpha=0.5, not {word!r:.40}.")
    course = load_figure(source).edited(parse_settings(words))
    copies = [path for path in paths if path.lower().endswith(".toml")]
    _copy(course, copies, bool(words), options["force"])
    wanted = [each for each in options["output"] if each.path not in copies]
    if copies and not wanted:
        return
    if course.planner and not wanted:
        raise GridlabError("This figure is only a picture. Name its file, like --output figure.png")
    # Qt may be missing, and a planner's figure needs it even for its points.
    prepare_drawing({"plot": wanted, "board": course.planner})
    print_lines([one_line(course.heading), one_line(course.see)])
    caption = "" if options["no_caption"] else course.caption

    def save(subject: Any, recipe: Repeatable) -> None:
        for _, path in wanted:
            save_picture(subject, path, recipe, options, caption)

    def deliver(comparison: Comparison) -> None:
        view = course.measure, course.against, course.early
        save(course.chart(comparison), ComparisonRecipe(comparison, course.world_source, *view))
        click.echo(f"\n{comparison.text(course.measure)}")

    if course.planner:
        from gridlab.app.figures.sweeps import sweeps_figure

        with progress("Sweeping"):
            drawn = sweeps_figure(course)
        save(drawn.chart or drawn.figure, drawn.recipe)
    else:
        watch(course.design(), deliver)


def _copy(course: CourseFigure, paths: list[str], is_edited: bool, force: bool) -> None:
    for path in paths:
        if is_edited:
            raise GridlabError("A copy is of the file as it stands. Make your changes in the copy.")
        if Path(path).exists() and not force:
            raise refusal_to_replace(path, "work of yours")
        write_text(path, course.text)
