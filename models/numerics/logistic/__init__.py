"""Solvers of logistic regression.

descent minimises the cross_entropy of a design, steered by curvature and secants.
"""
