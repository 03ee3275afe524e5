"""Going on from a workspace, and saving one."""

from contextlib import suppress
from dataclasses import replace

from gridlab.app.cli.destinations import check_destinations, refusal_to_replace, same_file
from gridlab.app.cli.method_options import settings_of
from gridlab.app.cli.options import Options
from gridlab.app.cli.world_options import CHANGES, names_a_workspace
from gridlab.core.formats.exports.recipe import Recipe
from gridlab.core.formats.workspaces.files import SUFFIX, Workspace, read_workspace, write_workspace
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.mdp.results import Learned
from gridlab.core.registry import LEARNERS
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import check_writable, checked_suffix, located

_BY_HAND = "It went on from a workspace whose run may have been changed in the window."


def saved_run(options: Options) -> Workspace | None:
    """The workspace to go on with. One that has learned nothing can also just lend its world."""
    if not names_a_workspace(options["source"]):
        return None
    saved = read_workspace(options["source"])
    changed = any(options[name] for name in ("agent", *CHANGES, *settings_of(LEARNERS.values())))
    changed |= options["method"] not in (None, saved.method)
    if saved.state is None and (changed or saved.method not in LEARNERS):
        return None
    if changed:
        raise GridlabError(
            "A saved run goes on with its own world, method and settings. To start another, take "
            "its world out with: gridlab worlds WORKSPACE --output FILE"
        )
    check_destinations(options, saved.problem)
    return saved


def resumed_recipe(result: Learned, saved: Workspace) -> Recipe:
    """The command that gives the same numbers in one go."""
    recipe = Recipe.of(result, saved.source)
    return replace(recipe, obstacle=_BY_HAND) if saved.window and saved.state else recipe


def check_save(options: Options) -> None:
    if (path := options["save"]) is None:
        return
    with located("--save"):
        checked_suffix(path, [SUFFIX])
        if options["agent"] is not None:
            raise GridlabError("What your agent learns is in its own code, and cannot be saved.")
    check_writable(path)
    if not options["force"] and _is_prepared(path) and not same_file(path, options["source"]):
        raise refusal_to_replace(path, "a workspace that was set up in the window")


def _is_prepared(path: str) -> bool:
    with suppress(GridlabError):
        return bool(read_workspace(path).window)
    return False


def save_run(run: LearnerRun, saved: Workspace | None, options: Options) -> None:
    workspace = Workspace.of(run, saved.source if saved else options["source"])
    if saved:  # the view stays, but the plots' history would now have a gap
        arrays = {name: a for name, a in saved.arrays.items() if not name.startswith("history")}
        workspace = replace(workspace, window=saved.window, arrays=arrays)
    write_workspace(workspace, options["save"])
