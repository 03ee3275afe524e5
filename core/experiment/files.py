"""A comparison's recipe, and its numbers as CSV or JSON."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from gridlab.core.experiment.comparison import Comparison
from gridlab.core.experiment.design import Design
from gridlab.core.experiment.measures import MEASURES
from gridlab.core.experiment.summary import Summary
from gridlab.core.experiment.variants import Variant
from gridlab.core.formats.exports.json_and_npz import json_pieces
from gridlab.core.formats.exports.recipe import Recipe, file_word, is_plain, typed
from gridlab.core.mdp.problem import Problem
from gridlab.core.series.chart_file import write_rows
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import PathLike, checked_suffix, write_text
from gridlab.core.support.shell import runnable_command

COMPARISON_FORMATS = {".csv": "CSV of the table", ".json": "JSON of every run"}
_MOST_LISTED = 40
"""More could overflow the one cell of a spreadsheet that holds the recipe."""


@dataclass(frozen=True, eq=False)
class ComparisonRecipe:
    comparison: Comparison
    source: PathLike | None = None
    """The built-in name or the file that the world came from."""
    measure: str = "return"
    """What the table is of."""
    against: str | None = None
    """The setting on the x axis of its plots."""
    early: int | None = None
    change_source: PathLike | None = None
    agents: tuple[PathLike, ...] = ()
    """The files and folders that its agents were loaded from, if not just their own files."""
    arguments: tuple[str, ...] = ()
    """As for a `Recipe`."""

    def as_dict(self, roomy: bool = False) -> dict[str, Any]:
        """The settings of very many variants are there only for a `roomy` format."""
        design, command = self.comparison.design, None
        with suppress(GridlabError):
            command = self.command()
        first = Recipe(design.world, self.source)
        listed = roomy or len(design.variants) <= _MOST_LISTED
        change = design.change_at and {
            "step": design.change_at,
            "world": Recipe(design.worlds[1], self.change_source).world_fields(),
        }
        return {
            "version": first.version,
            "world": first.world_fields(),
            "variants": [_described(design, v) for v in design.variants] if listed else None,
            "seed": design.seeds[0],
            "seeds": len(design.seeds),
            f"{design.unit}s": design.length,
            "change": change,
            "finished_runs": len(self.comparison.trials),
            "command": command,
        }

    def command(self) -> str:
        """A shell command that runs the whole comparison. Raises `GridlabError` if none can."""
        design = self.comparison.design
        if any(variant.world for variant in design.variants):
            raise GridlabError("No command compares on several worlds. A figure file can.")
        first = self.arguments or Recipe(design.world, self.source).world_words
        words = ["gridlab", "compare", *first]
        agents = [variant for variant in design.variants if variant.file]
        for variant in design.variants:
            if variant.is_class:
                raise GridlabError(
                    f"No command can repeat this, since {variant.label} has no file."
                )
        # An agent is compared without being named, unless that would change the order of the rows.
        bare = self.agents and design.variants[-len(agents) :] == tuple(agents)
        bare = bare and not any(variant.given for variant in agents)
        words += [_variant_word(v) for v in design.variants if not (bare and v.file)]
        for path in self.agents or dict.fromkeys(variant.file for variant in agents):
            words += ["--agent", file_word(path)]
        limits = (getattr(variant.method.build, "time_limit", None) for variant in agents)
        options = {
            "--seeds": len(design.seeds),
            f"--{design.unit}s": design.length,
            "--change-at": design.change_at,
            "--change-to": design.change_at and self._later_world(design.worlds[1], first),
            "--time-limit": next(filter(None, limits), None),
            "--measure": self.measure != "return" and self.measure,
            "--against": self.against,
            "--early": self.early,
            "--seed": design.seeds[0],
        }
        words += [word for name, value in options.items() if value for word in (name, typed(value))]
        return runnable_command(words)

    def _later_world(self, later: Problem, first: tuple[str, ...]) -> str:
        """The rules that a command gives to the first world hold for the second as well."""
        if self.arguments:
            return os.fspath(self.change_source or "")
        name, *changes = Recipe(later, self.change_source).world_words
        if changes != list(first[1:]):
            raise GridlabError("No command can name the world that this one changes to. Save both.")
        return name


def _described(design: Design, variant: Variant) -> dict[str, Any]:
    settings = {k: v for k, v in variant.method.checked(variant.given).items() if k != "seed"}
    plain = Recipe(design.worlds[variant.world], settings=settings).plain_settings()
    return {"label": variant.label, "method": variant.method.name, "settings": plain}


def _variant_word(variant: Variant) -> str:
    if not all(map(is_plain, variant.given.values())):
        raise GridlabError("No command can repeat this, since a setting was given as a table.")
    described = {setting.name: setting for setting in variant.method.settings}
    parts = [
        f"{k}={described[k].show(v) if v is None else typed(v)}" for k, v in variant.given.items()
    ]
    return ":".join([variant.method.name, *parts])


def comparison_fields(recipe: ComparisonRecipe) -> dict[str, Any]:
    """Everything about a comparison, by the names that its JSON uses."""
    comparison = recipe.comparison
    return {
        "recipe": recipe.as_dict(roomy=True),
        "complete": comparison.complete,
        "best_start_utility": comparison.best.start_utility,
        "checkpoints": comparison.checkpoints,
        "variants": [
            _row(summary)
            | {"error": summary.failure and summary.failure.message}
            | {"seeds": np.array([trial.seed for trial in summary.trials], np.int64)}
            | {measure.field: summary.values(name) for name, measure in MEASURES.items()}
            for summary in comparison.summaries
        ],
    }


def _row(summary: Summary) -> dict[str, Any]:
    row: dict[str, Any] = {"label": summary.label, "method": summary.variant.method.name}
    row |= {"runs": len(summary.trials), "error": summary.failure.brief if summary.failure else ""}
    for measure in sorted(MEASURES, key=lambda name: name != "score"):
        final = summary.final(measure)
        row |= {f"final_{measure}": final.mean, f"final_{measure}_margin": final.margin}
    return row | {
        "runs_with_infinite_loss": summary.final("loss").infinite,
        f"{summary.design.unit}s_to_near_optimal": summary.episodes_to_near_optimal,
        "runs_near_optimal": int(np.isfinite(summary.near_optimal).sum()),
        "episodes_cut": summary.cuts,
        "seconds_a_run": summary.seconds,
    }


def export_comparison(
    comparison: Comparison, path: PathLike, source: PathLike | None = None
) -> None:
    """Write the table as `.csv`, or every run's numbers as `.json`."""
    if not isinstance(comparison, Comparison):
        raise GridlabError(f"Export what compare returned, not {comparison!r:.40}.")
    save_numbers(ComparisonRecipe(comparison, source), path)


def save_numbers(recipe: ComparisonRecipe, path: PathLike) -> None:
    if checked_suffix(path, COMPARISON_FORMATS) == ".json":
        write_text(path, "".join([*json_pieces(comparison_fields(recipe)), "\n"]))
    else:
        rows = [_row(summary) for summary in recipe.comparison.summaries]
        write_rows(path, list(rows[0]), [list(row.values()) for row in rows], recipe)
