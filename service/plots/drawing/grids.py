"""Plots with a named row for each class or column: the confusion matrix, weights and importance."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from service.plots.drawing.style import (
    BLUE,
    INK,
    ORANGE,
    SHARES,
    SIGNED,
    name_x_ticks,
    new_figure,
    short,
    short_all,
)

_LETTER = 0.075  # a letter's width in inches


def _shown_note(shown: int, count: int, what: str) -> str:
    """Return a line that says how much is left out, if anything is. `what` has a slot for `shown`."""
    return f"\nShowing the {what.format(shown)} of {count:,}" if count > shown else ""


def _heat_map(
    axes: Axes, values: np.ndarray, across: list[str], down: list[str], room: int, **colours: Any
) -> Any:
    edges = [np.arange(count + 1) - 0.5 for count in values.shape[::-1]]
    mesh = axes.pcolormesh(*edges, values, edgecolors="white", linewidth=0.5, **colours)
    axes.invert_yaxis()
    name_x_ticks(axes, across, room)
    axes.set_yticks(range(len(down)), down)
    axes.tick_params(length=0, labelcolor=INK)
    axes.spines[:].set_visible(False)
    return mesh


def confusion_matrix(counts: np.ndarray, totals: np.ndarray, classes: list, class_count: int) -> Figure:
    names = short_all(classes, 18)
    side = max(3.2, len(names) * max(0.27, 0.062 * len(str(counts.max())) + 0.08))
    labels = _LETTER * max(map(len, names))
    note = "Held-out rows; the shade is the share of the true class"
    note += _shown_note(len(names), class_count, "{} largest classes")
    figure = new_figure(
        "Confusion matrix", note, max(5.2, side + labels + 0.5), max(4.2, side + labels * 0.7 + 0.7)
    )
    axes = figure.add_subplot(xlabel="Predicted", ylabel="True")
    shares = counts / np.maximum(totals, 1)[:, None]
    shades = np.where(counts > 0, 0.1 + 0.9 * shares, 0)  # one stray row still shows
    _heat_map(axes, shades, names, names, int(side / _LETTER), cmap=SHARES, vmin=0, vmax=1)
    few = len(names) <= 6
    for row, column in np.argwhere((counts > 0) | few):
        text = f"{counts[row, column]:,}" if few else str(counts[row, column])
        colour = "white" if shades[row, column] > 0.72 else INK
        size = 11 if few else 7.5
        axes.text(column, row, text, ha="center", va="center", color=colour, size=size, in_layout=False)
    return figure


def _bars(title: str, note: str, names: list[str], values: np.ndarray, colours: Any, label: str) -> Axes:
    figure = new_figure(title, note, height=max(4.2, 1.3 + 0.22 * len(names)))
    axes = figure.add_subplot(xlabel=label)
    axes.barh(range(len(names)), values, 0.68, color=colours)
    axes.set_yticks(range(len(names)), short_all(names, 30))
    spare = max(0, 6 - len(names)) / 2  # so that a few bars are not drawn as slabs
    axes.set_ylim(len(names) - 0.4 + spare, -0.6 - spare)
    axes.tick_params(axis="y", length=0, labelcolor=INK, labelsize=9)
    axes.locator_params(axis="x", nbins=5)
    axes.spines["left"].set_visible(False)
    axes.axvline(0, color=INK, linewidth=0.8)
    axes.grid(axis="x")
    return axes


def weights(names: list[str], column_count: int, values: np.ndarray, classes: list, class_count: int) -> Any:
    note = "Change in score for one standard deviation of a number, or for a level"
    note += _shown_note(len(names), column_count, "{} largest") + _shown_note(
        len(classes), class_count, "first {} classes"
    )
    if class_count <= 1:  # regression has no classes
        colours = [ORANGE if value > 0 else BLUE for value in values[0]]
        towards = f"Towards “{short(classes[0], 16)}” →" if classes else "Towards higher values →"
        return _bars("Weights", note, names, values[0], colours, towards).figure
    across, down = short_all(classes, 18), short_all(names, 30)
    side = max(2.4, 0.22 * len(across))
    width = max(5.2, side + _LETTER * max(map(len, down)) + 0.9)
    figure = new_figure("Weights by class", note, width, max(4.2, 1.8 + 0.22 * len(down)))
    limit = np.abs(values).max() or 1
    axes = figure.add_subplot()
    mesh = _heat_map(axes, values.T, across, down, int(side / _LETTER), cmap=SIGNED, vmin=-limit, vmax=limit)
    figure.colorbar(mesh, aspect=30).ax.spines[:].set_visible(False)
    return figure


def importance(names: list[str], column_count: int, values: np.ndarray) -> Any:
    note = "Each column's share of the training loss that the splits remove"
    axes = _bars(
        "Importance", note + _shown_note(len(names), column_count, "{} largest"), names, values, BLUE, "Share"
    )
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return axes.figure
