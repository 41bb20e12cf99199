"""Turns held-out answers into metrics, intervals, curves and reports."""
