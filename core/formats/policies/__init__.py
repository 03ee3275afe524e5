"""Reading policies and initial values: our own exports, and what other programs print."""
