"""A version as one ONNX graph, from the table's own columns to its answer.

The `onnx` package is large, so this one is imported only when an export is asked for.
"""

import json
from collections.abc import Mapping

import numpy as np
from onnx import TensorProto, helper

from models.data.frame import Label, label_text
from models.errors import InvalidInput
from models.export.answers import answer_of, decide
from models.export.features import Cells
from models.export.graph import DOUBLE, OPSETS, Graph, Tensor
from models.features.blocks.vectors import Vector
from models.pipeline import Predictor

__all__ = ["Cells", "to_onnx"]


def to_onnx(predictor: Predictor, cells: Cells, metadata: Mapping[str, str]) -> bytes:
    """Return the ONNX file. Raise InvalidInput for a model that no graph can match."""
    types = dict(predictor.features)
    if texts := [name for name, kind in types.items() if kind == "text"]:
        raise InvalidInput(
            f"Column {texts[0]!r:.80} is a text, which ONNX cannot split into the same terms. "
            "To export a model, train it without that column.",
            column=texts[0],
        )
    graph = Graph(types)
    shapes: dict[str, list[str | int]] = {
        block.name: ["n", block.length] for block in predictor.encoder.blocks if isinstance(block, Vector)
    }
    inputs = [
        helper.make_tensor_value_info(
            name, TensorProto.STRING if kind == "category" else DOUBLE, shapes.get(name, ["n"])
        )
        for name, kind in types.items()
    ]
    outputs = []
    for name, (tensor, element_type, shape) in _outputs(graph, predictor, cells).items():
        while name in types:  # a graph has one value of each name, and a column keeps its own
            name += "_"
        graph.nodes.append(helper.make_node("Identity", [tensor.name], [name]))
        outputs.append(helper.make_tensor_value_info(name, element_type, shape))
    model = helper.make_model_gen_version(
        helper.make_graph(graph.nodes, predictor.classifier, inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid(*opset) for opset in OPSETS.items()],
        producer_name="classifyd",
    )
    described = {
        "classes": predictor.classes,
        "positive": predictor.positive,
        "threshold": predictor.threshold,
        "types": types,
    }
    helper.set_model_props(model, {**metadata, **{key: json.dumps(each) for key, each in described.items()}})
    return model.SerializeToString()


def _outputs(graph: Graph, predictor: Predictor, cells: Cells) -> dict[str, tuple[Tensor, int, list]]:
    """Return each output by name, with its element type and its shape."""
    answer = answer_of(graph, predictor, cells)
    if predictor.classes is None:
        assert answer.estimates
        return {"value": (answer.estimates.take(0), DOUBLE, ["n"])}
    labels = _label_array(predictor.classes)
    label = decide(answer, predictor.rule).index_into(labels)
    outputs: dict = {"label": (label, helper.np_dtype_to_tensor_dtype(labels.dtype), ["n"])}
    if answer.estimates:
        outputs["probabilities"] = (answer.estimates, DOUBLE, ["n", len(labels)])
    return outputs


def _label_array(classes: tuple[Label, ...]) -> np.ndarray:
    """Return the classes as booleans, int64 or doubles if one of those holds them all, or else as texts."""
    labels = np.array(classes)
    if labels.dtype.kind in "bif" and tuple(labels.tolist()) == classes:
        return labels
    return np.array([label_text(label) for label in classes], object)
