"""Finding the lines of a page."""
