"""Solving any MDP: searches of its graph, policy iteration, and sweeps of its tables."""
