"""What a register's cells mean: numbers, dates, entries of a list, and ditto marks."""
