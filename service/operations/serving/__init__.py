"""The use cases that put rows to a stored version."""
