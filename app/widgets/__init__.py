"""Plain controls that know nothing of the window."""
