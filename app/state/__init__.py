"""The state that the parts of the window share."""
