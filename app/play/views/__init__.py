"""The widgets of the challenges: the level map, and the screen on which a level is played."""
