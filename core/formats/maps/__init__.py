"""Maps from other courses and programs: split into cells, and then give each sign a meaning."""
