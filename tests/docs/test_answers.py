"""A shown answer passes only if it is a shortened form of the real one."""

import pytest

from tests.docs.answers import is_shown_truly
from tests.docs.pages import GUIDES, Example, blocks_of

JSON = '{"id": "older"}\n{"id": "a:1", "rows": 300, "scores": [0.126, 0.5, 0.874], "label": null}\n'
CSV = "id,probability\nC1,0.126\nC2,0.874\n"


@pytest.mark.parametrize(
    "shown", ['{"rows": 300}', '{"scores": [0.13, ...], "label": null}', '{"scores": [..., 0.5, ...]}']
)
def test_fields_and_items_may_be_left_out_and_decimals_rounded(shown):
    assert is_shown_truly(Example("sh", "", "json", shown), JSON)


@pytest.mark.parametrize(
    "shown",
    [
        '{"id": "older"}',
        '{"rows": 301}',
        '{"absent": null}',
        '{"label": 0.0}',
        '{"scores": [0.14, ...]}',
        '{"scores": [0.13, 0.5]}',
        '{"scores": [..., 0.87, ..., 0.13, ...]}',
    ],
)
def test_anything_else_is_a_difference(shown):
    assert not is_shown_truly(Example("sh", "", "json", shown), JSON)


@pytest.mark.parametrize(
    ("lines", "true"), [("C1,0.13\n...", True), ("C1,0.15\n...", False), ("C1,0.13", False)]
)
def test_csv_is_compared_in_the_same_way(lines, true):
    assert is_shown_truly(Example("sh", "", "csv", f"id,probability\n{lines}\n"), CSV) == true


@pytest.mark.parametrize("page", ["README.md", *GUIDES])
def test_no_answer_in_a_guide_is_parted_from_its_command(page):
    """Such an answer would never be compared."""
    blocks = blocks_of(page)
    assert any(block.answer for block in blocks)
    assert {block.language for block in blocks} <= {"sh", "python"}
