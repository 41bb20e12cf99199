"""A tree in the table's own names and units: nodes, rules, importance, a drawing, and a row's path."""

import math
from collections import Counter, deque
from functools import cache
from typing import Any

import numpy as np

from models.algorithms.shared.trees import importance
from models.algorithms.tree.conditions import (
    condition,
    level_names,
    level_text,
    number_name,
    threshold_of,
    turns_by_column,
)
from models.algorithms.tree.nodes import IMPURITY, MEAN, ROWS, Nodes
from models.data.column_meanings import ColumnMeanings
from models.data.encodings import UNSEEN_CODE
from models.numerics.tree.walk import KIND, LEAF, MISSING_LEFT, RIGHT, SUBSET

_MOST_NODES = 1023
_MOST_PROBABILITIES = 100_000
_MOST_RULES = 200


def inspect(tree: Nodes, meanings: ColumnMeanings) -> dict[str, Any]:
    """Describe the tree. A large one shows its top nodes and fullest leaves; `omitted` counts the rest."""
    leaves = np.flatnonzero(tree.links[:, KIND] == LEAF)
    fullest = leaves[np.argsort(-tree.statistics[ROWS, leaves], kind="stable")[:_MOST_RULES]]
    top = outline(tree, meanings)
    return {
        "criterion": tree.criterion,
        **top,
        "rules": [_leaf_rule(tree, meanings, leaf) for leaf in fullest.tolist()],
        **importance(tree, meanings),
        "graphviz": _graphviz(top["nodes"], tree.weighted),
        "omitted": {"nodes": len(tree.links) - len(top["nodes"]), "rules": len(leaves) - len(fullest)},
    }


def outline(tree: Nodes, meanings: ColumnMeanings) -> dict[str, Any]:
    """Return the tree's size and its top nodes."""
    return {
        "depth": _depth(tree),
        "leaves": (len(tree.links) + 1) // 2,
        "weighted": tree.weighted,
        "nodes": _top_nodes(tree, meanings),
    }


def explain(tree: Nodes, X: np.ndarray, meanings: ColumnMeanings) -> list[dict[str, Any]]:
    """Give each row's path to its leaf, with one rule for each column that it was split on.

    A path names only the row's own levels and terms. The others come from training rows, which a caller who
    may only predict must not see: a level can be an e-mail address.
    """
    # Many rows share a leaf, and so these.
    turns_to = cache(lambda leaf: turns_by_column(tree, leaf))
    range_at = cache(lambda leaf, column: condition(tree, meanings, turns_to(leaf)[column]))
    outcome_at = cache(lambda leaf: _outcome(tree, meanings, leaf))

    def rule(leaf: int, column: int, value: float) -> str:
        if (levels := meanings.levels[column]) is not None:
            level = "a new level" if value == UNSEEN_CODE else level_text(levels[int(value)])
            return f"{meanings.names[column]} is {level}"
        if math.isnan(value):
            return f"{number_name(meanings, column)} is missing"
        return range_at(leaf, column)

    def path(row: np.ndarray, leaf: int) -> list[dict[str, str]]:
        steps = []
        absent_steps: dict[str, dict[str, str]] = {}  # one step counts all the terms that a text lacks
        absent_counts: Counter[str] = Counter()
        for column in turns_to(leaf):
            source = meanings.sources[column]
            value = row.item(column)
            if value or not meanings.is_term[column]:
                steps.append({"column": source, "rule": rule(leaf, column, value)})
                continue
            if source not in absent_steps:
                absent_steps[source] = {"column": source}
                steps.append(absent_steps[source])
            absent_counts[source] += 1
        for source, step in absent_steps.items():
            step["rule"] = _absent_terms(source, absent_counts[source])
        return steps

    return [
        {"path": path(row, leaf), "leaf": leaf, **outcome_at(leaf)}
        for row, leaf in zip(X, tree.leaves_of(X).tolist(), strict=True)
    ]


def _absent_terms(source: str, count: int) -> str:
    terms = (
        "a term that the tree looks for is" if count == 1 else f"{count} terms that the tree looks for are"
    )
    return f"{terms} absent from {source}"


