"""The steps that compile every kernel, those that a newcomer needs first. `compile_cache` runs them."""

import os
import pkgutil
import signal
from collections.abc import Callable
from functools import partial
from importlib import import_module

import numpy as np

from models import selection
from models.algorithms import ALGORITHMS
from models.data.frame import Feature, Frame
from models.data.problem import Problem, Recipe
from models.numerics.runtime.code_cache import MODELS
from models.numerics.runtime.compiling import Kernel
from service import logs
from service.children import die_with_parent

_FIRST = ("logistic", "boosting", "forest", "svm")  # the README's first model, then what /v1/train tries


def warm_up() -> None:
    """Compile or load every kernel in this process."""
    for step in steps():
        step()


def steps() -> list[Callable[[], None]]:
    """List small fits, which reach most kernels, and then the packages, for the kernels that are left."""
    names = sorted(ALGORITHMS, key=lambda name: (*_FIRST, name).index(name))
    packages = sorted(path.parent.relative_to(MODELS.parent) for path in MODELS.rglob("__init__.py"))
    fits = [
        partial(_fit_and_predict, name, classes)
        for classes in (2, 3, 0)
        for name in names
        if classes or ALGORITHMS[name].regression
    ]
    return [*fits, *(partial(load_package, ".".join(package.parts)) for package in packages)]


def load_package(name: str) -> None:
    """Load the kernels of a package's own modules, and call the `warm_up` of each module that has one."""
    children = pkgutil.iter_modules(import_module(name).__path__, f"{name}.")
    for module in (name, *(child.name for child in children if not child.ispkg)):
        members = vars(import_module(module))
        for member in members.values():
            if isinstance(member, Kernel):
                member.load()
        if (own := members.get("warm_up")) and own.__module__ == module:
            own()


def _fit_and_predict(name: str, classes: int) -> None:
    problem = _problem(classes)
    fitted = selection.train(problem, Recipe(name), selection.Plan(folds=2)).fitted
    fitted.predict(problem.frame, include=tuple(fitted.offers - {"transform"}))


def _problem(classes: int, rows: int = 24) -> Problem:
    """Make up a table. With no classes, its target is a number."""
    random = np.random.default_rng(0)
    features = (Feature("a", "number"), Feature("b", "number"), Feature("c", "category"))
    codes = random.integers(0, 3, (rows, 1), dtype=np.int32)
    frame = Frame(features, random.normal(size=(rows, 2)), codes, (["x", "y", "z"],))
    target = (np.arange(rows) % classes).astype(np.int32) if classes else random.normal(size=rows)
    return Problem(frame, target, tuple(range(classes)) or None, np.arange(rows))


if __name__ == "__main__":
    die_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C ends the parent, and so this process
    logs.configure()
    all_steps = steps()
    while (number := os.read(0, 1)[0]) < len(all_steps):
        all_steps[number]()
