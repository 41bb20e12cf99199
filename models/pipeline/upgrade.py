"""The upgrade of artifacts in format 1, which releases 0.1.0 and 0.2.0 stored.

A stored version must keep its answers when a default changes. So whatever those releases did without
storing it is written into the state here, as data, and no other code knows of old models.
"""

import numpy as np

from models.pipeline.state import State


def upgrade_format_1(artifact: State) -> State:
    """Return a format-1 artifact's state as format 2 has it. The given dicts are changed in place."""
    artifact.setdefault("profile", None)
    _upgrade_encoder(artifact["fitted"]["encoder"])
    _keep_explanations_centre(artifact["fitted"])
    if artifact["fitted"]["classifier"] == "tree":
        _mark_weighted(artifact["fitted"]["model"])
    return artifact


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
