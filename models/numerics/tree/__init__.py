"""Classification and regression trees (Breiman, Friedman, Olshen and Stone, 1984).

In the order of a fit: sorting, growth (which calls search, and through it levels, knapsack, scan and spans),
pruning, leaves. Prediction is in walk.
"""
