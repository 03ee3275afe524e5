"""Errors, numbers, files, settings and kernels: what every layer uses."""
