"""Answers as pandas frames, for callers who sent one and so have pandas."""

from typing import Any

BY_ROW = (
    "kept",
    "predictions",
    "probabilities",
    "top",
    "scores",
    "distances",
    "neighbors",
    "explanations",
    "coordinates",
)

_SINGULAR = {
    "predictions": "prediction",
    "probabilities": "probability",
    "scores": "score",
    "distances": "distance",
    "explanations": "explanation",
}


def is_frame(table: Any) -> bool:
    return hasattr(table, "iloc") and table.ndim == 2


def frame_of(answer: dict[str, Any], index: Any) -> Any:
    """Return an answer with a row for each row sent, under `index`. The rest of it goes in `attrs`."""
    import pandas as pd

    parts = []
    for key in filter(answer.__contains__, BY_ROW):
        values, name = answer[key], _SINGULAR.get(key, key)
        is_by_class = key in ("probabilities", "scores", "distances") and all(
            type(row) is list for row in values
        )
        if is_by_class:
            parts.append(pd.DataFrame(values, index, [f"{name}_{label}" for label in answer["classes"]]))
        elif key in ("kept", "coordinates"):
            parts.append(pd.DataFrame(values, index, answer.get("columns")))
        else:
            parts.append(pd.Series(values, index, name=name))
    frame = pd.concat(parts, axis=1)
    frame.attrs = {key: value for key, value in answer.items() if key not in BY_ROW}
    return frame
