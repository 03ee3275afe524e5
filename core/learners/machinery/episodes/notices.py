"""What the user should know about a run. No learner is told any of it."""

from gridlab.core.learners.machinery.episodes.rollout import Rollout
from gridlab.core.mdp.policy import Policy
from gridlab.core.support.numbers import counted

_QUICKLY_SEARCHED = 5000
"""Nodes. A larger problem is searched for its endings only once an episode has been long."""
_BAD_LUCK = 10
"""So many episodes without a reward are worth a word."""


def notice_on(rollout: Rollout, followed: Policy | None) -> str:
    if not rollout.has_ended and len(rollout.mdp.pattern) <= _QUICKLY_SEARCHED:
        rollout.find_ways_to_end(followed)
    mdp, now, limit = rollout.mdp, rollout.now, rollout.environment.limit
    if len(limit.can_end) and not limit.can_end[rollout.played.starts].any():
        reached = "can be reached" if limit.may_stay else "can be reached by this policy"
        return (
            f"No terminal {reached}, so every episode stops at the step limit of {limit.soonest:,}."
        )
    if mdp.gamma == 1 and now["stayed"]:
        return "At discount 1, staying alive can gain for ever, and the estimates keep growing."
    tried_long = now["episodes"] >= _BAD_LUCK or now["steps"] >= limit.soonest
    if tried_long and not (now["rewarded"] or now["payments"]) and mdp.reward.max() > 0:
        return (
            f"No reward above 0 has been seen in {counted(int(now['steps']), 'step')}, so the "
            "estimates know nothing of it yet."
        )
    return ""
