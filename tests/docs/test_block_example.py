"""The block that the architecture page adds works wherever the page says that it does."""

import numpy as np
import pytest

from models.data.problem import Recipe
from models.errors import InvalidInput
from models.export import Cells
from models.export.features import columns_of
from models.features.blocks import BLOCKS
from models.pipeline import fit
from tests.docs.pages import examples_of
from tests.models.algorithms.test_contract import answers, stored_and_loaded
from tests.models.features.frames import problem_of, texts_frame


@pytest.fixture(autouse=True)
def example():
    [source] = [code for code in examples_of("docs/architecture.md", "python") if "(Block)" in code]
    module = {"__name__": __name__}
    exec(source, module)
    BLOCKS.append(module["Length"])
    yield
    BLOCKS.remove(module["Length"])


def fitted_on_lengths(recipe):
    """No word occurs twice, so only the length tells the classes apart."""
    texts = [f"w{row:03}" + "x" * 30 * (row % 2) for row in range(60)]
    return fit(problem_of(texts_frame(texts), np.arange(60) % 2), recipe)


@pytest.mark.parametrize("recipe", [Recipe("logistic"), Recipe("tree"), Recipe("logistic", pca=1)])
def test_the_example_is_learned_from_explained_and_stored(recipe, tmp_path):
    fitted = fitted_on_lengths(recipe)
    later = texts_frame(["short", "a text that is long, and new too", None])
    found = answers(fitted, later)
    assert found["predictions"] == [0, 1, 0]
    assert fitted.meanings.unprojected.names[-1] == "t (length)"
    assert answers(stored_and_loaded(fitted, tmp_path), later) == found


def test_a_block_with_no_onnx_form_is_refused_by_its_column():
    block = fitted_on_lengths(Recipe("logistic")).encoder.blocks[-1]
    with pytest.raises(InvalidInput) as refusal:
        columns_of(block, {}, Cells({}))
    assert refusal.value.column == "t"
