"""Parse numbers, dates, times and ids, singly and by the column."""
