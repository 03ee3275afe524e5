"""Has moved."""

from gridlab.core.learners.machinery.episodes.given_step import *  # noqa: F403
