"""The hardware and the versions that a run's figures belong to."""

import os
import platform
import subprocess
import time
from importlib.metadata import version
from pathlib import Path

import psutil

from benchmarks.environments import ROOT, pinned_versions

OURS = ("numpy", "scipy", "numba", "pyarrow")
PEERS = {
    "libraries": ("scikit-learn", "scikit-learn-intelex", "faiss-cpu", "onnxruntime", "pandas", "fastapi"),
    "mlserver": ("mlserver",),
    "autogluon": ("autogluon-tabular",),
}
LEGEND = """\
Figures are medians of interleaved runs; what takes over 1.5 s runs once. A ratio above 1 means that we beat
the best peer. Memory is in MB: how far one run raised the processes' resident size, then their peak in all.
sk is scikit-learn, ex is scikit-learn-intelex, and f32 means that the peer was handed float32."""


def header(quick: bool, ours_only: bool) -> str:
    described = subprocess.run(["git", "describe", "--always", "--dirty"], cwd=ROOT, capture_output=True)
    peers = [f"{name} {pinned_versions(place)[name]}" for place, names in PEERS.items() for name in names]
    memory = psutil.virtual_memory().total / 2**30
    lines = [
        f"Date: {time.strftime('%Y-%m-%d %H:%M UTC', time.gmtime())}; load average {os.getloadavg()[0]:.2f}",
        f"Machine: {_processor()}, {len(os.sched_getaffinity(0))} cores, {memory:.0f} GB",
        f"System: {platform.system()} {platform.release()}, Python {platform.python_version()}",
        f"Ours: classifyd {version('classifyd')} {described.stdout.decode().strip()}, "
        + ", ".join(f"{name} {version(name)}" for name in OURS),
        f"Peers: {', '.join(peers)}",
    ]
    if blas := [f"{name}={value}" for name, value in os.environ.items() if name.startswith("OPENBLAS_")]:
        lines.append(f"Set, and bearing on every figure: {', '.join(blas)}")
    if ours_only:
        lines.append("The peers' figures are those of their last run.")
    if quick:
        lines.append("Quick run: the sizes are tiny, whatever the names say, and the figures mean nothing.")
    return "\n".join(["# Benchmarks", "", *(f"- {line}" for line in lines), "", LEGEND])


def _processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.machine())
