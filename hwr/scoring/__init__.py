"""Error rates and their analysis."""
