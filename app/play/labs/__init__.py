"""Experiments that take over the board for a while. One is open at a time."""
