"""Solvers of the linear SVM.

`problem` states it, and `exact` solves it by `coordinates` or by `newton` and its `directions`.
`descent` holds the approximate subgradient and Pegasos solvers.
"""
