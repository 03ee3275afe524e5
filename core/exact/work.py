"""To be deleted once nothing imports it."""

from gridlab.core.support.work import OnSlice, Work, complete

__all__ = ["OnSlice", "Work", "complete"]
