import pytest

from service.console.display import formats
from service.console.display.wording import in_form_words


@pytest.mark.parametrize(
    ("value", "text"), [(-4.44e-16, "0"), (133_680.2, "133,680"), (0.000012345, "0.000012"), (0.5, "0.500")]
)
def test_scores_are_rounded_for_people(value, text):
    assert formats.score(value) == text


def test_parameters_and_thresholds_are_rounded_for_people():
    assert formats.listed({"C": 1.3368e5, "gamma": 0.0617192694}) == "C 133,680; gamma 0.06172"
    assert formats.rule("size 1.234567 <= 0.0617192694320648") == "size 1.234567 <= 0.0617193"


def test_counts_are_grouped_alike_and_cells_stay_as_written():
    assert formats.listed({"C": 1000.0, "max_iter": 1000}) == "C 1,000; max_iter 1,000"
    assert [formats.brief(cell) for cell in (4189.7, 2024.0)] == ["4189.7", "2024"]
    assert formats.number(-4189.7, 6) == "-4,189.7"


def test_an_effect_has_the_decimals_of_the_largest_and_a_share_is_never_rounded_to_certainty():
    assert [formats.effect(value, 1.2) for value in (1.2, -0.034, 1.6e-8)] == ["+1.20", "-0.03", "0"]
    assert formats.effect(1.6e-4, 2e-4) == "+0.000160"
    assert [formats.percent(share) for share in (0, 1e-5, 0.99999, 1)] == ["0%", "<0.1%", ">99.9%", "100%"]


def test_an_option_is_named_as_the_form_in_hand_names_it_and_a_quoted_column_is_left_alone():
    assert in_form_words("Raise time_budget, or set cv.folds.") == "Raise “Seconds to spend”, or set “Folds”."
    assert in_form_words('Set cv to {"shuffle": true}.') == "Set “Shuffle the rows” to Yes."
    assert in_form_words('Set cv to {"groups": "shop"}.') == 'Set “Group column” to "shop".'
    assert in_form_words("Set `target`.", "outcomes") == "Set “Column of outcomes”."
    assert in_form_words("The column 'time_budget' is empty.") == "The column 'time_budget' is empty."


def test_names_that_differ_anywhere_get_short_labels_that_differ():
    names = [f"{'a' * before}{mark}{'z' * (200 - before)}" for before in (0, 100, 200) for mark in "12"]
    labels = formats.labels(names)
    assert len(set(labels)) == len(names) and max(map(len, labels)) <= 60


def test_a_message_names_fields_by_their_labels():
    assert in_form_words("Set `header` to false.") == "Set “First row is a header” to No."
