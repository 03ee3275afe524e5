"""An answer in plain words."""

from gridlab.core.exact.task import ExactAnswer, Task, Trouble
from gridlab.core.mdp.problem import Layout
from gridlab.core.mdp.results import Verdict
from gridlab.core.support.numbers import show_bound

_BEST: dict[Trouble, str] = {
    "imprecise": "The utility of {at} is beyond what floating point can work out to this "
    "tolerance, so {noun}s like it get no number.",
    "cancels": "From {at} {who} can go on for ever with gains and losses that cancel, so {noun}s "
    "like it get no number.",
    "gains": "The robot can collect reward at {at} for ever, so {noun}s that lead there are "
    "worth +∞.",
    "loses": "From {at} the robot cannot be sure of reaching a terminal and loses reward for ever, "
    "so {noun}s like it are worth −∞.",
}
_GIVEN: dict[Trouble, str] = {
    **_BEST,
    "gains": "This policy collects reward at {at} for ever, so {noun}s that lead there are "
    "worth +∞.",
    "loses": "From {at} this policy may never end and loses reward for ever, so {noun}s like it "
    "are worth −∞.",
}


def verdict_on(task: Task, answer: ExactAnswer, layout: Layout) -> Verdict:
    bound = f"{show_bound(answer.error)} × max(1, |U|)"
    if not answer.troubles:
        return Verdict(
            "converged", f"Solved: every utility is right to within {bound}.", answer.error
        )
    texts, who = (_BEST, "the robot") if task.policy is None else (_GIVEN, "this policy")
    states = {trouble: answer.troubles[trouble] for trouble in texts if trouble in answer.troubles}
    told = " ".join(
        texts[trouble].format(at=layout.show(s), who=who, noun=layout.noun)
        for trouble, s in states.items()
    )
    remedy = (
        "A discount below 1" if task.mdp.gamma == 1 else "A lower discount or a looser tolerance"
    )
    return Verdict(
        "imprecise" if states.keys() & {"imprecise", "cancels"} else "unbounded",
        f"{told} Any finite utility is right to within {bound}. {remedy} gives them numbers.",
        answer.error,
        layout.name(next(iter(states.values()))),
    )
