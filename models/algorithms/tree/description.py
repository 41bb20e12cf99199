"""A tree in the table's own names and units: nodes, rules, importance, a drawing, and a row's path."""

import math
from collections import deque
from functools import cache
from typing import Any

import numpy as np

from models.algorithms.tree.nodes import GAIN, IMPURITY, MEAN, ROWS, Nodes
from models.data.column_meanings import ColumnMeanings
from models.numerics.tree.walk import COLUMN, KIND, LEAF, MET_MISSING, MISSING_LEFT, RIGHT, SUBSET

_MOST_NODES = 1023
_MOST_PROBABILITIES = 100_000
_MOST_RULES = 200
_MOST_LEVELS_NAMED = 30


def inspect(tree: Nodes, meanings: ColumnMeanings) -> dict[str, Any]:
    """A large tree shows its top nodes and the rules of its fullest leaves; `omitted` counts the rest."""
    leaves = np.flatnonzero(tree.links[:, KIND] == LEAF)
    fullest = leaves[np.argsort(-tree.statistics[ROWS, leaves], kind="stable")[:_MOST_RULES]]
    nodes = _top_nodes(tree, meanings)
    return {
        "criterion": tree.criterion,
        "depth": _depth(tree),
        "leaves": len(leaves),
        "nodes": nodes,
        "rules": [_leaf_rule(tree, meanings, leaf) for leaf in fullest.tolist()],
        "importance": _importance(tree, meanings),
        "graphviz": _graphviz(nodes),
        "omitted": {"nodes": len(tree.links) - len(nodes), "rules": len(leaves) - len(fullest)},
    }


def explain(tree: Nodes, X: np.ndarray, meanings: ColumnMeanings) -> list[dict[str, Any]]:
    condition = cache(lambda node, left, missing: _condition(tree, meanings, node, left, missing))
    path_to, outcome = cache(tree.path_to), cache(lambda leaf: _outcome(tree, meanings, leaf))
    explanations = []
    for missing, leaf in zip(np.isnan(X), tree.leaves_of(X).tolist(), strict=True):
        path = []
        for node, left in path_to(leaf):
            column = tree.column(node)
            path.append(
                {"column": meanings.sources[column], "rule": condition(node, left, missing.item(column))}
            )
        explanations.append({"path": path, "leaf": leaf, **outcome(leaf)})
    return explanations


def _outcome(tree: Nodes, meanings: ColumnMeanings, node: int) -> dict[str, Any]:
    """What the node's training rows were. Its class is the weightiest; a threshold may predict another."""
    rows = int(tree.statistics[ROWS, node])
    if not tree.n_classes:
        return {"rows": rows, "value": float(tree.statistics[MEAN, node])}
    probabilities = tree.probabilities_at(node)
    best = int(probabilities[1] >= 0.5) if tree.n_classes == 2 else int(probabilities.argmax())
    return {"rows": rows, "class": meanings.classes[best], "probabilities": probabilities.tolist()}


def _outcome_text(outcome: dict[str, Any]) -> str:
    rows = f"{outcome['rows']:,} row{'s' * (outcome['rows'] != 1)}"
    if "value" in outcome:
        return f"{outcome['value']:.10g} ({rows})"
    return f"{outcome['class']} ({max(outcome['probabilities']):.1%} of {rows})"


def _threshold(tree: Nodes, meanings: ColumnMeanings, node: int) -> float:
    column = tree.column(node)
    return float(tree.thresholds[node] * meanings.scale[column] + meanings.offset[column])


def _left_levels(tree: Nodes, meanings: ColumnMeanings, node: int) -> list[str | None]:
    levels = meanings.levels[tree.column(node)]
    assert levels is not None
    return [levels[code] for code in tree.left_levels(node)]


