"""The kernel SVM.

dual solves one pair of classes by smo, on the kernel's values. pairs scores and counts the votes.
"""
