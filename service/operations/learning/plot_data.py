"""What a version keeps in order to be drawn: its validation curves, and a small sample of its rows."""

from dataclasses import dataclass
from typing import TypedDict

import numpy as np

from models.algorithms.lda import Lda
from models.algorithms.shared.capabilities import HasSupportVectors
from models.data.frame import MISSING_CODE, Frame
from models.data.problem import Problem
from models.numerics.affine import affine
from models.pipeline import Blend, Fitted
from models.selection.scoring.curves import Curves
from service.operations.learning.records import PlotData
from service.operations.serving.served_model import ServedModel

MOST_ROWS = 300
MOST_CELLS = 20_000  # a wide table keeps fewer rows
FEWEST_ROWS = 10


class Projection(TypedDict):
    name: str
    coordinates: np.ndarray  # on up to two axes
    explained: list[float]


@dataclass(frozen=True)
class Sample:
    frame: Frame  # its free text and its vectors are missing
    target: np.ndarray
    support: np.ndarray | None  # for an SVM, whether each row is a support vector
    projections: list[Projection]

    @classmethod
    def of(cls, model: ServedModel) -> "Sample":
        kept = model.plot_data["sample"]
        frame = Frame(model.fitted.features, kept["numbers"], kept["codes"], tuple(kept["levels"]))
        return cls(frame, kept["target"], kept["support"], kept["projections"])

    def typical_row(self) -> Frame:
        """Return a row of each number's median and each category's commonest level."""
        frame = self.frame
        ordered = np.sort(frame.numbers, axis=0)  # missing cells come last
        middle = np.count_nonzero(~np.isnan(ordered), axis=0) // 2
        commonest = [np.bincount(codes - MISSING_CODE).argmax() + MISSING_CODE for codes in frame.codes.T]
        numbers = np.take_along_axis(ordered, middle[None], axis=0)
        return Frame(frame.features, numbers, np.array([commonest], np.int32), frame.levels)


def plot_data_of(problem: Problem, fitted: Fitted | Blend, curves: Curves) -> PlotData:
    count = min(len(problem), MOST_ROWS, max(FEWEST_ROWS, MOST_CELLS // len(fitted.features)))
    rows = np.sort(np.random.default_rng(0).choice(len(problem), count, replace=False))
    frame, target = problem.frame.take(rows), problem.target[rows]
    codes, levels = _categories(frame)
    sample = {
        "numbers": frame.numbers,
        "codes": codes,
        "levels": levels,
        "target": target,
        "support": _support(fitted, frame, target, rows),
        "projections": _projections(fitted, frame),
    }
    return {"curves": curves, "sample": sample}


def _categories(frame: Frame) -> tuple[np.ndarray, list[list[str]]]:
    """Return the codes over only the levels that occur, in sorted order, with no free text or vector."""
    codes = np.full_like(frame.codes, MISSING_CODE)
    levels = []
    for column, feature in enumerate(feature for feature in frame.features if feature.is_coded):
        given, names = frame.codes[:, column].tolist(), frame.levels[column]
        used = set(given) - {MISSING_CODE} if feature.type == "category" else set()
        places = {code: place for place, code in enumerate(sorted(used, key=names.__getitem__))}
        codes[:, column] = [places.get(code, MISSING_CODE) for code in given]
        levels.append([names[code] for code in places])
    return codes, levels


def _support(fitted: Fitted | Blend, frame: Frame, target: np.ndarray, rows: np.ndarray) -> np.ndarray | None:
    """Return, for an SVM, whether each of these training rows is a support vector."""
    if isinstance(fitted, Blend) or not isinstance(fitted.model, HasSupportVectors):
        return None
    y = np.argmax(target[:, None] == fitted.order, axis=1)  # as the model numbers its classes
    return fitted.model.is_support_vector(fitted.encoder.encode(frame)[0], y, rows)


def _projections(fitted: Fitted | Blend, frame: Frame) -> list[Projection]:
    """Project the sample on the model's axes. That is done now, as it is stored without its text."""
    model, projection = fitted.model, fitted.encoder.projection
    found = []
    if isinstance(model, Lda):
        centred = fitted.encoder.encode(frame)[0] - model.centre
        for name, axes, explained in (
            ("LDA", model.axes[:2], model.explained),
            ("PCA", model.pca_axes[:2], model.pca_explained),
        ):
            if len(axes):
                found.append(
                    (name, affine(centred, np.ascontiguousarray(axes), np.zeros(len(axes))), explained)
                )
    elif projection:
        found.append(("PCA", fitted.encoder.encode(frame)[0][:, :2].copy(), projection.explained))
    return [
        {"name": name, "coordinates": coordinates, "explained": explained[:2].tolist()}
        for name, coordinates, explained in found
    ]
