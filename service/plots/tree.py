"""As much of a tree as can be read on one page."""

import heapq
from typing import Any

from models.algorithms.tree.nodes import Nodes
from service.operations.serving.served_model import ServedModel

MOST_TIPS = 14
MOST_DEPTH = 4


def is_tree(model: ServedModel) -> bool:
    return isinstance(model.fitted.model, Nodes)


def has_splits(model: ServedModel) -> bool:
    return is_tree(model) and not model.fitted.model.is_leaf(0)


def top_of(model: ServedModel) -> dict[str, Any]:
    """Opens the splits that hold the most rows first. An opened node has `children`: yes, then no."""
    learned, classes = model.fitted.inspect(), model.fitted.classes
    nodes = {node["id"]: node for node in learned["nodes"]}
    waiting, tips = [(0, 0)], 1
    while waiting and tips < MOST_TIPS:
        node = nodes[heapq.heappop(waiting)[1]]
        if node.get("left") is not None and node["depth"] < MOST_DEPTH:
            node["children"] = [nodes[node["left"]], nodes[node["right"]]]
            tips += 1
            for child in node["children"]:
                heapq.heappush(waiting, (-child["rows"], child["id"]))
    return {"root": nodes[0], "classes": classes, "depth": learned["depth"], "leaves": learned["leaves"]}
