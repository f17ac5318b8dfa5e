"""Open each format of file as sheets of rows."""
