"""Challenges, and labs that take over the board."""
