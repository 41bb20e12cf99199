"""The upgrade of artifacts in format 1, which releases 0.1.0 and 0.2.0 stored, and in 0.3.0's format 2.

A stored version must keep its answers when a default changes. So whatever those releases did without
storing it is written into the state here, as data, and no other code knows of old models.
"""

from typing import Any

import numpy as np

State = dict[str, Any]  # as in state.py, whose imports the store must not depend on


def upgrade(artifact: State, stored_format: int) -> State:
    """Return an older artifact's state as the current format has it. The given dicts are changed in place."""
    if stored_format < 2:
        _to_format_2(artifact)
    if stored_format < 3:
        _to_format_3(artifact)
    return artifact


def _to_format_2(artifact: State) -> None:
    artifact.setdefault("profile", None)
    _upgrade_encoder(artifact["fitted"]["encoder"])
    _keep_explanations_centre(artifact["fitted"])
    if artifact["fitted"]["classifier"] == "tree":
        _mark_weighted(artifact["fitted"]["model"])


def _upgrade_encoder(encoder: State) -> None:
    """Rows were dense. Terms were single words without their combining marks, counted without a logarithm."""
    encoder["sparse"] = False
    for category in encoder["categories"]:
        category["new_share"] = 0.0
    unspaced = "\u3040-\u30ff\u3400-\u9fff"
    pattern = f"[^\\W{unspaced}]+|[{unspaced}$£€¥]"
    for text in encoder["texts"]:
        text["splitter"] = {"pattern": pattern, "normal_form": None, "ngrams": 1, "fragments": False}
        text |= {"log_counts": False, "has_missing": True}


def _keep_explanations_centre(fitted: State) -> None:
    """Explanations were measured from encoded zeros, but lda's, and svm's under PCA, from the mean row."""
    projection = fitted["encoder"]["projection"]
    fitted["mean"] = None
    if projection and fitted["classifier"] in ("lda", "svm"):
        fitted["mean"] = projection["centre"]
    elif fitted["classifier"] == "lda":
        fitted["mean"] = fitted["model"]["centre"]


def _mark_weighted(tree: State) -> None:
    """A tree did not record whether its rows had weights, but then its nodes' shares of the two differ."""
    rows, weights = tree["statistics"][:2]
    tree["weighted"] = not np.allclose(weights, rows / rows[0])


def _to_format_3(artifact: State) -> None:
    predictor = artifact["fitted"]
    for fitted in predictor["blend"]["members"] if "blend" in predictor else [predictor]:
        _divide_into_blocks(fitted["encoder"])


def _divide_into_blocks(encoder: State) -> None:
    """An encoder had fixed fields for numbers, categories and texts, whose columns came in that order.

    Target means need no block here: an ensemble has them in the tables by which it bins a category's codes.
    """
    numbered = [(name, kind) for name, kind in encoder["features"] if kind in ("number", "date")]
    coded_names = [name for name, kind in encoder["features"] if kind in ("category", "text")]
    dates = np.flatnonzero([kind == "date" for _, kind in numbered])
    encoding = encoder.pop("encoding")
    numbers = encoder.pop("numbers") | {"sources": [name for name, _ in numbered], "dates": dates}
    numbers["periods"] = np.repeat([[-np.inf], [np.inf]], len(dates), axis=1)  # elapsed time had no bounds

    # The month, weekday and hour of each date were numbered on from the table's own columns of codes.
    categories = []
    calendar = []
    for category in encoder.pop("categories"):
        if (part := category["column"] - len(coded_names)) < 0:
            categories.append(category | {"name": coded_names[category["column"]]})
        else:
            calendar.append(category | {"name": numbers["sources"][dates[part // 3]], "column": part})

    # A column with word fragments had two texts in a row.
    texts: dict[int, State] = {}
    for vocabulary in encoder.pop("texts"):
        column = vocabulary.pop("column")
        text = {"name": coded_names[column], "column": column, "has_missing": vocabulary.pop("has_missing")}
        texts.setdefault(column, text | {"vocabularies": []})["vocabularies"].append(vocabulary)

    blocks = []
    if numbered:
        blocks.append(("numbers", numbers))
    if categories:
        blocks.append(("categories", {"categories": categories, "encoding": encoding}))
    if calendar:
        blocks.append(("calendar", {"categories": calendar, "encoding": encoding, "dates": dates}))
    blocks += [("text", text) for text in texts.values()]
    encoder["blocks"] = [{"kind": kind, "fields": fields} for kind, fields in blocks]
