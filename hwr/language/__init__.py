"""Tokens, lexicons and n-gram models."""
