"""Solvers of the linear SVM.

problem states it. exact chooses between newton and coordinates; descent holds subgradient and Pegasos.
"""
