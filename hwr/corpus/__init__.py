"""Lines and pages, and one reader for each format that holds them."""