def _condition(tree: Nodes, meanings: ColumnMeanings, node: int, left: bool, missing: bool = False) -> str:
    """What holds on one side of a split; `missing` says that the row at hand lacks the number."""
    name, kind = meanings.names[tree.column(node)], tree.links[node, KIND]
    if kind == SUBSET:
        levels = ["missing" if level is None else repr(level) for level in _left_levels(tree, meanings, node)]
        if len(levels) == 1:
            return f"{name} {'is' if left else 'is not'} {levels[0]}"
        if (unnamed := len(levels) - _MOST_LEVELS_NAMED) > 0:
            levels[_MOST_LEVELS_NAMED:] = [f"and {unnamed} more"]
        return f"{name} {'in' if left else 'not in'} {{{', '.join(levels)}}}"
    threshold = _threshold(tree, meanings, node)
    if missing or math.isinf(threshold):
        return f"{name} {'is missing' if missing or not left else 'is not missing'}"
    comparison = f"{name} {'<=' if left else '>'} {_number_text(threshold)}"
    takes_missing = tree.links[node, MET_MISSING] and left == (kind == MISSING_LEFT)
    return f"({comparison} or missing)" if takes_missing else comparison


def _number_text(number: float) -> str:
    """Without a midpoint's stray last digit (0.15, not 0.15000000000000002), unless whole digits would go."""
    return f"{number:.15g}" if abs(number) < 1e14 else repr(number)


def _leaf_rule(tree: Nodes, meanings: ColumnMeanings, leaf: int) -> str:
    steps: dict[object, tuple[int, bool]] = {}
    for node, left in tree.path_to(leaf):
        # A later bound or list on the same side of a column implies the earlier one. Exclusions add up.
        excludes = (
            not left if tree.links[node, KIND] == SUBSET else left and math.isinf(tree.thresholds[node])
        )
        steps[node if excludes else (tree.column(node), left)] = node, left
    conditions = " and ".join(_condition(tree, meanings, node, left) for node, left in steps.values())
    outcome = _outcome_text(_outcome(tree, meanings, leaf))
    return f"if {conditions} then {outcome}" if conditions else f"always {outcome}"


def _top_nodes(tree: Nodes, meanings: ColumnMeanings) -> list[dict[str, Any]]:
    """Breadth first. A split whose children did not fit has null for `left` and `right`."""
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
    """`rule` is what holds on the left."""
    kind = tree.links[node, KIND]
    split = {
        "column": meanings.sources[tree.column(node)],
        "rule": _condition(tree, meanings, node, left=True),
    }
    if kind == SUBSET:
        return split | {"levels": _left_levels(tree, meanings, node)}
    threshold = _threshold(tree, meanings, node)
    return split | {
        "threshold": threshold if math.isfinite(threshold) else None,
        "missing": "left" if kind == MISSING_LEFT else "right",
    }


def _depth(tree: Nodes) -> int:
    depth, level = 0, np.zeros(1, np.int32)
    while len(splits := level[tree.links[level, KIND] != LEAF]):
        depth, level = depth + 1, np.concatenate([splits + 1, tree.links[splits, RIGHT]])
    return depth


def _importance(tree: Nodes, meanings: ColumnMeanings) -> dict[str, float]:
    """Each table column's share of the impurity removed, largest first."""
    gains = np.bincount(tree.links[:, COLUMN], tree.statistics[GAIN], len(meanings.sources))
    importance = dict.fromkeys(meanings.sources, 0.0)
    for source, share in zip(meanings.sources, (gains / (gains.sum() or 1)).tolist(), strict=True):
        importance[source] += share
    return dict(sorted(importance.items(), key=lambda item: -item[1]))


def _graphviz(nodes: list[dict[str, Any]]) -> str:
    lines = ["digraph tree {", "  node [shape=box];"]
    for node in nodes:
        texts = [node["rule"], _outcome_text(node)] if "rule" in node else [_outcome_text(node)]
        label = "\\n".join(map(_dot_text, texts))
        is_cut = "rule" in node and node["left"] is None
        lines.append(f'  {node["id"]} [label="{label}"{", style=dashed" * is_cut}];')
        if node.get("left") is not None:
            lines.append(f'  {node["id"]} -> {node["left"]} [label="yes"];')
            lines.append(f'  {node["id"]} -> {node["right"]} [label="no"];')
    return "\n".join([*lines, "}"])


def _dot_text(text: str) -> str:
    return " ".join(text.splitlines()).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
