"""Pages, regions, lines and words, as records. Nothing here reads or writes."""
