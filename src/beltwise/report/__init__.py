"""What people read: the morning report, the work list, and query results as text."""
