"""Refresh: retraining on history and logged outcomes, a challenge, and a promotion if it is won."""
