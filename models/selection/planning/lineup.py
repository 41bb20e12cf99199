"""The candidates for the best model: a fixed list, in order of what each gains for its time."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np

from models.algorithms import ALGORITHMS
from models.data.problem import Problem, Recipe
from models.errors import InvalidInput
from models.selection.planning.plan import Plan
from models.selection.planning.study import Study

# A loss changes slowly near its lowest, so coarse steps lose next to nothing.
ROUNDS = (1, 10, 25, 50, 75, 100, 135, 180, 240, 320, 425, 570, 760, 1000, 1350, 1800)
# Squared error creeps down for ever, but later rounds would double the time for a fraction of a percent.
QUANTITY_ROUNDS = tuple(rounds for rounds in ROUNDS if rounds <= 1000)
PENALTIES = (0.001, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 1000)
ALPHAS = (1000, 100, 10, 3, 1, 0.3, 0.1, 0.01)
EXTRA_TREES = {"splits": "random", "bootstrap": False}
TERMS_FOR_TREES = 300  # the linear member weighs every word at little cost; trees pay for each in every leaf
# Pairs of categories help some tables and hinder others, so one of the two boosted members has them.
WITH_PAIRS = {"pairs": True}
MOST_CHARACTERS = 1_000_000  # in all the rows' texts, for the variant that splits their words into characters
# Fits with characters are slow, so they skip the strong penalties, which seldom suit text.
CHARACTER_GRIDS: dict[str, dict[str, Sequence[float]]] = {
    "logistic": {"C": (1, 10, 100)},
    "ridge": {"alpha": (10, 1, 0.1)},
}
HALF_LIFE = 0.2  # of the rows, for the variant that favours recent ones
YEAR = 365 * 86_400
MONTH = YEAR / 12

# Held-out rows that are enough to choose by. A larger table fits only as many folds as hold them.
ENOUGH_HELD_OUT = 40_000
ENOUGH_OF_A_RARE_CLASS = 1000
MOST_HELD_OUT = 400_000
FEWEST_HELD_OUT = 4000
ENOUGH_OF_MANY_CLASSES = 40  # rows a class


class Contender(NamedTuple):
    """A classifier with its fixed parameters, the grid that tunes it, and the tables that it suits."""

    classifier: str
    params: Mapping[str, Any] = {}
    grid: Mapping[str, Sequence[Any]] | Literal["auto"] | None = None  # from simple models to complex ones
    most_rows: float = math.inf  # beyond these it is tried only if it is asked for by name
    most_columns: float = math.inf
    most_classes_with_text: float = math.inf  # trees are slow on words, and boosting grows one for each class
    most_terms: int | None = None  # of each text, unless the caller sets text.max_terms
    variant: str | None = None  # names what the fields below change, for the leaderboard
    options: Mapping[str, Any] = {}  # fields of the recipe that it sets for itself
    half_life: float | None = None  # see Plan

    def suits(self, problem: Problem, recipe: Recipe) -> bool:
        features = problem.frame.features
        has_text = any(feature.type == "text" or feature.name in recipe.both_ways for feature in features)
        if has_text and len(problem.classes or ()) > self.most_classes_with_text:
            return False
        return len(problem) <= self.most_rows and len(features) <= self.most_columns


FOR_CLASSES = (
    Contender("logistic", {}, {"C": PENALTIES}),
    Contender("boosting", {}, {"rounds": ROUNDS}, most_classes_with_text=10, most_terms=TERMS_FOR_TREES),
    Contender("forest", EXTRA_TREES, most_classes_with_text=1),
    Contender(
        "boosting",
        {
            "learning_rate": 0.1,
            "splits": "best",
            "max_leaves": 8,
            "min_samples_leaf": 10,
            "column_share": 0.3,
            "row_share": 0.8,
        },
        {"rounds": ROUNDS},
        most_classes_with_text=10,
        most_terms=TERMS_FOR_TREES,
        options=WITH_PAIRS,
    ),
    Contender("svm", {}, {"C": (1, 10)}, most_rows=5000, most_columns=100, most_classes_with_text=10),
)

# A quantity says more than a class does, and rewards larger trees. Extra trees take as long as all the rest
# together, and add nothing to their blend.
FOR_QUANTITIES = (
    Contender("ridge", {}, {"alpha": ALPHAS}),
    Contender("boosting", {}, {"rounds": QUANTITY_ROUNDS}, most_terms=TERMS_FOR_TREES),
    Contender(
        "boosting",
        {"splits": "best", "max_leaves": 63, "min_samples_leaf": 10, "row_share": 0.8},
        {"rounds": QUANTITY_ROUNDS},
        most_terms=TERMS_FOR_TREES,
        options=WITH_PAIRS,
    ),
    Contender("forest", EXTRA_TREES, most_rows=0),
)


def line_up(problem: Problem, recipe: Recipe, plan: Plan, classifiers: Sequence[str] | None) -> list[Study]:
    """Return a study for each candidate that suits the problem. `recipe` holds the options that all share.

    Every candidate has probabilities, and is tuned by their log loss, or by its squared error.
    """
    usual = FOR_QUANTITIES if problem.classes is None else FOR_CLASSES
    if classifiers is None:
        contenders = [contender for contender in usual if contender.suits(problem, recipe)]
    else:
        contenders = [contender for contender in usual if contender.classifier in classifiers]
        listed = {contender.classifier for contender in contenders}
        contenders += [
            Contender(name, grid="auto") for name in dict.fromkeys(classifiers) if name not in listed
        ]
    contenders = (
        _with_meaning(contenders, recipe) + contenders + _with_characters(contenders, problem, recipe)
    )
    if problem.times is not None:
        recipe = replace(recipe, dates="cycles" if _clock_is_the_only_date(problem) else "safe")
        for boosting in [contender for contender in contenders if contender.classifier == "boosting"][:1]:
            contenders += _uses_of_time(boosting, problem, recipe)
    studies = []
    refusals = []
    for contender in contenders:
        try:
            studies.append(_study(contender, problem, recipe, plan))
        except InvalidInput as error:
            refusals.append(error)
    if not studies:
        raise refusals[0]
    return studies


def _with_meaning(contenders: Sequence[Contender], recipe: Recipe) -> list[Contender]:
    """Return the linear contender's variant that reads texts by a sentence encoder, if one is at hand."""
    if recipe.sentence_encoder is None or recipe.embeds_text:
        return []
    return _linear_variants(contenders, recipe, "meaning", {"embedding": True})


