"""Whole collections: finding their pages, working through them, and results that are never lost."""
