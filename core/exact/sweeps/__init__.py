"""Value iteration that goes only where it is needed, and proves how close it has come."""
