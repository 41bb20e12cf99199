"""What the steps of `leafwise` share: the settings, and the tree as it grows."""

from typing import NamedTuple

import numba
import numpy as np

from models.numerics.ensembles.histograms import Layout
from models.numerics.ensembles.stripes import Stripes
from models.numerics.runtime.compiling import JIT
from models.numerics.runtime.subroutines import subroutine

LEAST_HESSIAN = 1e-3  # in a leaf, where a row of weight 1 has at most 1

# Like a `subroutine`, a step counts no references to its two dozen arrays. But Python can call it too.
step = numba.njit(**JIT, _nrt=False)  # type: ignore[call-overload]

GRADIENT, HESSIAN, WEIGHT = range(3)  # the last axis of `sums`

# Kernels cannot change an object's attributes, so what changes is kept in numpy records.
NODE = np.dtype(
    [
        ("parent", np.int64),
        ("left", np.int64),  # the left child, which the right one follows; 0 in a leaf
        ("histogram", np.int64),  # which of the histograms is this leaf's
        ("lowest_step", np.float64),  # monotone splits above the node bound its Newton step, in integer units
        ("highest_step", np.float64),
        # The node's best split. In a leaf it is still waiting for its turn, or has no gain.
        ("gain", np.float64),
        ("feature", np.int64),
        ("low", np.int64),
        ("high", np.int64),
    ],
    align=True,
)
PROGRESS = np.dtype(
    [
        ("key", np.int64),  # seeds the tree's random choices
        ("gradient_scale", np.float64),  # a histogram's integer units in one unit of gradient
        ("hessian_scale", np.float64),
        ("node_count", np.int64),
        ("unread", np.int64),  # the leaf whose rows are to be summed next: the root, or a smaller child
        ("is_complete", np.bool_),
    ],
    align=True,
)


class Settings(NamedTuple):
    learning_rate: float
    largest_value: float  # of a leaf, in size
    max_leaves: int
    min_samples_leaf: int
    l2: float
    row_share: float
    features_tried: int  # in each leaf
    random_splits: bool
    directions: np.ndarray  # (features,) int8: 1 or -1 where the tree may only rise or only fall, else 0


class Growth(NamedTuple):
    """A growing tree, with all that it is grown from."""

    settings: Settings
    layout: Layout
    weights: np.ndarray  # these four are by row number
    gradients: np.ndarray
    hessians: np.ndarray
    packed: np.ndarray
    stripes: Stripes
    features: np.ndarray  # their numbers, which each leaf shuffles in place to draw its own
    nodes: np.ndarray  # of NODE, in the order in which they were made
    progress: np.ndarray  # one PROGRESS
    histograms: np.ndarray  # (max_leaves, slots)
    sums: np.ndarray  # (stripes, nodes, 3): a node's gradient, Hessian and weight, unrounded


@subroutine
def is_full(growth: Growth) -> bool:
    return growth.progress[0].node_count == len(growth.nodes)
