"""The episode loop, and all that lies on the world's side of it."""
