"""The former name of `rollout.playable_mdp`."""

from gridlab.core.learners.machinery.episodes.rollout import playable_mdp

check_playable = playable_mdp
