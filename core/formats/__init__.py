"""Files in and out: worlds, tables, policies and episodes."""
