"""A measured figure, the targets that it is held to, and its line in a table."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

COLUMNS = ("Workload", "Ours", "Peers", "Ratio", "Target", "Quality", "Memory")


class Result(NamedTuple):
    value: float
    unit: str = "s"  # of a rate ("rows/s") more is better; of anything else, less
    quality: str = ""
    memory: str = ""
    stopped: bool = False  # it had not finished after `value` seconds

    def __str__(self) -> str:
        value, unit = self.value, self.unit
        if unit == "s" and value < 1:
            value, unit = (value * 1e3, "ms") if value >= 1e-3 else (value * 1e6, "us")
        return f"{'over ' if self.stopped else ''}{figure(value)} {unit}"

    def lead_over(self, other: "Result") -> float:
        more, less = (self.value, other.value) if self.unit.endswith("/s") else (other.value, self.value)
        if less == 0:  # a count of faults
            return math.inf if more else 1.0
        return more / less


Peers = Mapping[str, Result]
Target = Callable[[Result, Peers], str]


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def best_of(ours: Result, peers: Iterable[Result]) -> Result | None:
    return min(peers, key=ours.lead_over, default=None)


def verdict(goal: str, met: bool) -> str:
    return f"{goal}: {'met' if met else '**missed**'}"


def times(ratio: float, peer: str = "") -> Target:
    """At least `ratio` times the best peer, or the best of those whose names start with `peer`."""

    def judge(ours: Result, peers: Peers) -> str:
        goal = f"{ratio:g}x {peer}".strip()
        rival = best_of(ours, (result for name, result in peers.items() if name.startswith(peer)))
        if rival is None:
            return goal
        lead = ours.lead_over(rival)
        if rival.stopped and not ours.stopped and lead < ratio:
            return f"{goal}: unknown"
        return verdict(goal, lead >= ratio and not ours.stopped) + (f" ({figure(lead)}x)" if peer else "")

    return judge


def at_most(limit: float) -> Target:
    return lambda ours, _: verdict(f"at most {Result(limit, ours.unit)}", ours.value <= limit)


def cells_of(name: str, ours: Result, peers: Peers, targets: Sequence[Target]) -> list[str]:
    everyone = {"ours": ours, **peers}
    best = best_of(ours, peers.values())
    ratio = ""
    if best and not (best.stopped and ours.stopped):
        ratio = f"{'over ' if best.stopped else 'under ' if ours.stopped else ''}"
        ratio += f"{figure(ours.lead_over(best))}x"
    return [
        name,
        str(ours),
        "; ".join(f"{peer} {result}" for peer, result in peers.items()),
        ratio,
        "; ".join(target(ours, peers) for target in targets),
        "; ".join(f"{who} {result.quality}" for who, result in everyone.items() if result.quality),
        "; ".join(f"{who} {result.memory}" for who, result in everyone.items() if result.memory),
    ]


def print_row(cells: Iterable[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_heading(columns: Sequence[str]) -> None:
    print_row(columns)
    print_row(["---"] * len(columns))