def _linear_variants(
    contenders: Sequence[Contender], recipe: Recipe, variant: str, text: Mapping[str, bool]
) -> list[Contender]:
    """Return the linear contenders again, with these options for texts."""
    options = {"text": {**(recipe.text or {}), **text}}
    linear = [contender for contender in contenders if contender.classifier in ("logistic", "ridge")]
    return [contender._replace(variant=variant, options=options) for contender in linear]


def _with_characters(contenders: Sequence[Contender], problem: Problem, recipe: Recipe) -> list[Contender]:
    """Return the linear contender's variant that also reads the characters of free text, if that may pay.

    It takes several times as long, and adds next to nothing to a text that repeats and is known whole.
    """
    frame = problem.frame
    texts = frame.places("text")
    if (
        "characters" in (recipe.text or {})
        or recipe.embeds_text
        or any(name in recipe.both_ways for name in texts)
    ):
        return []
    characters = 0
    for column in texts.values():
        lengths = np.array([*map(len, frame.levels[column]), 0])  # the last is that of a missing cell
        characters += lengths[frame.codes[:, column]].sum()
    if not 0 < characters <= MOST_CHARACTERS:
        return []
    variants = _linear_variants(contenders, recipe, "characters", {"characters": True})
    return [variant._replace(grid=CHARACTER_GRIDS[variant.classifier]) for variant in variants]


def _clock_is_the_only_date(problem: Problem) -> bool:
    """Return whether elapsed time can be left out with no loss but the trend.

    That is the safer start: trees learn each day's level from it, and carry the last one forward for ever.
    """
    dates = problem.frame.numbers[:, list(problem.frame.places("date").values())]
    return dates.shape[1] == 1 and bool(np.all((dates[:, 0] == problem.times) | np.isnan(dates[:, 0])))


def _uses_of_time(plain: Contender, problem: Problem, recipe: Recipe) -> list[Contender]:
    """Return the contender's variants of which only forward folds can tell whether they help."""
    variants = [plain._replace(variant="recent rows", half_life=HALF_LIFE)]
    dates = problem.frame.numbers[:, list(problem.frame.places("date").values())]
    if dates.size:
        name, mode = ("trend", "safe") if recipe.dates == "cycles" else ("no trend", "cycles")
        variants.append(plain._replace(variant=name, options={**plain.options, "dates": mode}))
        spans = np.fmax.reduce(dates) - np.fmin.reduce(dates)
        if ((spans > MONTH) & (spans < 2 * YEAR)).any():  # otherwise there are none, or they are used anyway
            variants.append(plain._replace(variant="seasons", options={**plain.options, "dates": "seasons"}))
    return variants


def _study(contender: Contender, problem: Problem, recipe: Recipe, plan: Plan) -> Study:
    classifies = problem.classes is not None
    # An unlisted classifier is calibrated: a tree's leaves or a few votes are poor probabilities.
    needs_calibration = contender.grid == "auto" or not ALGORITHMS[contender.classifier].probabilistic
    if contender.most_terms:
        recipe = replace(recipe, text={"max_terms": contender.most_terms, **(recipe.text or {})})
    own = replace(
        recipe,
        classifier=contender.classifier,
        params=contender.params,
        calibrate=recipe.calibrate or (classifies and needs_calibration),
        threshold=None,
        costs=None,
        **contender.options,
    )
    metric = "log_loss" if classifies else "rmse"
    tuning = replace(
        plan,
        grid=contender.grid,
        metric=metric,
        stop_early=contender.grid != "auto",
        inner_folds=None,
        half_life=contender.half_life,
        variant=contender.variant,
    )
    return Study.of(problem, own, tuning)


def with_enough_folds(problem: Problem, plan: Plan) -> Plan:
    """Return the default plan cut down, on a large table, to the folds that hold enough rows."""
    if not plan.adaptive:
        return plan
    enough = ENOUGH_HELD_OUT
    classes = len(problem.classes or ())
    if classes > 2:  # each class adds to a fit's time, and to what a row says about it
        enough = min(max(2 * enough // classes, FEWEST_HELD_OUT, ENOUGH_OF_MANY_CLASSES * classes), enough)
    elif classes == 2:
        rare_share = max(np.bincount(problem.target, minlength=2).min(), 1) / len(problem)
        enough = int(np.clip(ENOUGH_OF_A_RARE_CLASS / rare_share, enough, MOST_HELD_OUT))
    if len(problem) <= enough:
        return plan
    if problem.times is not None:  # the periods keep their length, and one alone would say too little
        rows_a_fold = len(problem) / (int(plan.folds) + 1)
        return replace(plan, folds_fitted=min(max(math.ceil(enough / rows_a_fold), 2), int(plan.folds)))
    folds = max(int(plan.folds), len(problem) // enough)
    return replace(plan, folds=folds, folds_fitted=max(round(folds * enough / len(problem)), 1))
