"""Numerical building blocks that the algorithms share."""
