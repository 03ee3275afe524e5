"""A comparison as plain data and arrays, for a workspace. Unpacking it runs no agent."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from gridlab.core.api import solve
from gridlab.core.experiment.agents import stand_in
from gridlab.core.experiment.comparison import Comparison
from gridlab.core.experiment.design import design
from gridlab.core.experiment.measures import MEASURES, Failure, Reading, Trial
from gridlab.core.experiment.variants import Variant
from gridlab.core.formats.workspaces.parts import (
    Arrays,
    pack_problem,
    pack_settings,
    unpack_problem,
    unpack_settings,
)
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.tables import action_counts
from gridlab.core.registry import LEARNERS
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.numbers import checked_integer
from gridlab.core.support.settings import Number

_COLUMNS = {"variant": int, "seed": int, "first_rms": float, "steps": int, "cuts": int}
_COLUMNS |= {"seconds": float}


def pack_comparison(comparison: Comparison) -> tuple[dict[str, Any], Arrays]:
    """Of the final policies, only each variant's typical one is kept."""
    plan, trials = comparison.design, [t for s in comparison.summaries for t in s.trials]
    arrays: dict[str, Any] = {
        name: np.array([getattr(trial, name) for trial in trials], kind)
        for name, kind in (_COLUMNS | {"values": float}).items()
    }

    def packed(prefix: str, plain: dict[str, Any], its_arrays: Arrays) -> dict[str, Any]:
        arrays.update({f"{prefix}.{name}": array for name, array in its_arrays.items()})
        return plain

    variants = []
    for n, summary in enumerate(comparison.summaries):
        (label, method, given, world), typical = summary.variant, summary.typical
        packed(f"final{n}", {}, typical.final._asdict() if typical and typical.final else {})
        variants.append(
            {
                "label": label,
                "world": world,
                "method": method.name,
                "title": method.title,
                "agent": summary.variant.file or summary.variant.is_class * " ",
                "given": packed(f"given{n}", *pack_settings(plan.world, given)),
                "typical": typical and typical.seed,
                "notice": next((trial.notice for trial in summary.trials if trial.notice), ""),
            }
        )
    document = {
        "worlds": [packed(f"world{n}", *pack_problem(w)) for n, w in enumerate(plan.worlds)],
        "change": plan.change_at,
        "seed": plan.seeds[0],
        "seeds": len(plan.seeds),
        f"{plan.unit}s": plan.length,
        "variants": variants,
        "failures": comparison.failures,
    }
    return document, arrays


def unpack_comparison(document: Mapping[str, Any], arrays: Arrays) -> Comparison:
    try:
        return _unpack(document, arrays)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise GridlabError(
            f"The saved comparison is damaged ({error!s:.80}). Run it again."
        ) from None


def _unpack(document: Mapping[str, Any], arrays: Arrays) -> Comparison:
    def under(prefix: str) -> Arrays:
        start = f"{prefix}."
        return {k.removeprefix(start): a for k, a in arrays.items() if k.startswith(start)}

    worlds = [unpack_problem(w, under(f"world{n}")) for n, w in enumerate(document["worlds"])]
    saved, change = document["variants"], document["change"] and (document["change"], worlds[1])
    lengths = document.get("episodes"), {"seed": document["seed"]}, document.get("steps")
    plan = design(worlds[0] if change else worlds, "sarsa", document["seeds"], *lengths, change)
    plan = replace(
        plan,
        variants=tuple(
            _variant(v, under(f"given{n}"), len(plan.worlds) - 1) for n, v in enumerate(saved)
        ),
    )
    values = arrays["values"].astype(float).reshape(-1, len(MEASURES), len(plan.checkpoints))
    columns = [
        arrays[name].astype(kind, casting="safe").tolist() for name, kind in _COLUMNS.items()
    ]
    trials = []
    for its_values, n, seed, *facts in zip(values, *columns, strict=True):
        of, final = saved[checked_integer("A variant", n, 0, len(saved) - 1)], None
        if seed == of["typical"]:
            final = _checked(
                Reading(**under(f"final{n}")), plan.worlds[plan.last_world(plan.variants[n])]
            )
        trials.append(Trial(n, seed, its_values, *facts, str(of["notice"]), final))  # type: ignore[call-arg]
    failures = [Failure(int(n), int(seed), str(text)) for n, seed, text in document["failures"]]
    return Comparison(plan, tuple(map(solve, plan.worlds)), tuple(trials), tuple(failures))


def _variant(saved: Mapping[str, Any], arrays: Arrays, last: int) -> Variant:
    given = unpack_settings(saved["given"], arrays)
    if saved["agent"]:
        method = stand_in(str(saved["title"]), str(saved["agent"]).strip(), "Load the agent again.")
        numbers = [k for k, value in given.items() if isinstance(value, int | float)]
        given = {name: given[name] for name in numbers}
        described = (Number(k, k, "", given[k], low=-np.inf, high=np.inf) for k in numbers)
        method = replace(method, settings=tuple(described))
    else:
        method = LEARNERS[saved["method"]]
    checked, world = method.checked(given), checked_integer("A world", saved["world"], 0, last)
    return Variant(str(saved["label"]), method, {name: checked[name] for name in given}, world)


def _checked(reading: Reading, world: Problem) -> Reading:
    """Kernels will follow its policy, and they check no bounds."""
    mdp, (utilities, choices) = world.mdp, reading
    fits = utilities.shape == (mdp.n_states,) and choices.shape[:1] == (mdp.n_states,)
    if choices.ndim == 1:
        fits = fits and bool((choices < np.maximum(action_counts(mdp), 1)).all())
    if not fits or choices.shape[1:] not in ((), (mdp.n_actions,)):
        raise ValueError("a final policy does not fit its world")
    return Reading(utilities.astype(float), choices)
