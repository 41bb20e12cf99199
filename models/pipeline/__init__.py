"""From a problem and a recipe to a fitted model that predicts for raw frames."""

from models.pipeline.blend import Blend, Predictor, restore_predictor
from models.pipeline.calibration import Calibration, calibration_input
from models.pipeline.decision import Rule, check_decision, decision_rule
from models.pipeline.fitted import Fitted, Prediction, fit
from models.pipeline.left_out import leave_one_out_rescale
from models.pipeline.prepared import prepare
from models.pipeline.recipe_checks import algorithm_of, gives_probabilities, resolve_params

__all__ = [
    "Blend",
    "Calibration",
    "Fitted",
    "Prediction",
    "Predictor",
    "Rule",
    "algorithm_of",
    "calibration_input",
    "check_decision",
    "decision_rule",
    "fit",
    "gives_probabilities",
    "leave_one_out_rescale",
    "prepare",
    "resolve_params",
    "restore_predictor",
]
