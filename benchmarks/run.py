"""One suite's run: chooses workloads, interleaves their entrants, and remembers the peers' results."""

import json
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from benchmarks.environments import PEERS
from benchmarks.results import COLUMNS, Result, Target, cells_of, print_heading, print_row

# An entrant sets itself up when called, and takes one sample each time that it is asked for the next.
Entrant = Callable[[], Iterable[Result]]

_REMEMBERED = PEERS / "results.json"


class Absent(Exception):
    """Something that a workload needs is not on this machine."""


@dataclass
class Run:
    suite: str
    filters: list[str]
    folder: Path
    quick: bool
    ours_only: bool
    listing: bool
    soak_minutes: float
    cleanup: ExitStack = field(default_factory=ExitStack)
    failures: list[str] = field(default_factory=list)
    matched: int = 0

    def size(self, full: int, quick: int = 400) -> int:
        return min(full, quick) if self.quick else full

    def wants(self, name: str) -> bool:
        """Whether to measure this workload now. A listing only names it."""
        if not any(all(part in name.lower() for part in text.lower().split(",")) for text in self.filters):
            return False
        self.matched += 1
        if self.listing:
            print(f"- {name}")
        return not self.listing

    def compare(
        self,
        name: str,
        ours: Entrant,
        peers: Mapping[str, Entrant] | None = None,
        targets: Sequence[Target] = (),
        baselines: Mapping[str, Entrant] | None = None,
    ) -> None:
        """Prints one line. Baselines are our own service under other conditions, so they always run."""
        if not self.wants(name):
            return
        if self.matched == 1:
            print_heading(COLUMNS)
        peers = peers or {}
        try:
            results = _medians({"ours": ours, **({} if self.ours_only else peers), **(baselines or {})})
        except Absent as absence:
            cells = [name, f"skipped: {absence}"]
        except Exception:
            traceback.print_exc()
            self.failures.append(name)
            cells = [name, "**failed**"]
        else:
            results |= self._exchange_with_memory(name, peers, results)
            cells = cells_of(name, results.pop("ours"), results, targets)
        print_row(cells + [""] * (len(COLUMNS) - len(cells)))

    def _exchange_with_memory(
        self, name: str, peers: Iterable[str], results: Mapping[str, Result]
    ) -> dict[str, Result]:
        """Stores the results of the peers that ran, and returns each peer's latest."""
        known = json.loads(_REMEMBERED.read_text()) if _REMEMBERED.exists() else {}
        keys = {peer: f"{'quick' if self.quick else 'full'}/{self.suite}/{name}/{peer}" for peer in peers}
        if fresh := {key: results[peer] for peer, key in keys.items() if peer in results}:
            known |= fresh
            _REMEMBERED.write_text(json.dumps(known))
        return {peer: Result(*known[key]) for peer, key in keys.items() if key in known}


def _medians(entrants: Mapping[str, Entrant]) -> dict[str, Result]:
    """Takes samples in turn, so that a change in the machine's pace touches every entrant alike."""
    rounds = list(zip_longest(*(entrant() for entrant in entrants.values())))
    samples = (sorted(filter(None, column)) for column in zip(*rounds, strict=True))
    return {name: taken[len(taken) // 2] for name, taken in zip(entrants, samples, strict=True)}
