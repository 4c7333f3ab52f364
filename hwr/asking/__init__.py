"""Asking a large vision model for a page's transcript."""
