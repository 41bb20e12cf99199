"""CART: exact binary splits, grown until the leaves are pure, then cut back as the parameters ask."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import itemgetter

import numpy as np

from models.algorithms.shared.contract import Algorithm, Training, Trial, families
from models.algorithms.shared.params import SEED, Param, Params
from models.algorithms.shared.trees import MAX_DEPTH, MOST_ROWS
from models.algorithms.tree.fitting import CRITERIA, Growth
from models.algorithms.tree.model import Tree
from models.errors import InvalidInput
from models.numerics.runtime.deadline import check_deadline

PARAMS = (
    Param(
        "criterion",
        "choice",
        None,
        "The impurity that splits reduce: 'entropy' (the default) or 'gini'; 'squared-error' for regression.",
        choices=tuple(CRITERIA),
    ),
    replace(MAX_DEPTH, search=(2, 3, 4, 6, 8, 12, None)),
    Param(
        "min_samples_split",
        "integer",
        2,
        "A node with fewer rows is not split.",
        minimum=2,
        maximum=MOST_ROWS,
    ),
    Param(
        "min_samples_leaf",
        "integer",
        1,
        "The fewest rows that a leaf may hold.",
        minimum=1,
        maximum=MOST_ROWS,
        search=(1, 5, 20),
    ),
    Param(
        "max_leaves",
        "integer",
        None,
        "The most leaves; the splits that gain most are made first. Unset for no limit.",
        minimum=2,
        maximum=MOST_ROWS,
    ),
    Param(
        "ccp_alpha",
        "number",
        0.0,
        "Cost-complexity pruning: the fall in mean impurity that each further leaf must bring.",
        minimum=0,
    ),
    SEED,
)


def fit(training: Training, params: Params) -> Tree:
    return Growth(training, [params]).tree(params)


def sweep(training: Training, held_out: np.ndarray, candidates: Sequence[Params]) -> Iterator[Trial]:
    """Grow one tree for all the candidates that choose splits alike, and prune it for each."""
    for family in families(candidates, itemgetter("criterion", "min_samples_leaf", "seed")):
        growth = Growth(training, [candidates[index] for index in family])
        deepest = growth.deepest_nodes(held_out)
        for index in family:
            check_deadline()
            yield growth.trial(index, candidates[index], deepest)


def check(params: Params, rows: int, regression: bool) -> None:
    criterion = params["criterion"]
    if criterion is not None and (criterion == "squared-error") != regression:
        task, allowed = (
            ("regression", "'squared-error'") if regression else ("classes", "'entropy' or 'gini'")
        )
        raise InvalidInput(
            f"criterion {criterion!r} does not apply to {task}; use {allowed}, or leave it out.",
            field="params.criterion",
        )


ALGORITHM = Algorithm(
    name="tree",
    summary="A decision tree: readable rules that take categories and missing cells as they are.",
    params=PARAMS,
    fit=fit,
    model_type=Tree,
    signed=False,
    probabilistic=True,
    regression=True,
    default_scale="none",
    encoding=lambda params: "raw",
    sweep=sweep,
    check=check,
)
