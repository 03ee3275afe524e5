"""Has moved."""

from gridlab.core.learners.machinery.episodes.rollout import *  # noqa: F403
