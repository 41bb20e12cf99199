"""Draws the top of a tree from left to right, so that long rules have room."""

import itertools
import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch

from service.plots.contents import Node
from service.plots.drawing.style import INK, MUTED, class_colours, new_figure, short, short_all, tint

# In inches, which are also the units of the axes.
_COLUMN, _ROW = 2.2, 0.56
_WIDTH, _LINE = 1.78, 0.135
_LETTERS = 27  # in a line


def tree(root: Node, classes: tuple | None, depth: int, leaves: int, weighted: bool) -> Figure:
    nodes = _placed(root, itertools.count())
    tips = [node for node in nodes if "children" not in node]
    note = f"{leaves:,} {'leaf' if leaves == 1 else 'leaves'}, depth {depth}"
    if len(tips) < leaves:
        note += ". The fullest splits are shown; a dashed box splits further"
    width = max(5.2, max(node["x"] for node in nodes) + _WIDTH + 0.2)
    height = len(tips) * _ROW + 0.2
    figure = new_figure("The tree", note, width, height + 0.55)
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, height / (height + 0.55)), xlim=(-0.1, width - 0.1), ylim=(height, 0))
    axes.set_axis_off()
    colours = class_colours(len(classes) if classes else 1)
    names = short_all(classes or [""], _LETTERS - 4)
    for node in nodes:
        index = classes.index(node["class"]) if classes else 0
        _box(axes, node, names[index], colours[index], weighted)
        for child, answer in zip(node.get("children", ()), ("yes", "no"), strict=False):
            _branch(axes, node, child, answer)
    return figure


def _placed(node: Node, rows: "itertools.count[int]") -> list[Node]:
    """Give this node and all below it an `x` and a `y`, and list them.

    A split is level with its first child. So the root is in the corner that a small screen shows first.
    """
    children = node.get("children", ())
    below = [placed for child in children for placed in _placed(child, rows)]
    node["x"] = node["depth"] * _COLUMN
    node["y"] = children[0]["y"] if children else (next(rows) + 0.65) * _ROW
    return [node, *below]


def _box(axes: Axes, node: Node, class_name: str, colour: np.ndarray, weighted: bool) -> None:
    rows = f"{node['rows']:,} row{'s' * (node['rows'] != 1)}"
    is_split = "children" in node
    if is_split:
        lines = [
            *textwrap.wrap(short(node["rule"], 3 * _LETTERS - 16), _LETTERS, max_lines=3, placeholder="…"),
            rows,
        ]
    elif "value" in node:
        lines = [f"{node['value']:.5g}", rows]
    else:
        share = f"{max(node['probabilities']):.0%} {'weighted,' if weighted else 'of'}"
        lines = [class_name, f"{share} {rows}"]
    height = len(lines) * _LINE + 0.12
    top = node["y"] - height / 2
    box = FancyBboxPatch(
        (node["x"], top),
        _WIDTH,
        height,
        "round,pad=0,rounding_size=0.06",
        facecolor="#f6f8fa" if is_split else tint(colour, 0.18),
        edgecolor="#aab2bb" if is_split else colour,
        linestyle="--" if "rule" in node and not is_split else "-",
    )
    axes.add_artist(box)
    for number, line in enumerate(lines):
        is_count = number == len(lines) - 1
        axes.text(
            node["x"] + 0.08,
            top + 0.06 + (number + 0.78) * _LINE,
            line,
            size=8,
            color=MUTED if is_count else INK,
            weight="normal" if is_count or is_split else "bold",
        )


def _branch(axes: Axes, parent: Node, child: Node, answer: str) -> None:
    start = parent["x"] + _WIDTH
    across, down = [start, start + 0.1, start + 0.1, child["x"]], [parent["y"]] * 2 + [child["y"]] * 2
    axes.plot(across, down, color="#aab2bb", linewidth=1)
    axes.text(start + 0.15, child["y"] - 0.04, answer, size=7.5, color=MUTED)
