import pytest

from service.console import formats
from service.console.wording import in_form_words


@pytest.mark.parametrize(
    ("value", "text"), [(-4.44e-16, "0"), (133_680.2, "133,680"), (0.000012345, "0.000012"), (0.5, "0.500")]
)
def test_scores_are_rounded_for_people(value, text):
    assert formats.score(value) == text


def test_parameters_and_thresholds_are_rounded_for_people():
    assert formats.listed({"C": 1.3368e5, "gamma": 0.0617192694}) == "C 133,680, gamma 0.06172"
    assert formats.rule("size 1.234567 <= 0.0617192694320648") == "size 1.234567 <= 0.0617193"


def test_names_that_differ_anywhere_get_short_labels_that_differ():
    names = [f"{'a' * before}{mark}{'z' * (200 - before)}" for before in (0, 100, 200) for mark in "12"]
    labels = formats.labels(names)
    assert len(set(labels)) == len(names) and max(map(len, labels)) <= 60


def test_a_message_names_fields_by_their_labels_and_no_routes():
    assert in_form_words("Set `header` to false. See /v1/datasets.") == "Set “First row is a header” to No."
