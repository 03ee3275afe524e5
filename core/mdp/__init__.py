"""The tabular MDP that every algorithm works on, with its policies, runs and results."""
