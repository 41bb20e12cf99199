"""The kernel SVM.

dual solves one pair of classes by smo, on sums (or sparse ones) of the kernel's values.
pairs scores and counts the votes.
"""
