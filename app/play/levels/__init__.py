"""Level files, their scoring and saved progress. Nothing here needs Qt."""
