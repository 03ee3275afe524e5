"""A comparison's recipe, and its numbers as CSV or JSON."""

from __future__ import annotations

import shlex
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from gridlab.core.experiment.comparison import MEASURES, Comparison, Summary
from gridlab.core.experiment.design import Design, Variant
from gridlab.core.formats.charts import write_rows
from gridlab.core.formats.policies.documents import json_pieces
from gridlab.core.formats.recipe import Recipe, file_word, is_plain, typed
from gridlab.core.registry import LEARNERS
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import PathLike, checked_suffix, write_text

COMPARISON_FORMATS = {".csv": "CSV of the table", ".json": "JSON of every run"}


@dataclass(frozen=True, eq=False)
class ComparisonRecipe:
    comparison: Comparison
    source: PathLike | None = None
    """The built-in name or the file that the world came from."""
    measure: str = "return"
    """What the table is of."""

    def as_dict(self) -> dict[str, Any]:
        design, command = self.comparison.design, None
        with suppress(GridlabError):
            command = self.command()
        shared = Recipe(design.world, self.source).as_dict()
        return {
            "version": shared["version"],
            "world": shared["world"],
            "variants": [_described(design, variant) for variant in design.variants],
            "seed": design.seeds[0],
            "seeds": len(design.seeds),
            "episodes": design.episodes,
            "finished_runs": len(self.comparison.trials),
            "command": command,
        }

    def command(self) -> str:
        """A shell command that runs the whole comparison. Raises `GridlabError` if none can."""
        design = self.comparison.design
        words = ["gridlab", "compare", *Recipe(design.world, self.source).world_words]
        words += map(_variant_word, design.variants)
        for file in dict.fromkeys(map(_agent_file, design.variants)):
            words += ["--agent", file] if file else []
        words += ["--seeds", str(len(design.seeds)), "--episodes", str(design.episodes)]
        words += [] if self.measure == "return" else ["--measure", self.measure]
        return shlex.join(words + (["--seed", str(design.seeds[0])] if design.seeds[0] else []))


def _described(design: Design, variant: Variant) -> dict[str, Any]:
    settings = {k: v for k, v in variant.method.checked(variant.given).items() if k != "seed"}
    plain = Recipe(design.world, settings=settings).plain_settings()
    return {"label": variant.label, "method": variant.method.name, "settings": plain}


def _variant_word(variant: Variant) -> str:
    if not all(map(is_plain, variant.given.values())):
        raise GridlabError("No command can repeat this, since a policy was given cell by cell.")
    described = {setting.name: setting for setting in variant.method.settings}
    parts = [
        f"{k}={described[k].show(v) if v is None else typed(v)}" for k, v in variant.given.items()
    ]
    return ":".join([variant.method.name, *parts])


def _agent_file(variant: Variant) -> str:
    method = variant.method
    if LEARNERS.get(method.name) == method:
        return ""
    if not (file := getattr(method.build, "file", None)):
        raise GridlabError(f"No command can repeat this, since {method.name} has no file.")
    return file_word(file)


def comparison_fields(recipe: ComparisonRecipe) -> dict[str, Any]:
    """Everything about a comparison, by the names that its JSON uses."""
    comparison = recipe.comparison
    return {
        "recipe": recipe.as_dict(),
        "complete": comparison.complete,
        "best_start_utility": comparison.best.start_utility,
        "checkpoints": comparison.checkpoints,
        "variants": [
            _row(summary)
            | {"seeds": np.array([trial.seed for trial in summary.trials], np.int64)}
            | {measure.field: summary.values(name) for name, measure in MEASURES.items()}
            for summary in comparison.summaries
        ],
    }


def _row(summary: Summary) -> dict[str, Any]:
    row: dict[str, Any] = {"label": summary.label, "method": summary.variant.method.name}
    row["runs"] = len(summary.trials)
    for measure in MEASURES:
        final = summary.final(measure)
        row |= {f"final_{measure}": final.mean, f"final_{measure}_margin": final.margin}
    return row | {
        "runs_with_infinite_loss": summary.final("loss").infinite,
        "episodes_to_near_optimal": summary.episodes_to_near_optimal,
        "runs_near_optimal": int(np.isfinite(summary.near_optimal).sum()),
        "seconds_a_run": summary.seconds,
    }


def export_comparison(
    comparison: Comparison, path: PathLike, source: PathLike | None = None
) -> None:
    """Write the table as `.csv`, or every run's numbers as `.json`."""
    recipe = ComparisonRecipe(comparison, source)
    if checked_suffix(path, COMPARISON_FORMATS) == ".json":
        write_text(path, "".join([*json_pieces(comparison_fields(recipe)), "\n"]))
    else:
        rows = [_row(summary) for summary in comparison.summaries]
        write_rows(path, list(rows[0]), [list(row.values()) for row in rows], recipe)
