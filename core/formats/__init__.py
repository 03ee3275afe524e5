"""Files in and out: a folder for each kind, beside the few modules that they share."""
