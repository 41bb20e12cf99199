"""From a plot's kind and content to the bytes of an image."""

import io
from collections.abc import Callable

import matplotlib.style
from matplotlib.figure import Figure

from service.plots.contents import Content
from service.plots.drawing import curves, grids, points, tree
from service.plots.drawing.style import STYLE

PNG_DOTS_PER_INCH = 150

_DRAW: dict[str, Callable[..., Figure]] = {
    "confusion-matrix": grids.confusion_matrix,
    "roc": curves.roc,
    "precision-recall": curves.precision_recall,
    "calibration": curves.calibration,
    "tuning": curves.tuning,
    "weights": grids.weights,
    "importance": grids.importance,
    "loss": curves.loss,
    "early-stopping": curves.early_stopping,
    "tree": tree.tree,
    "axes": points.projections,
    "regions": points.regions,
}


def render(kind: str, content: Content, format: str) -> bytes:
    image = io.BytesIO()
    with matplotlib.style.context(["default", STYLE]):  # whatever a matplotlibrc nearby says
        figure = _DRAW[kind](**content)
        if format == "svg":
            figure.savefig(image, format="svg", metadata={"Date": None})
        else:
            figure.savefig(image, format="png", dpi=PNG_DOTS_PER_INCH, pil_kwargs={"compress_level": 3})
    return image.getvalue()
