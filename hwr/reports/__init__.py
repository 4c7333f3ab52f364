"""HTML pages to look at, each one file that needs no server and no network."""
