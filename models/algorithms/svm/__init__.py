"""The kernel support vector machine, with a vote between each pair of classes.

Maximises sum(a) - sum of a_i a_j y_i y_j K_ij / 2 with 0 <= a <= C and sum(a y) = 0.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from models.algorithms.shared.contract import Algorithm, Training, Trial
from models.algorithms.shared.kernels import KERNEL_PARAMS, kernel_of
from models.algorithms.shared.margins import MARGIN_PARAMS, slack_price
from models.algorithms.shared.params import Param, Params
from models.algorithms.svm.support_vectors import Svm
from models.data.encodings import Matrix
from models.errors import InvalidInput
from models.json_numbers import json_number, loss_curve
from models.numerics.linear_svm.exact import ExactSolver
from models.numerics.linear_svm.problem import Hinge, Inseparable
from models.numerics.runtime.threads import parallel_map
from models.numerics.sparse import InvertedIndex
from models.numerics.svm.dual import Machine, solve_dual
from models.numerics.svm.sparse import SparseKernelSums
from models.numerics.svm.sums import FEW_ROWS, MANY_FEATURES, KernelSums, RememberedKernelSums, kernel_sums
from models.numerics.svm.values import pack

PARAMS = (
    *MARGIN_PARAMS,
    *KERNEL_PARAMS,
    Param(
        "tol",
        "number",
        1e-3,
        "The fit may stop once no row violates the optimality conditions by more than this.",
        minimum=1e-9,
        maximum=1,
    ),
)

Pair = tuple[int, int]


class Pairs:
    """The training rows of each pair of classes."""

    def __init__(self, training: Training) -> None:
        order = np.argsort(training.y, kind="stable")
        self.training = training
        self.by_class = np.split(order, np.cumsum(np.bincount(training.y))[:-1])
        self.all: list[Pair] = list(combinations(range(training.n_classes), 2))

    def rows(self, pair: Pair) -> np.ndarray:
        return np.concatenate([self.by_class[pair[0]], self.by_class[pair[1]]])

    def sums(self, pair: Pair) -> KernelSums:
        X, rows = self.training.X, self.rows(pair)
        return kernel_sums(X, rows) if isinstance(X, np.ndarray) else SparseKernelSums(X, rows)


class RememberedPairs(Pairs):
    """Keeps each pair's kernel values from one candidate to the next."""

    def __init__(self, training: Training) -> None:
        super().__init__(training)
        self._kept: dict[Pair, KernelSums] = {}

    def sums(self, pair: Pair) -> KernelSums:
        if pair not in self._kept:
            self._kept[pair] = RememberedKernelSums(self.training.X, self.rows(pair), many_kernels=True)
        return self._kept[pair]


def fit(training: Training, params: Params) -> Svm:
    return _fit(Pairs(training), params)


def sweep(training: Training, held_out: Matrix, candidates: Sequence[Params]) -> Iterator[Trial]:
    """Fit the candidates kernel by kernel, reusing dense rows' kernel values where they fit in memory."""
    kernels = [tuple(params[param.name] or 0 for param in KERNEL_PARAMS) for params in candidates]
    sizes = [first + second for first, second in combinations(np.bincount(training.y).tolist(), 2)]
    width = training.X.shape[1]
    affordable = sum((size + 32) * (size + width) for size in sizes) <= FEW_ROWS**2
    shared = len(set(kernels)) < len(kernels) or width >= MANY_FEATURES
    pairs = (
        RememberedPairs(training)
        if affordable and shared and isinstance(training.X, np.ndarray)
        else Pairs(training)
    )
    for index in sorted(range(len(candidates)), key=kernels.__getitem__):
        model = _fit(pairs, candidates[index])
        yield Trial(index, model.predict(held_out), model.converged)


def _fit(pairs: Pairs, params: Params) -> Svm:
    training = pairs.training
    kernel, C = kernel_of(training.X, params), slack_price(training, params)
    weights, is_dense = training.weights_or_ones(), isinstance(training.X, np.ndarray)
    # A weight for each term and each pair of many classes would dwarf the support vectors.
    has_weights = params["kernel"] == "linear" and (is_dense or training.n_classes == 2)

    def solve(pair: Pair) -> tuple[Machine, np.ndarray]:
        rows = pairs.rows(pair)
        problem = Hinge(np.where(training.y[rows] == pair[1], 1.0, -1.0), weights[rows], C)
        if has_weights:
            machine, w = _solve_linear(training.X[rows], problem, params["tol"])
        else:
            machine, w = solve_dual(pairs.sums(pair), problem, kernel, params["tol"]), np.empty(0)
        return machine._replace(support=rows[machine.support]), w

    try:
        machines, planes = zip(*parallel_map(solve, pairs.all), strict=True)
    except Inseparable:
        raise InvalidInput(
            f"The data is not separable with this {params['kernel']} kernel: two classes overlap, or come "
            "too close to tell apart, so there is no hard margin. Use margin 'soft'.",
            field="params.margin",
        ) from None
    support, coefficients = _share_support(pairs, machines)
    return Svm(
        params["kernel"],
        *kernel,
        C=json_number(C),
        converged=all(machine.converged for machine in machines),
        support=support,
        starts=np.searchsorted(training.y[support], np.arange(training.n_classes + 1)),
        panels=pack(training.X, support) if is_dense else np.empty((0, 0, 0)),
        coefficients=coefficients,
        intercepts=np.array([machine.intercept for machine in machines]),
        weights=np.array(planes),
        norms=np.array([machine.norm for machine in machines]),
        objectives=np.array([(machine.primal, machine.dual) for machine in machines]),
        loss=loss_curve([machine.loss for machine in machines]),
        sparse_vectors=None if is_dense else InvertedIndex.of(training.X[support]),
    )


def _solve_linear(X: Matrix, problem: Hinge, tolerance: float) -> tuple[Machine, np.ndarray]:
    """Solve a linear kernel's problem as linear-svm does, which a large C or unscaled columns do not slow."""
    found = ExactSolver(X).solve(problem, tolerance)
    support = np.flatnonzero(found.multipliers)
    coefficients = (found.multipliers * problem.signs)[support]
    norm = float(np.linalg.norm(found.w))
    machine = Machine(
        support, coefficients, found.b, norm, found.primal, found.dual, found.loss, found.converged
    )
    return machine, found.w


def _share_support(pairs: Pairs, machines: Sequence[Machine]) -> tuple[np.ndarray, np.ndarray]:
    """Return all machines' support vectors, by class, and their coefficients against the other classes."""
    y = pairs.training.y
    supports = np.zeros(len(y), bool)
    for machine in machines:
        supports[machine.support] = True
    support = np.concatenate([rows[supports[rows]] for rows in pairs.by_class])
    places = np.empty(len(y), np.int64)
    places[support] = np.arange(len(support))
    coefficients = np.zeros((len(pairs.by_class) - 1, len(support)))
    for (first, second), machine in zip(pairs.all, machines, strict=True):
        rivals = np.where(machine.coefficients > 0, first, second - 1)
        coefficients[rivals, places[machine.support]] = machine.coefficients
    return support, coefficients


ALGORITHM = Algorithm(
    name="svm",
    summary="The widest margin in a kernel's feature space. Curved boundaries, up to about 100,000 rows.",
    params=PARAMS,
    fit=fit,
    model_type=Svm,
    signed=True,
    probabilistic=False,
    explains_by_rows=True,
    takes_sparse=lambda params: True,
    sweep=sweep,
)
