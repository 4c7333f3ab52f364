"""The output formats, and writing results into one file."""
