"""Ensembles of trees on binned columns.

`binning` turns encoded rows into bytes, by `edges`. `boosting` and `forest` grow trees on those, `trees`
stores and applies them, and `shapley` explains their answers.

To follow one boosted tree, read `boosting` (the derivatives) and then `leafwise` (the tree), with its
`leafwise_state` and `leafwise_splits`. They draw on `stripes` (each node's rows), `histograms` (their sums by
bin) and `splits` (the search among those). A forest's tree has its search in `forest_splits`.
"""
