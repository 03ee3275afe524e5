"""What the planners share: sweeps, settings, and how a run ends."""
