"""The kernel SVM.

`dual` solves one pair of classes by `smo`, which reads the rows only through `sums` of the kernel's `values`,
or their `sparse` form. `pairs` scores each pair of classes and counts the votes.
"""
