"""From a user's inputs to the files that a command writes."""
