"""Handwriting recognition that needs no GPU."""
