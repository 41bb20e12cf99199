"""What a caller may ask about each row, and how large that makes the answer."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from models.errors import InvalidInput
from service.operations.serving.served_model import ServedModel

_VALUES_PER_NEIGHBOR = 2  # its row and distance, beside its label
_VALUES_PER_EXPLAINED_COLUMN = 2  # its part of the score, and the row's own value


class PredictOptions(NamedTuple):
    threshold: float | None = None
    include: Sequence[str] = ()
    top: int | None = None
    abstain_below: float | None = None
    keep: Sequence[str] = ()
    probabilities: bool = True  # false where the protocol's answer has labels alone

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "PredictOptions":
        """Take the options from a checked request."""
        given = {name: options[name] for name in cls._fields if name in options}
        return cls(**given)._replace(keep=list(dict.fromkeys(options.get("keep", ()))))

    def check(self, model: ServedModel) -> None:
        """Refuse an option that needs probabilities, if the model has none."""
        if not model.probability_count and (self.top or self.abstain_below is not None):
            field = "top" if self.top else "abstain_below"
            advice = "Train it with `calibrate`." if model.fitted.classes else "It is a regression model."
            raise InvalidInput(
                f"`{field}` needs probabilities, and {model.id} has none. {advice}", field=field
            )

    def values_per_row(self, model: ServedModel) -> int:
        """Estimate how many values the answer holds for each row."""
        classes = model.probability_count if self.probabilities else 0
        label = model.label_weight
        values = label + ((label + 1) * min(self.top, classes) if self.top else classes) + len(self.keep)
        for name in self.include:
            if name in ("scores", "distances"):
                values += model.class_count
            else:
                values += (_VALUES_PER_NEIGHBOR + label) * model.neighbor_count
            if name == "explanations":
                values += _VALUES_PER_EXPLAINED_COLUMN * len(model.fitted.features) + model.names_weight
        return values

    def cost_per_row(self, model: ServedModel) -> int:
        """Estimate the multiply-adds that each row takes."""
        return model.cost_per_row + (model.fitted.explanation_cost if "explanations" in self.include else 0)


LABELS_AND_PROBABILITIES = PredictOptions()
LABELS_ONLY = PredictOptions(probabilities=False)
