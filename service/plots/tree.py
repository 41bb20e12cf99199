"""Chooses as much of a tree as can be read on one page."""

import heapq
from typing import Protocol, runtime_checkable

from models.data.column_meanings import ColumnMeanings
from service.operations.serving.served_model import ServedModel
from service.plots.contents import Node, TreeSize, TreeTop

MOST_TIPS = 14
MOST_DEPTH = 4


class Outline(TreeSize):
    nodes: list[Node]


@runtime_checkable
class HasOutline(Protocol):
    def outline(self, meanings: ColumnMeanings) -> Outline:
        """Return a single tree's size and top nodes, as its inspect gives them."""


def is_tree(model: ServedModel) -> bool:
    return isinstance(model.fitted.model, HasOutline)


def top_of(model: ServedModel) -> TreeTop:
    """Open the splits that hold the most rows first. An opened node gets `children`: yes, then no."""
    outline = model.fitted.model.outline(model.fitted.meanings)
    nodes = {node["id"]: node for node in outline["nodes"]}
    waiting, tips = [(0, 0)], 1
    while waiting and tips < MOST_TIPS:
        node = nodes[heapq.heappop(waiting)[1]]
        if node.get("left") is not None and node["depth"] < MOST_DEPTH:
            node["children"] = [nodes[node["left"]], nodes[node["right"]]]
            tips += 1
            for child in node["children"]:
                heapq.heappush(waiting, (-child["rows"], child["id"]))
    return {
        "root": nodes[0],
        "classes": model.fitted.classes,
        "depth": outline["depth"],
        "leaves": outline["leaves"],
        "weighted": outline["weighted"],
    }
