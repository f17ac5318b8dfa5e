"""Turn cells that have been assigned to columns into rows in Beltwise's types and units."""
