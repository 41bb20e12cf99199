"""Runs exported files in onnxruntime, and compares its answers with the model's own."""

import os

import numpy as np
import onnx

from models.export import Cells, to_onnx


def without_telemetry():
    """The onnxruntime module, which reads this variable when it is first imported."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    return onnxruntime


def run(file, columns):
    """The outputs by name, once the file has passed the checker. `columns` has an array for each input."""
    onnx.checker.check_model(file, full_check=True)
    onnxruntime = without_telemetry()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(file, options)
    outputs = session.run(None, {each.name: columns[each.name] for each in session.get_inputs()})
    return {each.name: output for each, output in zip(session.get_outputs(), outputs, strict=True)}


def columns_of(frame):
    numbers = iter(frame.numbers.T.copy())
    texts = (np.array([*levels, ""], object)[frame.codes[:, at]] for at, levels in enumerate(frame.levels))
    return {feature.name: next(texts if feature.is_coded else numbers) for feature in frame.features}


def exported(predictor):
    return to_onnx(predictor, Cells({}), {})


def assert_same_answer(outputs, predictions, probabilities):
    if "value" in outputs:
        assert list(outputs) == ["value"]
        np.testing.assert_allclose(outputs["value"], predictions, rtol=1e-12, atol=1e-9, strict=True)
        return
    assert outputs["label"].tolist() == predictions
    assert ("probabilities" in outputs) == (probabilities is not None)
    if probabilities is not None:
        np.testing.assert_allclose(outputs["probabilities"], probabilities, rtol=0, atol=1e-9, strict=True)


def assert_agrees(predictor, frame):
    predictions, probabilities, *_ = predictor.predict(frame)
    if predictor.classes:
        predictions = [predictor.classes[index] for index in predictions]
    assert_same_answer(run(exported(predictor), columns_of(frame)), predictions, probabilities)
