"""Solvers of logistic regression.

`descent` minimises the `cross_entropy` of a dense `design`, steered by `curvature` and `secants`. For sparse
rows, `sparse` holds the same objective and `conjugate` the Newton method that suits it.
"""
