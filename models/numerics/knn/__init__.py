"""Exact nearest neighbours.

Start at index, which searches by kdtree or by screening; both rank by distances. votes turns neighbours into
an answer, and left_out serves leave-one-out. numba's cache watches a caller's file alone: after editing
distances.py, touch kdtree.py and screening.py.
"""
