"""A whole set-up, with what has been learned, as one `.gridlab` file."""
