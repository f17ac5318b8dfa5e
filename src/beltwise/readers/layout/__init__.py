"""Find the tables and matrices on a sheet, and assign their cells to columns."""
