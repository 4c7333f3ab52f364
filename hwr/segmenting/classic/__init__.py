"""The line finder that needs no training."""
