"""An answer in plain words."""

from gridlab.core.exact.work import Answer, Task, Trouble
from gridlab.core.mdp.results import Verdict
from gridlab.core.support.numbers import show_bound
from gridlab.core.world.cell import show_cell

_BEST: dict[Trouble, str] = {
    "imprecise": "The utility of {} is beyond what floating point can work out to this tolerance, "
    "so cells like it get no number.",
    "cancels": "From {} the robot can go on for ever with gains and losses that cancel, so cells "
    "like it get no number.",
    "gains": "The robot can collect reward at {} for ever, so cells that lead there are worth +∞.",
    "loses": "From {} the robot cannot be sure of reaching a terminal and loses reward for ever, "
    "so cells like it are worth −∞.",
}
_GIVEN: dict[Trouble, str] = {
    **_BEST,
    "cancels": "From {} this policy can go on for ever with gains and losses that cancel, so cells "
    "like it get no number.",
    "gains": "This policy collects reward at {} for ever, so cells that lead there are worth +∞.",
    "loses": "From {} this policy may never end and loses reward for ever, so cells like it are "
    "worth −∞.",
}


def verdict_on(task: Task, answer: Answer) -> Verdict:
    world, bound = task.world, f"{show_bound(answer.error)} × max(1, |U|)"
    if not answer.troubles:
        return Verdict(
            "converged", f"Solved: every utility is right to within {bound}.", answer.error
        )
    texts = _BEST if task.policy is None else _GIVEN
    cells = {
        trouble: world.xy(answer.troubles[trouble])
        for trouble in texts
        if trouble in answer.troubles
    }
    told = " ".join(texts[trouble].format(show_cell(at)) for trouble, at in cells.items())
    remedy = (
        "A discount below 1" if world.discount == 1 else "A lower discount or a looser tolerance"
    )
    return Verdict(
        "imprecise" if cells.keys() & {"imprecise", "cancels"} else "unbounded",
        f"{told} Any finite utility is right to within {bound}. {remedy} gives them numbers.",
        answer.error,
        next(iter(cells.values())),
    )
