"""A tree in the table's own names and units: nodes, rules, importance, a drawing, and a row's path."""

import math
from collections import deque
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np

from models.algorithms.shared.trees import importance
from models.algorithms.tree.nodes import IMPURITY, MEAN, ROWS, Nodes
from models.data.column_meanings import ColumnMeanings
from models.data.encodings import UNSEEN_CODE
from models.numerics.tree.walk import KIND, LEAF, MET_MISSING, MISSING_LEFT, RIGHT, SUBSET

_MOST_NODES = 1023
_MOST_PROBABILITIES = 100_000
_MOST_RULES = 200
_MOST_LEVELS_NAMED = 30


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
    """Give each row's path to its leaf.

    A path names only the row's own levels and terms. The others come from training rows, which a caller who
    may only predict must not see: a level can be an e-mail address.
    """
    condition = cache(lambda node, left, missing: _condition(tree, meanings, node, left, missing))
    path_to, outcome = cache(tree.path_to), cache(lambda leaf: _outcome(tree, meanings, leaf))

    def step(row: np.ndarray, node: int, left: bool) -> tuple[str, str | None]:
        """Return the table column, and what holds of the row there; None for a term that it lacks."""
        column = tree.column(node)
        source, value = meanings.sources[column], row.item(column)
        if (levels := meanings.levels[column]) is not None:
            level = "a new level" if value == UNSEEN_CODE else _level_text(levels[int(value)])
            return source, f"{meanings.names[column]} is {level}"
        if meanings.is_term[column] and not value:
            return source, None
        return source, condition(node, left, math.isnan(value))

    explanations = []
    for row, leaf in zip(X, tree.leaves_of(X).tolist(), strict=True):
        path = []
        for (source, rule), alike in groupby(step(row, node, left) for node, left in path_to(leaf)):
            path.append({"column": source, "rule": rule or _absent_terms(source, len(list(alike)))})
        explanations.append({"path": path, "leaf": leaf, **outcome(leaf)})
    return explanations


def _absent_terms(source: str, count: int) -> str:
    terms = (
        "a term that the tree looks for is" if count == 1 else f"{count} terms that the tree looks for are"
    )
    return f"{terms} absent from {source}"


def _level_text(level: str | None) -> str:
    return "missing" if level is None else repr(level)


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


def _threshold(tree: Nodes, meanings: ColumnMeanings, node: int) -> float:
    column = tree.column(node)
    return float(tree.thresholds[node] * meanings.scale[column] + meanings.offset[column])


def _left_levels(tree: Nodes, meanings: ColumnMeanings, node: int) -> list[str | None]:
    levels = meanings.levels[tree.column(node)]
    assert levels is not None
    return [levels[code] for code in tree.left_levels(node)]


def _condition(tree: Nodes, meanings: ColumnMeanings, node: int, left: bool, missing: bool = False) -> str:
    """Return what holds on one side of a split, in words. `missing` is for a row that lacks the number."""
    column = tree.column(node)
    name, kind = meanings.names[column], tree.links[node, KIND]
    if kind == SUBSET:
        levels = [_level_text(level) for level in _left_levels(tree, meanings, node)]
        if len(levels) == 1:
            return f"{name} {'is' if left else 'is not'} {levels[0]}"
        if (unnamed := len(levels) - _MOST_LEVELS_NAMED) > 0:
            levels[_MOST_LEVELS_NAMED:] = [f"and {unnamed} more"]
        return f"{name} {'in' if left else 'not in'} {{{', '.join(levels)}}}"
    threshold = _threshold(tree, meanings, node)
    if meanings.is_term[column]:
        term, source = meanings.terms[column], meanings.sources[column]
        if not threshold:
            return f"{term!r} is {'absent from' if left else 'present in'} {source}"
        name = f"the weight of {term!r} in {source}"
    if missing or math.isinf(threshold):
        return f"{name} {'is missing' if missing or not left else 'is not missing'}"
    comparison = f"{name} {'<=' if left else '>'} {_number_text(threshold)}"
    takes_missing = tree.links[node, MET_MISSING] and left == (kind == MISSING_LEFT)
    return f"({comparison} or missing)" if takes_missing else comparison


def _number_text(number: float) -> str:
    """Write a threshold without rounding noise: 0.15, not 0.15000000000000002. Whole digits all stay."""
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
