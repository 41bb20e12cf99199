"""Fits logistic regression to the CSV and target named, and writes it here for the peers' servers."""

import sys
from pathlib import Path

import joblib
import pandas as pd

from benchmarks.peers.estimators import estimator, onnx_bytes

if __name__ == "__main__":
    table = pd.read_csv(sys.argv[1])
    y = table.pop(sys.argv[2]).to_numpy()
    model = estimator("sk", "logistic", {}).fit(table.to_numpy(), y)
    joblib.dump(model, "model.joblib")
    Path("model.onnx").write_bytes(onnx_bytes(model, table.to_numpy()))
