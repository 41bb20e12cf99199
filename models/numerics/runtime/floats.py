"""The limits of float64 that the mathematics keeps to."""

import sys

EPSILON = sys.float_info.epsilon
LARGEST = 1e100  # no encoded value, target, weight or kernel value exceeds this, so squares sum finitely
