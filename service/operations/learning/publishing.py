"""Stores a trained model as a version, with the recipe that would train it again."""

from collections.abc import Mapping
from typing import Any, NamedTuple, cast

from models import selection
from models.errors import as_json
from models.monitoring.profile import profile_of
from models.pipeline import Blend
from models.pipeline.state import state_of
from models.selection.best_model import Standing
from service.jobs import JobContext
from service.operations.learning.inputs import Inputs
from service.operations.learning.options import FitOptions, Folds, TrainingRequest
from service.operations.learning.plot_data import plot_data_of
from service.operations.learning.records import Artifact
from service.store.registry.records import FeatureJson, Member, NewVersion, Version
from service.store.registry.versions import Also
from service.tables import TableSchema

# The options that a record repeats under `options`.
_SHAPING_THE_FIT = {*FitOptions.__annotations__, "cv", "grid"}
# The route, the table, what `features` settles, and what was said of this version alone.
_NOT_IN_A_RECIPE = ("classifier", "dataset", "labels", "exclude", "description", "tags")


class Unpublished(NamedTuple):
    record: NewVersion
    artifact: Artifact


def publish(context: JobContext, version: Unpublished, also: Also | None = None) -> Version:
    """Store a model as its name's next version, and return the version's record."""
    record, artifact = version
    name = record["recipe"]["name"]
    return context.store.models.publish(name, record, artifact, context.job_id, context.actor, also)


def version_of(
    inputs: Inputs, trained: selection.Trained, leaderboard: list[Standing] | None = None
) -> Unpublished:
    """Return all that is to be stored of a trained model."""
    fitted = trained.fitted
    recipe = _recipe(inputs, trained)
    options = {name: value for name, value in inputs.request.items() if name in _SHAPING_THE_FIT}
    record: NewVersion = {
        "classifier": fitted.classifier,
        "description": inputs.request.get("description"),
        "tags": inputs.request.get("tags", {}),
        "task": recipe["task"],
        "params": {} if isinstance(fitted, Blend) else fitted.params,
        "options": options if isinstance(fitted, Blend) else {"scale": fitted.scale} | options,
        "recipe": dict(recipe),
        "target": inputs.schema.target,
        "classes": fitted.classes and list(fitted.classes),
        "positive": fitted.positive,
        "threshold": fitted.threshold,
        "probabilities": fitted.has_probabilities,
        "features": _features(inputs.schema),
        "terms": fitted.terms,
        "rows": len(inputs.problem),
        "dataset": inputs.request.get("dataset"),
        "data_sha256": inputs.source.sha256(),
        "converged": fitted.converged,
        "validation": trained.validation and inputs.on_table_rows(trained.validation),
        "warnings": inputs.with_table_warnings(as_json(trained.warnings)),
    }
    if isinstance(fitted, Blend):
        record["members"] = cast(list[Member], fitted.list_members())
    if fitted.embeddings and inputs.embedded and inputs.embedded.encoder:
        record["sentence_encoder"] = inputs.embedded.encoder
    if leaderboard is not None:
        record["leaderboard"] = leaderboard
    artifact: Artifact = {
        "fitted": fitted.to_state(),
        "schema": inputs.schema.to_state(),
        "plot_data": plot_data_of(inputs.problem, fitted, trained.curves),
        "profile": state_of(profile_of(inputs.problem, fitted, trained.held_out, trained.held_out_target)),
    }
    return Unpublished(record, artifact)


def _features(schema: TableSchema) -> list[FeatureJson]:
    features: list[FeatureJson] = [{"name": name, "type": kind} for name, kind in schema.features]
    for feature in features:
        if length := schema.vector_lengths.get(feature["name"]):
            feature["length"] = length
    return features


def _recipe(inputs: Inputs, trained: selection.Trained) -> TrainingRequest:
    """Return the request without its table, and with each choice that the table settled made explicit."""
    given = {name: value for name, value in inputs.request.items() if name not in _NOT_IN_A_RECIPE}
    recipe = cast(TrainingRequest, given | inputs.schema.resolved_options())
    recipe.setdefault("name", trained.fitted.classifier)
    recipe.setdefault("task", "classification")
    if both_ways := inputs.recipes[0].both_ways:  # or the recipe's `types` would rule them out
        recipe["both_ways"] = list(both_ways)
    if inputs.chosen_folds:
        cv = {**(recipe.get("cv") or {}), **inputs.chosen_folds}
        if "time" in inputs.chosen_folds:
            cv.pop("repeats", None)  # forward folds were not repeated, and `time` would refuse it
        recipe["cv"] = cast(Folds, cv)
    if (positive := trained.fitted.positive) is not None:
        recipe["positive"] = positive
    if trained.validation and "grid" in recipe:
        recipe["metric"] = trained.validation["metric"]
    return recipe


def repeat_of(record: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """Return the kind of job, and the options, that train a version again.

    A version from before recipes were stored has the same facts scattered over its record.
    """
    if "leaderboard" in record:
        return "train-best", dict(record["recipe"])
    if "recipe" in record:
        return "train", {**record["recipe"], "classifier": record["classifier"]}
    options = {name: record[name] for name in ("name", "classifier", "task", "target", "positive")}
    options |= record["options"]
    types = {feature["name"]: feature["type"] for feature in record["features"]}
    options |= {"features": list(types), "types": types}
    if grid := options.get("grid"):
        tuned = record["validation"]["best_params"] if record["validation"] else {}
        options["params"] = {} if grid == "auto" else {k: v for k, v in tuned.items() if k not in grid}
    else:
        options["params"] = {name: value for name, value in record["params"].items() if value is not None}
    if "costs" not in options and record["threshold"] != 0.5:
        options["threshold"] = record["threshold"]
    return "train", {name: value for name, value in options.items() if value is not None}
