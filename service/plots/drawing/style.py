"""The look that all plots share, and users' text made fit to draw."""

from collections.abc import Iterable, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.figure import Figure

from service.plots.labels import distinct_labels, shortened

INK, MUTED, FAINT = "#1c2530", "#5b6673", "#e2e6ea"
BLUE, ORANGE = "#2563a8", "#d9691f"
SHARES = LinearSegmentedColormap.from_list("shares", ["#f5f7f9", "#9cc0e6", BLUE])
SIGNED = LinearSegmentedColormap.from_list("signed", [BLUE, "#ffffff", ORANGE])

_FEW_COLOURS = [BLUE, ORANGE, "#2a9474", "#a2479f", "#b8960c", "#4fb0d8", "#c23b4b", "#6b7480"]

STYLE: dict[str, Any] = {
    "text.parse_math": False,  # a $ in a column's name is a $
    "svg.fonttype": "none",  # text stays text, so the viewer's fonts supply any script
    "svg.hashsalt": "classifyd",  # the same plot gives the same bytes
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 9.5,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": "#aab2bb",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.limits": (-4, 7),
    "grid.color": FAINT,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "lines.linewidth": 2,
}


def new_figure(title: str, note: str, width: float = 5.2, height: float = 4.2) -> Figure:
    """Return a figure with a title and a note at the top. Sizes are in inches."""
    figure = Figure((width, height), layout="constrained")
    heading = 0.5 + 0.15 * note.count("\n")
    figure.get_layout_engine().set(rect=(0, 0, 1, 1 - heading / height))  # type: ignore[union-attr, call-arg]
    figure.text(0.08 / width, 1 - 0.06 / height, title, va="top", size=11, weight="bold")
    figure.text(0.08 / width, 1 - 0.28 / height, note, va="top", size=8.5, color=MUTED)
    return figure


def short(value: Any, length: int = 24) -> str:
    """Return a value as one printable line, without its middle if it is long."""
    return shortened(_printable(value), length)


def short_all(values: Iterable[Any], length: int) -> list[str]:
    """Shorten the values of one axis or legend, so that those which differ still look different."""
    names = [_printable(value) for value in values]
    labels = distinct_labels(names, length)
    return [shortened(labels[name], 2 * length) for name in names]  # a longer one would crowd out the plot


def _printable(value: Any) -> str:
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return "".join(letter if letter.isprintable() else " " for letter in text)


def class_colours(count: int) -> np.ndarray:
    """Return a colour for each class, as (count, 3) red, green and blue."""
    if count <= len(_FEW_COLOURS):
        return np.array([to_rgb(colour) for colour in _FEW_COLOURS[:count]])
    paired, deep = (matplotlib.colormaps[name](np.arange(20))[:, :3] for name in ("tab20", "tab20b"))
    return np.resize(np.vstack([paired[::2], deep[::2], paired[1::2]]), (count, 3))


def tint(colours: Any, strength: float) -> np.ndarray:
    return 1 - (1 - np.asarray(colours)) * strength


def name_x_ticks(axes: Axes, names: Sequence[str], room: int = 44) -> None:
    """Label the x axis with these names, slanted unless they fit side by side in `room` characters."""
    if len(names) * (max(map(len, names)) + 1) <= room:
        axes.set_xticks(range(len(names)), names)
    else:
        axes.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor")
