"""Free-typed strings and short messages, with no option given."""

import numpy as np
import pytest

from tests.http.calls import answer, codes, evaluate, fault, fit, new_name, predict, send, train, try_train
from tests.models.selection.test_strings import merchants


def purchases(rows, seed=0):
    names, brands = merchants(rows, seed)
    return [
        {"merchant": name, "amount": row % 7, "y": "abcd"[brand % 4]}
        for row, (name, brand) in enumerate(zip(names, brands, strict=True))
    ]


def messages(each, seed):
    """Twelve intents, each with four words of its own among common ones; and some with no word at all."""
    random = np.random.default_rng(seed)
    common = [f"common{word}" for word in range(60)]
    rows = [
        {
            "text": " ".join([*(f"w{y}x{w}" for w in random.permutation(4)[:2]), *random.choice(common, 5)]),
            "y": y,
        }
        for y in list(range(12)) * each
    ]
    return rows + [{"text": face, "y": 0} for face in (":)", ":-)", "?", "!!", "...")]


def accuracy(server, version, rows):
    return evaluate(server, f"/v1/models/{version['id']}", rows)["metrics"]["accuracy"]


@pytest.mark.parametrize("classifier", ["logistic", "boosting"])
def test_merchants_are_known_by_their_brands_also_after_retraining(server, classifier):
    version = train(server, classifier, purchases(300), target="y", cv=False)
    assert version["features"][0] == {"name": "merchant", "type": "category"}
    assert version["recipe"]["both_ways"] == list(version["terms"]) == ["merchant"]
    assert accuracy(server, version, purchases(200, 1)) == 1
    again = answer(send(server, f"/v1/models/{version['id']}/retrain", purchases(300, 2)), 201)
    assert accuracy(server, again, purchases(200, 1)) == 1
    assert not codes(predict(server, f"/v1/models/{version['id']}", [{"merchant": "Ψ", "amount": 1}]))


@pytest.mark.slow
def test_the_best_model_knows_merchants_by_their_brands(server):
    version = answer(send(server, "/v1/train", purchases(400), target="y", name=new_name()), 201)
    assert accuracy(server, version, purchases(200, 1)) == 1


def test_words_prevent_an_export_and_the_refusal_says_how_to_do_without(server):
    refusal = fault(server.get(f"{fit(server, 'logistic', purchases(300), target='y')}/export.onnx"))
    assert refusal["column"] == "merchant" and "`both_ways`" in refusal["detail"]
    for option in ({"both_ways": []}, {"types": {"merchant": "category"}}):
        assert server.get(f"{fit(server, 'logistic', purchases(300), target='y', **option)}/export.onnx").ok


@pytest.mark.parametrize("name", ["amount", "absent"])
def test_only_a_column_of_strings_can_be_used_both_ways(server, name):
    refusal = fault(try_train(server, "logistic", purchases(60), target="y", both_ways=[name]))
    assert (refusal["field"], refusal["column"]) == ("both_ways", name)


@pytest.mark.parametrize("options", [{"cv": False}, {"grid": "auto"}])
def test_a_texts_neighbours_share_its_words(server, options):
    version = train(server, "knn", messages(10, 0), target="y", **options)
    assert version["params"]["metric"] == "cosine" and accuracy(server, version, messages(10, 1)[:-5]) > 0.7


def test_logistic_is_sure_of_plain_messages_after_five_examples_of_each(server):
    later = messages(10, 1)[:-5]
    model = fit(server, "logistic", messages(5, 0), target="y")
    found = predict(server, model, later, abstain_below=0.7)["predictions"]
    is_right = [label == row["y"] for label, row in zip(found, later, strict=True) if label is not None]
    assert len(is_right) > len(later) / 4 and np.mean(is_right) > 0.95
