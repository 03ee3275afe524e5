"""A run told as a story: how it is measured, its events, and the pace at which it is played."""
