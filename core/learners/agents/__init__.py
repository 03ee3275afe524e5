"""Learners that users write in Python."""
