"""How a reward is credited to the steps before it."""
