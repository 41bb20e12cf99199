"""Fits the candidates fold by fold, and collects their out-of-fold answers."""
