"""Exact nearest neighbours.

Start at `index`, which searches dense rows by `kdtree` or by `screening`, and `sparse` rows by their columns.
All rank by `distances`. `votes` turns neighbours into an answer, and `left_out` serves leave-one-out.
"""
