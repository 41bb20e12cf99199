"""The HTTP service around `models`."""
