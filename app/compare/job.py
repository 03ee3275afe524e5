"""One press of Run: what was asked for, and what there is to show of it so far."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from gridlab.app.compare.form import AGENTS, ComparisonForm
from gridlab.app.compare.world_picker import WorldChoice
from gridlab.app.support.jobs import Check
from gridlab.core.experiment.agents import load_agents
from gridlab.core.experiment.compare import run_design
from gridlab.core.experiment.comparison import Comparison
from gridlab.core.experiment.design import Design, design
from gridlab.core.experiment.files import ComparisonRecipe
from gridlab.core.experiment.variants import MethodChoice
from gridlab.core.formats.workspaces.parts import Arrays
from gridlab.core.mdp.method import Method
from gridlab.core.support.files import located
from gridlab.core.support.numbers import parse_whole


class ComparisonJob:
    """Its thread writes `comparison` and `activity`, and the window reads them."""

    comparison: Comparison | None = None
    activity = "Solving the world exactly…"
    recipe: Callable[..., ComparisonRecipe] = ComparisonRecipe
    as_filed = False
    """Whether it is a figure with none of its settings changed."""
    packed: tuple[Comparison, dict[str, Any], Arrays] | None = None

    def prepare(self, form: ComparisonForm, first: WorldChoice) -> Callable[[Check], None]:
        """The work, for another thread. Raises `GridlabError` if something typed is wrong."""
        entries, folder, later = form.entered(), form.marked_folder, form.change_to.chosen or first
        chosen_methods, seconds, change = (
            form.chosen_methods(entries),
            form.time_limit.value(),
            None,
        )
        if entries.change_at:
            with located("Change at step"):
                change = int(parse_whole(entries.change_at)), later.worlds[0]
        episodes, steps = (
            (entries.length, None) if entries.unit == "episode" else (None, entries.length)
        )
        loaded_singly = any(method.group == AGENTS for method, _ in chosen_methods)
        self.recipe = partial(
            ComparisonRecipe,
            source=first.source,
            change_source=later.source,
            agents=(folder,) if folder and not loaded_singly else (),
        )

        def planned(agents: Iterable[Method[Any]]) -> Design:
            everyone: list[MethodChoice] = [*chosen_methods, *agents]
            return design(
                first.worlds, everyone, entries.seeds, episodes, entries.settings, steps, change
            )

        plan = None if folder else planned([])

        def work(check: Check) -> None:
            def loading(done: int, total: int) -> None:
                check()
                self.activity = f"Loading the agents: {done:,} of {total:,}…"

            def report(comparison: Comparison) -> None:
                check()
                if not self.comparison or comparison.finished > self.comparison.finished:
                    self.comparison = comparison

            whole = plan or planned(load_agents(folder or (), seconds, loading))
            run_design(whole, on_progress=report, on_slice=check)

        return work
