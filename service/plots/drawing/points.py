"""Plots of the sample's rows: on LDA and PCA axes, and over the model's decision regions."""

from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from service.plots.drawing.style import INK, class_colours, name_x_ticks, new_figure, short, tint

_MOST_IN_LEGEND = 30
_MARKERS = "os^D"  # beyond a few classes, colour alone cannot tell them apart
_PER_MARKER = 8


class _Key:
    """The colours of a target's values, and the legend that explains them."""

    def __init__(self, target: np.ndarray, classes: tuple | None, name: str, width: float) -> None:
        self.target, self.classes, self.name = target, classes, name
        self.scale = ScalarMappable(Normalize(target.min(), target.max()), matplotlib.colormaps["viridis"])
        self.entries: list[tuple[Line2D, str]] = []
        if classes:
            self.colours = class_colours(len(classes))
            present, counts = np.unique(target, return_counts=True)
            for index in np.sort(present[np.argsort(-counts, kind="stable")[:_MOST_IN_LEGEND]]):
                self.add(short(classes[index], 20), marker=_marker(index), color=self.colours[index])
        self._letters = int(width * 12.5)

    def add(self, text: str, linestyle: str = "", **look: Any) -> None:
        self.entries.append((Line2D([], [], linestyle=linestyle, linewidth=1, **look), text))

    def colour_of(self, values: np.ndarray) -> np.ndarray:
        return self.colours[values] if self.classes else self.scale.to_rgba(values)[..., :3]

    def scatter(self, axes: Axes, x: np.ndarray, y: np.ndarray) -> None:
        shapes = np.array([_marker(index) if self.classes else "o" for index in self.target])
        for shape in np.unique(shapes):
            rows = shapes == shape
            colours = self.colour_of(self.target[rows])
            axes.scatter(x[rows], y[rows], 22, colours, marker=shape, edgecolors="white", linewidths=0.4)

    def explain(self, figure: Figure) -> None:
        """Adds a legend for classes, or a colour bar for numbers."""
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
    """Inches beyond the first line."""
    names = [short(label, 20) for label in (classes or ("",))[:_MOST_IN_LEGEND]]
    return 0.2 * (len(names) * (max(map(len, names)) + 5) // (width * 12.5))


def _scattered(count: int, seed: int) -> np.ndarray:
    """Offsets that keep rows of one level from hiding each other."""
    return np.random.default_rng(seed).uniform(-0.32, 0.32, count)


def projections(
    panels: list[dict[str, Any]], target: np.ndarray, classes: tuple | None, target_name: str
) -> Figure:
    width = 5.2 if len(panels) == 1 else 9.6
    title = " beside ".join(panel["name"] for panel in panels)
    note = f"{len(target)} training rows. PCA follows the spread of all rows"
    if len(panels) > 1:
        note += "; LDA, the spread between the classes"
    figure = new_figure(title, note, width, 4.4 + _legend_height(classes, width))
    key = _Key(target, classes, target_name, width)
    for axes, panel in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        coordinates = panel["coordinates"].T
        names = [
            f"{panel['name']} axis {at + 1} ({share:.0%})" for at, share in enumerate(panel["explained"])
        ]
        axes.set_xlabel(names[0])
        if len(coordinates) > 1:
            key.scatter(axes, *coordinates)
            axes.set_ylabel(names[1])
        else:
            key.scatter(axes, coordinates[0], target + _scattered(len(target), 0) * bool(classes))
            axes.set(ylabel=f"One axis only; rows by {short(target_name, 20)}", yticks=[])
    key.explain(figure)
    return figure


def regions(
    x: dict[str, Any],
    y: dict[str, Any],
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
    figure = new_figure("Decision regions", note, 6.6, 5.2 + _legend_height(classes, 6.6))
    key = _Key(target, classes, target_name, 6.6)
    axes = figure.add_subplot(xlabel=short(x["name"], 50), ylabel=short(y["name"], 40))
    extent = (*_ends(x["steps"]), *_ends(y["steps"]))
    shades = tint(key.colour_of(answers), 0.25 if classes else 0.55)
    axes.imshow(shades, origin="lower", extent=extent, aspect="auto", interpolation="none")
    across, up = (
        axis["values"] + _scattered(len(target), seed) * bool(axis["levels"])
        for seed, axis in enumerate((x, y))
    )
    key.scatter(axes, across, up)
    if support is not None:
        axes.scatter(across[support], up[support], 52, facecolors="none", edgecolors=INK, linewidths=0.6)
        key.add("support vector", marker="o", fillstyle="none", color=INK, markersize=8)
    if scores is not None and not (x["levels"] or y["levels"]):  # between two levels there is nothing
        lines = {"levels": [-1, 0, 1], "linestyles": ["--", "-", "--"], "colors": INK, "linewidths": 1}
        axes.contour(x["steps"], y["steps"], scores, **lines)
        key.add("margin", "--", color=INK)
    axes.set(xlim=extent[:2], ylim=extent[2:])
    if x["levels"]:
        name_x_ticks(axes, [short(level, 16) for level in x["levels"]], room=64)
    if y["levels"]:
        axes.set_yticks(y["steps"], [short(level, 16) for level in y["levels"]])
    key.explain(figure)
    return figure


def _ends(steps: np.ndarray) -> tuple[float, float]:
    """The outer edges of the cells whose centres are `steps`."""
    half = (steps[-1] - steps[0]) / (len(steps) - 1) / 2
    return steps[0] - half, steps[-1] + half
