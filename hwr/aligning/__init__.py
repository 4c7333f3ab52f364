"""Placing an existing transcript on its image."""
