"""Has moved."""

from gridlab.core.learners.machinery.models.model import *  # noqa: F403