def _outcome(tree: Nodes, meanings: ColumnMeanings, node: int) -> dict[str, Any]:
    """Describe a node's training rows. Its class is the one with most weight, whatever the threshold."""
    rows = int(tree.statistics[ROWS, node])
    if not tree.n_classes:
        return {"rows": rows, "value": float(tree.statistics[MEAN, node])}
    probabilities = tree.probabilities_at(node)
    best = int(probabilities[1] >= 0.5) if tree.n_classes == 2 else int(probabilities.argmax())
    return {"rows": rows, "class": meanings.classes[best], "probabilities": probabilities.tolist()}


def _outcome_text(outcome: dict[str, Any], weighted: bool) -> str:
    rows = f"{outcome['rows']:,} row{'s' * (outcome['rows'] != 1)}"
    if "value" in outcome:
        return f"{outcome['value']:.10g} ({rows})"
    share = f"{max(outcome['probabilities']):.1%}"
    return (
        f"{outcome['class']} ({share} weighted, {rows})"
        if weighted
        else f"{outcome['class']} ({share} of {rows})"
    )


def _leaf_rule(tree: Nodes, meanings: ColumnMeanings, leaf: int) -> str:
    conditions = " and ".join(
        condition(tree, meanings, turns) for turns in turns_by_column(tree, leaf).values()
    )
    outcome = _outcome_text(_outcome(tree, meanings, leaf), tree.weighted)
    return f"if {conditions} then {outcome}" if conditions else f"always {outcome}"


def _top_nodes(tree: Nodes, meanings: ColumnMeanings) -> list[dict[str, Any]]:
    """List the top nodes, breadth first. A split whose children did not fit has null `left` and `right`."""
    most = min(_MOST_NODES, _MOST_PROBABILITIES // max(tree.n_classes, 1))
    nodes: list[dict[str, Any]] = []
    waiting = deque([(0, 0)])
    while waiting:
        node, depth = waiting.popleft()
        described = {"id": node, "depth": depth, "impurity": float(tree.statistics[IMPURITY, node])}
        nodes.append(described | _outcome(tree, meanings, node))
        if tree.is_leaf(node):
            continue
        left, right = tree.children(node)
        fits = len(nodes) + len(waiting) + 2 <= most
        nodes[-1] |= _split(tree, meanings, node) | {
            "left": left if fits else None,
            "right": right if fits else None,
        }
        if fits:
            waiting += [(left, depth + 1), (right, depth + 1)]
    return nodes


def _split(tree: Nodes, meanings: ColumnMeanings, node: int) -> dict[str, Any]:
    """Describe a node's split. Its `rule` is what holds on the left."""
    kind = tree.links[node, KIND]
    split = {
        "column": meanings.sources[tree.column(node)],
        "rule": condition(tree, meanings, [(node, True)]),
    }
    if kind == SUBSET:
        return split | {"levels": level_names(meanings, tree.column(node), tree.left_levels(node))}
    threshold = threshold_of(tree, meanings, node)
    return split | {
        "threshold": threshold if math.isfinite(threshold) else None,
        "missing": "left" if kind == MISSING_LEFT else "right",
    }


def _depth(tree: Nodes) -> int:
    """Return the most splits on the way to a leaf, by going down a whole level of nodes at a time."""
    depth = 0
    level = np.zeros(1, np.int32)
    while len(splits := level[tree.links[level, KIND] != LEAF]):
        level = np.concatenate([splits + 1, tree.links[splits, RIGHT]])  # a left child follows its parent
        depth += 1
    return depth


def _graphviz(nodes: list[dict[str, Any]], weighted: bool) -> str:
    lines = ["digraph tree {", "  node [shape=box];"]
    for node in nodes:
        outcome = _outcome_text(node, weighted)
        texts = [node["rule"], outcome] if "rule" in node else [outcome]
        label = "\\n".join(map(_dot_text, texts))
        is_cut = "rule" in node and node["left"] is None
        lines.append(f'  {node["id"]} [label="{label}"{", style=dashed" * is_cut}];')
        if node.get("left") is not None:
            lines.append(f'  {node["id"]} -> {node["left"]} [label="yes"];')
            lines.append(f'  {node["id"]} -> {node["right"]} [label="no"];')
    return "\n".join([*lines, "}"])


def _dot_text(text: str) -> str:
    return " ".join(text.splitlines()).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
