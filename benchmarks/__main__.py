"""Measures classifyd beside its peers, and prints Markdown. Needs Linux, two idle cores and wrk."""

import argparse
import signal
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks import contender, environments
from benchmarks.header import header
from benchmarks.run import Run

USUAL_SUITES = (
    "quality",
    "later",
    "messy",
    "meaning",
    "fit",
    "predict",
    "ensembles",
    "text",
    "cross-validate",
    "shapes",
    "tables",
    "vectors",
    "default-model",
    "serve",
    "calls",
    "interfaces",
    "monitoring",
    "traffic",
    "refresh",
    "workers",
    "footprint",
)
SUITES = (*USUAL_SUITES, "soak")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument(
        "only",
        nargs="*",
        metavar="SUITE[:FILTER]",
        help=f"{', '.join(SUITES)}; by default all but soak. A filter keeps the workloads whose names "
        "hold each of its comma-separated parts, as in fit:svm,letter",
    )
    parser.add_argument("--quick", action="store_true", help="tiny sizes, to check that everything runs")
    parser.add_argument("--ours-only", action="store_true", help="reuse the peers' last results")
    parser.add_argument("--list", action="store_true", help="name the workloads and measure nothing")
    parser.add_argument("--soak-minutes", type=float, default=10, metavar="N", help="default: 10")
    arguments = parser.parse_args()
    arguments.filters = {}
    for choice in arguments.only or USUAL_SUITES:
        suite, _, text = choice.partition(":")
        if suite not in SUITES:
            parser.error(f"unknown suite {suite!r}; choose from {', '.join(SUITES)}")
        arguments.filters.setdefault(suite, []).append(text)
    return arguments


def main() -> int:
    arguments = parse_arguments()
    if not arguments.list:
        if not arguments.ours_only:
            environments.install_all()
        print(header(arguments.quick, arguments.ours_only))
    failures = []
    for suite, filters in arguments.filters.items():
        module = import_module(f"benchmarks.suites.{suite.replace('-', '_')}")
        print(f"\n## {suite}\n\n{module.__doc__}\n".replace("\n\n\n", "\n\n"), flush=True)
        with tempfile.TemporaryDirectory(prefix="classifyd-bench-") as folder:
            run = Run(
                suite,
                filters,
                Path(folder),
                quick=arguments.quick,
                ours_only=arguments.ours_only,
                listing=arguments.list,
                soak_minutes=arguments.soak_minutes,
            )
            with run.cleanup:
                module.measure(run)
        if not run.matched:
            run.failures.append(f"no workload matches {' or '.join(filters)}; see --list")
        failures += [f"{suite}: {failure}" for failure in run.failures]
    for failure in failures:
        print(f"Failed: {failure}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped too
    try:
        sys.exit(main())
    finally:
        contender.stop_all()
