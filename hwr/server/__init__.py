"""The workbench: a server on the user's own computer, and the page that it serves."""
