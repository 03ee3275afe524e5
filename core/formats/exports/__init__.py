"""A result as a file, with the recipe that repeats it."""
