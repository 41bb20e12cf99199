"""Second moments, for LDA and the Mahalanobis distance.

scatter sums them and spectra decomposes them. discriminant finds Fisher's subspace, and
downdate serves leave-one-out.
"""
