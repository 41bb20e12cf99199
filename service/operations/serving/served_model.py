"""A stored version, loaded and ready to answer."""

from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from models.data.frame import MISSING_CODE, Frame
from models.errors import InvalidInput
from models.monitoring.input_check import InputCheck
from models.monitoring.profile import Profile
from models.pipeline import restore_predictor
from models.pipeline.state import restore
from service.metrics import PredictionCounter
from service.operations.learning.records import Artifact
from service.operations.sentence_encoders import load_encoder
from service.store import Store
from service.store.prediction_log.records import Layout
from service.store.registry.records import StoredVersion
from service.tables import TableSchema
from service.tables.cells.spelling import fold

ABSTAINED = -1  # in place of a class index, where the caller asked for no answer rather than an unsure one
_CHARACTERS_A_VALUE = 64


class ServedModel:
    def __init__(self, record: StoredVersion, state: Artifact) -> None:
        self.id = record["id"]
        self.name = record["name"]
        self.record = record
        self.fitted = restore_predictor(state["fitted"])
        self.schema = TableSchema.from_state(state["schema"])
        self.plot_data = state["plot_data"]
        self.profile: Profile | None = restore(Profile, state.get("profile"))  # old versions have none
        classes = self.fitted.classes or ()
        self.cost_per_row = self.fitted.cost_per_row
        self.cost_of = lru_cache(self.fitted.cost_of)  # asked at every call, mostly for the same few sizes
        self.class_count = len(classes)
        # What a label, and the features' names together, count for among an answer's values.
        self.label_weight = 1 + max((len(str(label)) for label in classes), default=0) // _CHARACTERS_A_VALUE
        self.names_weight = sum(len(name) // _CHARACTERS_A_VALUE for name in self.schema.names)
        self.probability_count = len(classes) if self.fitted.has_probabilities else 0
        self.neighbor_count: int = record["params"]["k"] if "neighbors" in self.fitted.offers else 0
        has_text = any(feature.type == "text" for feature in self.fitted.features)
        self.reads_text = has_text or bool(self.fitted.terms)  # a category may be split into words too
        self.layout = Layout(self.id, self.fitted.features, self.fitted.classes, self._extras())
        self._labels = np.array([*classes, None], object)  # so that ABSTAINED picks None
        self._load_kernels()

    @classmethod
    def load(cls, store: Store, ref: str) -> "ServedModel":
        """Load a version for one use, as a job does. Web workers go through their `ModelCache`."""
        version = store.models.locate(ref)
        return cls.of(store, version.record, store.blobs.load_state(version.blob, version.sha256))

    @classmethod
    def of(cls, store: Store, record: StoredVersion, state: Artifact) -> "ServedModel":
        """Build a version, after loading the sentence encoder that it needs, if any."""
        if encoder := record.get("sentence_encoder"):
            load_encoder(store, encoder)
        return cls(record, state)

    @cached_property
    def counter(self) -> PredictionCounter:
        return PredictionCounter(self.name, self.fitted.classes or (), self.record["version"])

    def labels(self, predictions: np.ndarray) -> list[Any]:
        """Return class indices as the labels that training was sent, and regression values as they are."""
        return (self._labels.take(predictions) if self.fitted.classes else predictions).tolist()

    def likeliest(self, probabilities: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's `count` most probable labels, best first, and their probabilities."""
        order = np.argsort(-probabilities, axis=1, kind="stable")[:, :count]
        return self._labels[order], np.take_along_axis(probabilities, order, axis=1)

    def _extras(self) -> tuple[str, ...]:
        """Name the columns, other than features, that training this version again would need."""
        options = self.record.get("recipe") or self.record.get("options", {})
        folds = options.get("cv") or {}
        named = (folds.get("time"), folds.get("groups"), options.get("weight"))
        taken = {fold(name) for name in self.schema.names}
        return tuple({fold(name): name for name in named if name and fold(name) not in taken}.values())

    def _load_kernels(self) -> None:
        """Predict for blank rows now, on a thread, so that the event loop never waits for the compiler."""
        features = self.fitted.features
        coded = sum(feature.is_coded for feature in features)
        numbers, codes = (
            np.full((1, len(features) - coded), np.nan),
            np.full((1, coded), MISSING_CODE, np.int32),
        )
        blank = Frame(features, numbers, codes, ((),) * coded)
        for rows in (1, 16):  # a lone row may have kernels of its own
            with suppress(InvalidInput):
                self.fitted.predict(blank.take(np.zeros(rows, int)))
        if self.profile:
            InputCheck(self.profile).add(blank)
