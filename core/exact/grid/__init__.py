"""An accelerator: sweeps in vector registers, for tables that are a grid with four moves."""
