"""L-BFGS: the last few steps, and the changes of the gradient along them, correct a rough inverse Hessian."""

import numpy as np

from models.numerics.logistic.curvature import Inverse
from models.numerics.rows import add_row, row_dot
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.signatures import FLOAT_MATRIX, FLOATS, INTEGERS, STATE

MEMORY = 10


class Secants:
    def __init__(self, shape: tuple[int, ...]) -> None:
        self._moves, self._changes = np.empty((2, MEMORY, *shape))
        self._curvatures = np.empty(MEMORY)  # each move times its change
        self._order: list[int] = []  # the slots in use, oldest first

    def __len__(self) -> int:
        return len(self._order)

    def clear(self) -> None:
        self._order.clear()

    def add(self, move: np.ndarray, change: np.ndarray) -> None:
        curvature = np.vdot(move, change)
        if curvature > 0:
            slot = self._order.pop(0) if len(self) == MEMORY else len(self)
            self._moves[slot], self._changes[slot], self._curvatures[slot] = move, change, curvature
            self._order.append(slot)

    def solve(self, gradient: np.ndarray, inverse: Inverse) -> np.ndarray:
        """Return H^-1 g by `inverse`, rescaled to fit the last step and corrected by all those remembered."""
        if not self:
            return inverse(gradient)
        moves, changes = self._moves.reshape(MEMORY, -1), self._changes.reshape(MEMORY, -1)
        steps, last = (moves, changes, self._curvatures, np.array(self._order)), self._order[-1]
        rest = gradient.copy()
        shares = _newest_first(*steps, rest.reshape(-1))
        scale = self._curvatures[last] / np.vdot(self._changes[last], inverse(self._changes[last]))
        solved = np.ascontiguousarray(scale * inverse(rest))
        _oldest_first(*steps, shares, solved.reshape(-1))
        return solved


@typed_kernel((FLOAT_MATRIX, FLOAT_MATRIX, FLOATS, INTEGERS, STATE))
def _newest_first(
    moves: np.ndarray, changes: np.ndarray, curvatures: np.ndarray, order: np.ndarray, rest: np.ndarray
) -> np.ndarray:
    shares = np.empty(len(curvatures))
    for slot in order[::-1]:
        shares[slot] = share = row_dot(moves, slot, rest) / curvatures[slot]
        add_row(changes, slot, -share, rest)
    return shares


@typed_kernel((FLOAT_MATRIX, FLOAT_MATRIX, FLOATS, INTEGERS, FLOATS, STATE))
def _oldest_first(
    moves: np.ndarray,
    changes: np.ndarray,
    curvatures: np.ndarray,
    order: np.ndarray,
    shares: np.ndarray,
    solved: np.ndarray,
) -> None:
    for slot in order:
        add_row(moves, slot, shares[slot] - row_dot(changes, slot, solved) / curvatures[slot], solved)
