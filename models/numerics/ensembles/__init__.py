"""Ensembles of trees on binned columns.

`binning` turns encoded rows into bytes, `boosting` and `forest` grow trees on those, `trees` stores and
applies them, and `shapley` explains their answers.
"""
