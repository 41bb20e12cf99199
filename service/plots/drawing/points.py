"""Plots of the sample's rows: on LDA and PCA axes, and over the model's decision regions."""

from typing import TYPE_CHECKING, Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from service.plots.contents import GridAxis
from service.plots.drawing.style import INK, class_colours, name_x_ticks, new_figure, short, short_all, tint

if TYPE_CHECKING:
    from service.operations.learning.plot_data import Projection

_MOST_IN_LEGEND = 30
_MARKERS = "os^D"  # beyond a few classes, colour alone cannot tell them apart
_PER_MARKER = 8
_LETTERS_PER_INCH = 12.5  # in a legend
_MOST_STEPS_SPREAD = 30
_GROUP_NAME: dict[str, Any] = {
    "ha": "center",
    "va": "center",
    "size": 8,
    "weight": "bold",
    "in_layout": False,
    "bbox": {"boxstyle": "round,pad=0.15", "facecolor": "white", "alpha": 0.75, "linewidth": 0},
}


class _Legend:
    """The colours of a target's values, and the legend that explains them."""

    def __init__(self, target: np.ndarray, classes: tuple | None, name: str, width: float) -> None:
        self.target, self.classes, self.name = target, classes or (), name
        self.scale = ScalarMappable(Normalize(target.min(), target.max()), matplotlib.colormaps["viridis"])
        self.entries: list[tuple[Line2D, str]] = []
        if classes:
            self.colours = class_colours(len(classes))
            counts = np.bincount(target, minlength=len(classes))
            self.listed = np.sort(np.argsort(-counts, kind="stable")[:_MOST_IN_LEGEND])
            names = short_all(classes, 20)
            for index in self.listed:
                self.add_entry(names[index], marker=_marker(index), ls="", color=self.colours[index])
        self._letters = int(width * _LETTERS_PER_INCH)

    def add_entry(self, text: str, **look: Any) -> None:
        self.entries.append((Line2D([], [], linewidth=1, **look), text))

    def colour_of(self, values: np.ndarray) -> np.ndarray:
        return self.colours[values] if self.classes else self.scale.to_rgba(values)[..., :3]

    def scatter(self, axes: Axes, x: np.ndarray, y: np.ndarray) -> None:
        shapes = np.array([_marker(index) if self.classes else "o" for index in self.target])
        for shape in np.unique(shapes):
            rows = shapes == shape
            colours = self.colour_of(self.target[rows])
            axes.scatter(x[rows], y[rows], 22, colours, marker=shape, edgecolors="white", linewidths=0.4)

    def name_groups(self, axes: Axes, x: np.ndarray, y: np.ndarray, owners: np.ndarray) -> None:
        """Write each class's name at its centre, if there are too many colours to tell apart."""
        if len(self.classes) <= _PER_MARKER:
            return
        places = np.column_stack([x, y])
        scaled = (places - places.min(axis=0)) / (np.ptp(places, axis=0) + np.finfo(float).tiny)
        names = dict(zip(self.listed, short_all((self.classes[at] for at in self.listed), 10), strict=True))
        size = (0.02 + 0.02 * max(map(len, names.values())), 0.06)  # of a name, as shares of the axes
        taken: list[int] = []
        for index, name in names.items():
            own = np.flatnonzero(owners == index)
            if len(own) <= len(owners) / 200:
                continue
            middle = own[np.abs(scaled[own] - np.median(scaled[own], axis=0)).sum(axis=1).argmin()]
            if not (np.abs(scaled[taken] - scaled[middle]) < size).all(axis=1).any():
                taken.append(middle)
                axes.text(places[middle, 0], places[middle, 1], name, clip_on=True, **_GROUP_NAME)

    def add_to(self, figure: Figure) -> None:
        """Add a legend for classes, or a colour bar for numbers."""
        if not self.classes:
            figure.colorbar(self.scale, ax=figure.axes, label=short(self.name, 36), aspect=30)
            return
        handles, texts = zip(*self.entries, strict=True)
        columns = min(len(texts), max(1, self._letters // (max(map(len, texts)) + 5)))
        figure.legend(
            handles, texts, loc="outside lower center", ncols=columns, handletextpad=0.3, columnspacing=0.8
        )


def _marker(index: int) -> str:
    return _MARKERS[index // _PER_MARKER % len(_MARKERS)]


def _legend_height(classes: tuple | None, width: float) -> float:
    """Return the inches that the legend needs beyond its first line."""
    names = [short(label, 20) for label in (classes or ("",))[:_MOST_IN_LEGEND]]
    return 0.2 * (len(names) * (max(map(len, names)) + 5) // (width * _LETTERS_PER_INCH))


def _jitter(count: int, seed: int) -> np.ndarray:
    """Return random offsets that keep rows of one level from hiding each other."""
    return np.random.default_rng(seed).uniform(-0.32, 0.32, count)


def projections(
    panels: "list[Projection]", target: np.ndarray, classes: tuple | None, target_name: str
) -> Figure:
    """Draw the panels one below the other, so that they can be read on a phone."""
    width, height = 5.2, 0.7 + 3.7 * len(panels)
    title = " and ".join(panel["name"] for panel in panels)
    note = f"{len(target)} training rows. PCA follows the spread of all rows"
    if len(panels) > 1:
        note += ";\nLDA, the spread between the classes"
    figure = new_figure(title, note, width, height + _legend_height(classes, width))
    legend = _Legend(target, classes, target_name, width)
    for axes, panel in zip(figure.subplots(len(panels), squeeze=False)[:, 0], panels, strict=True):
        coordinates = panel["coordinates"].T
        names = [
            f"{panel['name']} axis {at + 1} ({share:.0%})" for at, share in enumerate(panel["explained"])
        ]
        axes.set_xlabel(names[0])
        if len(coordinates) > 1:
            legend.scatter(axes, *coordinates)
            legend.name_groups(axes, coordinates[0], coordinates[1], target)
            axes.set_ylabel(names[1])
        else:
            legend.scatter(axes, coordinates[0], target + _jitter(len(target), 0) * bool(classes))
            axes.set(ylabel=f"One axis only; rows by {short(target_name, 20)}", yticks=[])
    legend.add_to(figure)
    return figure


def regions(
    x: GridAxis,
    y: GridAxis,
    answers: np.ndarray,
    scores: np.ndarray | None,
    target: np.ndarray,
    support: np.ndarray | None,
    held: int,
    classes: tuple | None,
    target_name: str,
) -> Figure:
    note = f"The shade is the model's answer; the dots are {len(target)} training rows"
    if held:
        others = "The other column is" if held == 1 else f"The other {held:,} columns are"
        note += f"\n{others} held at a typical value, so a dot's own answer can differ"
    figure = new_figure("Decision regions", note, 5.4, 4.7 + _legend_height(classes, 5.4))
    legend = _Legend(target, classes, target_name, 5.4)
    axes = figure.add_subplot(xlabel=short(x["name"], 50), ylabel=short(y["name"], 40))
    extent = (*_ends(x["steps"]), *_ends(y["steps"]))
    shades = tint(legend.colour_of(answers), 0.25 if classes else 0.55)
    axes.imshow(shades, origin="lower", extent=extent, aspect="auto", interpolation="none")
    across, up = _dots(x, 0), _dots(y, 1)
    legend.scatter(axes, across, up)
    grid_x, grid_y = np.meshgrid(x["steps"], y["steps"])
    legend.name_groups(axes, grid_x.ravel(), grid_y.ravel(), answers.ravel())
    if support is not None:
        axes.scatter(across[support], up[support], 52, facecolors="none", edgecolors=INK, linewidths=0.6)
        legend.add_entry("support vector", marker="o", ls="", fillstyle="none", color=INK, markersize=8)
    if scores is not None and not (x["levels"] or y["levels"]):  # between two levels there is nothing
        lines: dict[str, Any] = {
            "levels": [-1, 0, 1],
            "linestyles": ["--", "-", "--"],
            "colors": INK,
            "linewidths": 1,
        }
        axes.contour(x["steps"], y["steps"], scores, **lines)
        legend.add_entry("margin", ls="--", color=INK)
    axes.set(xlim=extent[:2], ylim=extent[2:])
    if x["levels"]:
        name_x_ticks(axes, short_all(x["levels"], 16), room=52)
    if y["levels"]:
        axes.set_yticks(y["steps"], short_all(y["levels"], 16))
    legend.add_to(figure)
    return figure


def _dots(axis: GridAxis, seed: int) -> np.ndarray:
    """Return the rows' places on an axis, with jitter for levels and for a few whole numbers."""
    values = axis["values"]
    known = values[~np.isnan(values)]
    span = np.ptp(known)
    if axis["levels"]:
        return values + _jitter(len(values), seed)
    if span <= _MOST_STEPS_SPREAD and (known == known.round()).all():
        return values + _jitter(len(values), seed) * min(0.8, span / 8)  # within the axis's padding
    return values


def _ends(steps: np.ndarray) -> tuple[float, float]:
    """Return the outer edges of the cells whose centres are `steps`."""
    half = (steps[-1] - steps[0]) / (len(steps) - 1) / 2
    return steps[0] - half, steps[-1] + half
