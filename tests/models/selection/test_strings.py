import numpy as np
import pytest

from models.data.problem import Recipe
from models.pipeline import resolve_params
from models.selection import Plan, choose_both_ways, defaults_for_text
from models.selection.planning.lineup import line_up
from tests.models.features.frames import frame_of, problem_of

BRANDS = ["LYFT", "UBER", "SHELL", "TESCO", "COSTCO", "NETFLIX.COM", "SQ*CAFE", "DELTA"]


def merchants(rows, seed=0):
    """Return strings such as `LYFT #2152`, and each one's brand."""
    random = np.random.default_rng(seed)
    brands = random.integers(0, len(BRANDS), rows)
    return [f"{BRANDS[brand]} #{random.integers(10_000)}" for brand in brands], brands


@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.parametrize("rows", [100, 1500])
def test_a_category_whose_words_decide_is_used_by_them(rows, regression):
    names, brands = merchants(rows)
    problem = problem_of({"merchant": names, "plan": ["a", "b"] * (rows // 2)}, brands % 4, None, regression)
    assert choose_both_ways(problem) == ["merchant"]
    assert choose_both_ways(problem, fixed={"merchant"}) == []


@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_words_that_add_nothing_to_the_other_columns_are_not_used(seed, regression):
    names, brands = merchants(300, seed)
    y = np.random.default_rng(seed + 100).random(300) < np.where(brands % 2, 0.8, 0.2)
    problem = problem_of({"merchant": names, "odd": brands % 2}, y, None, regression)
    assert choose_both_ways(problem) == []


def test_a_text_is_used_whole_only_if_it_repeats():
    columns = {
        "title": [f"officer of grade {row % 40}" for row in range(200)],
        "note": [f"seen on day {row}" for row in range(200)],
    }
    assert choose_both_ways(problem_of(frame_of(columns, title="text", note="text"), [0, 1] * 100)) == [
        "title"
    ]


def test_a_text_among_many_numbers_leaves_their_penalty_alone():
    columns = {"a": [1, 2], "b": [3, 4], "note": ["good", "bad"]}
    defaults = defaults_for_text(problem_of(frame_of(columns, note="text"), [0, 1]), ())
    assert defaults == {"knn": {"metric": "cosine"}}
    assert defaults_for_text(problem_of(columns, [0, 1]), ()) == {}


@pytest.mark.parametrize(("given", "C"), [({}, 20), ({"C": 2}, 2), ({"penalty": "none"}, None)])
def test_a_default_for_the_table_yields_to_the_callers_parameters(given, C):
    assert resolve_params(Recipe("logistic", given, defaults={"logistic": {"C": 20}}), 9, False)["C"] == C


def variants(texts, **options):
    problem = problem_of(frame_of({"t": texts}, t="text"), np.arange(len(texts)) % 2)
    studies = line_up(problem, Recipe("logistic", **options), Plan(), ["logistic"])
    return [(study.recipe.text or {}).get("characters") for study in studies]


def test_characters_are_tried_on_free_text_unless_the_caller_decided_or_they_would_take_too_long():
    texts = [f"message number {row}" for row in range(40)]
    assert variants(texts) == [None, True]
    assert variants(texts, text={"characters": False}) == [False]
    assert variants(texts, both_ways=["t"]) == variants([text * 2000 for text in texts]) == [None]
