"""Workloads on arrays, which the fit, predict, cross-validate and shapes suites are made of."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from benchmarks.contender import our_task, peer_task
from benchmarks.matrices import Shrink, Split
from benchmarks.results import Target
from benchmarks.run import Run

Source = Callable[[Shrink], Split]

GINI = {"criterion": "gini"}  # the one criterion that scikit-learn-intelex speeds up


@dataclass(frozen=True)
class Workload:
    name: str
    classifier: str
    data: Source
    peers: Sequence[str]  # as benchmarks.peers.estimators names them
    targets: Sequence[Target]
    params: Mapping[str, Any] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)  # further arguments of the task


def measure_all(run: Run, task: str, workloads: Iterable[Workload], patience: float = 40) -> None:
    """`task` names a function that both ours/arrays.py and peers/arrays.py have."""

    @lru_cache(maxsize=1)
    def saved(source: Source) -> Path:
        path = run.folder / "arrays.npz"
        source(run.size).save(path)
        return path

    def options(workload: Workload, **more: str) -> dict[str, Any]:
        model = {"classifier": workload.classifier, "params": workload.params}
        return {"path": saved(workload.data), **model, **workload.options, **more}

    maker = f"arrays:{task}"
    for workload in workloads:
        peers = {
            peer: peer_task(run, peer, maker, partial(options, workload, peer=peer), patience)
            for peer in workload.peers
        }
        run.compare(workload.name, our_task(run, maker, partial(options, workload)), peers, workload.targets)
