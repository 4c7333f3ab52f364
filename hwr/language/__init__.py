"""Tokens, n-grams and the language model that the search uses."""
