"""Finds reasons to doubt a validation, and words them as warnings."""
