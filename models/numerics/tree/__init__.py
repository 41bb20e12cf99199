"""Classification and regression trees (Breiman, Friedman, Olshen and Stone, 1984).

`sorting` sorts each column once, and `growth` splits node after node. For each, `search` finds the best split
with `scan`, helped for categories by `levels` and `knapsack`, and `spans` shares the rows out. `pruning` then
chooses the splits to keep, `leaves` counts their classes, and `walk` predicts.
"""
