"""Has moved."""

from gridlab.core.learners.machinery.episodes.step_limit import *  # noqa: F403
