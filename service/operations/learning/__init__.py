"""The use cases that learn from a table. Most of them run as jobs."""
