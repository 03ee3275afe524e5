"""Episodes that are handed out as text."""
