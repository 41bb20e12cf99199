"""Line plots: validation curves, the score against a parameter, and losses during a fit."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from service.plots.drawing.style import BLUE, INK, MUTED, class_colours, name_x_ticks, new_figure, short

_MOST_TICKS = 12


def _unit_square(title: str, metric: str, score: float | None, positive: Any, x: str, y: str) -> Axes:
    subject = "each class against the rest" if positive is None else f"for “{short(positive)}”"
    figure = new_figure(
        title if score is None else f"{title} · {metric} {score:.3f}", f"Held-out rows, {subject}"
    )
    axes = figure.add_subplot(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel=x, ylabel=y)
    axes.grid()
    return axes


def _diagonal(axes: Axes) -> None:
    axes.plot([0, 1], [0, 1], color=MUTED, linewidth=1, linestyle="--")


def roc(false_positive_rate: list, true_positive_rate: list, score: float | None, positive: Any) -> Any:
    axes = _unit_square("ROC curve", "AUC", score, positive, "False positive rate", "True positive rate")
    _diagonal(axes)
    axes.plot(false_positive_rate, true_positive_rate, color=BLUE)
    axes.fill_between(false_positive_rate, true_positive_rate, color=BLUE, alpha=0.08, linewidth=0)
    return axes.figure


def precision_recall(recall: list, precision: list, score: float | None, positive: Any) -> Any:
    axes = _unit_square("Precision and recall", "average", score, positive, "Recall", "Precision")
    axes.plot(recall, precision, color=BLUE)
    axes.fill_between(recall, precision, color=BLUE, alpha=0.08, linewidth=0)
    return axes.figure


def calibration(predicted: list, observed: list, rows: list, score: float | None, positive: Any) -> Any:
    y = "Observed share (larger dot: more rows)"
    axes = _unit_square("Calibration", "Brier score", score, positive, "Predicted probability", y)
    _diagonal(axes)
    axes.plot(predicted, observed, color=BLUE, linewidth=1.5)
    sizes = 20 + 160 * np.array(rows) / max(rows)
    axes.scatter(predicted, observed, sizes, color=BLUE, edgecolors="white", zorder=3, clip_on=False)
    return axes.figure


def tuning(
    parameter: str,
    values: list[str],
    metric: str,
    lines: dict[str, np.ndarray],
    line_count: int,
    chosen: tuple[int, float],
) -> Figure:
    cut = f"; the best {len(lines)} of {line_count} lines" if line_count > len(lines) else ""
    figure = new_figure(f"Score by {parameter}", f"The ring marks the chosen candidate{cut}")
    axes = figure.add_subplot(xlabel=parameter, ylabel=metric.replace("_", " ").capitalize())
    axes.grid(axis="y")
    for (name, scores), colour in zip(lines.items(), class_colours(len(lines)), strict=True):
        scored = np.flatnonzero(~np.isnan(scores))
        axes.plot(
            scored, scores[scored], "o-", color=colour, markersize=4, linewidth=1.5, label=short(name, 60)
        )
    axes.plot(*chosen, "o", markersize=13, fillstyle="none", color=INK, clip_on=False)
    every = -(-len(values) // _MOST_TICKS)
    if every == 1:
        name_x_ticks(axes, [short(value, 16) for value in values], room=56)
    else:
        axes.set_xticks(range(0, len(values), every), [short(value, 6) for value in values[::every]])
    if len(lines) > 1:
        figure.legend(loc="outside lower center", ncols=max(1, min(3, 60 // (max(map(len, lines)) + 5))))
    return figure


def loss(loss: np.ndarray, measure: str, converged: bool) -> Figure:
    ending = "It converged" if converged else "It stopped at its limit"
    figure = new_figure("Solver's loss", f"{ending}. A long run is recorded at even intervals")
    axes = figure.add_subplot(xlabel="Recorded step", ylabel=measure)
    axes.grid()
    axes.plot(
        np.arange(1, len(loss) + 1), loss, color=BLUE, marker="o" if len(loss) <= 30 else "", markersize=4
    )
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if loss.min() > 0 and loss.max() > 100 * loss.min():
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:g}")  # the default writes mathtext, which is off
        axes.minorticks_off()
    return figure


def early_stopping(rounds: np.ndarray, loss: np.ndarray, measure: str, chosen: int) -> Figure:
    figure = new_figure("Early stopping", f"Held-out rows; the ring marks the chosen {chosen:,} rounds")
    axes = figure.add_subplot(xlabel="Rounds", ylabel=measure)
    axes.grid()
    axes.plot(rounds, loss, color=BLUE)
    axes.plot(chosen, loss[rounds == chosen], "o", markersize=13, fillstyle="none", color=INK, clip_on=False)
    return figure
