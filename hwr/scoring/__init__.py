"""Error rates of recognised text against a reference."""
