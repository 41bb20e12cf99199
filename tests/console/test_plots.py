import os
import re
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

from service.console.example import churn_csv
from tests.console.tables import DOLLARS, LABELS, MARKUP, train
from tests.data import data_file
from tests.server import Server, wait_until

CURVES = {"confusion-matrix", "roc", "precision-recall"}


def plots_of(server, ref):
    return {plot["kind"]: plot for plot in server.get(f"/v1/models/{ref}/plots").json()["items"]}


def texts_of(server, path, **query):
    answer = server.get(path, params=query)
    assert answer.status_code == 200, answer.text
    root = ElementTree.fromstring(answer.content)
    assert not {"script", "img", "b"} & {element.tag.partition("}")[2] for element in root.iter()}
    return [element.text for element in root.iter("{http://www.w3.org/2000/svg}text")]


def helpers_of(server):
    family = psutil.Process(server.process.pid).children(recursive=True)
    return [process for process in family if "service.plots.drawing" in process.cmdline()]


@pytest.mark.parametrize(
    ("classifier", "options", "kinds"),
    [
        ("logistic", {"grid": "auto"}, CURVES | {"calibration", "tuning", "weights", "loss", "regions"}),
        ("svm", {"cv": False}, {"loss", "regions"}),
        ("tree", {"cv": False}, {"importance", "tree", "regions"}),
        ("boosting", {"cv": False}, {"importance", "early-stopping", "regions"}),
        ("forest", {"cv": False}, {"importance", "regions"}),
        ("lda", {"cv": False}, {"weights", "axes", "regions"}),
        ("knn", {"cv": False, "pca": 2}, {"axes", "regions"}),
        ("knn", {"cv": False, "features": ["tenure"]}, set()),
        ("tree", {"target": "tenure", "task": "regression"}, {"importance", "tree", "regions"}),
        ("ridge", {"target": "tenure", "task": "regression"}, {"weights", "regions"}),
    ],
)
def test_a_version_lists_its_plots_and_draws_each(server, classifier, options, kinds):
    version = train(server, classifier, "console-kinds", churn_csv(), **{"target": "Churn"} | options)
    plots = plots_of(server, version["id"])
    assert plots.keys() == kinds
    for plot in plots.values():
        assert texts_of(server, plot["svg"])


def test_the_confusion_matrix_shows_the_recorded_counts(server, awkward):
    counts = server.get(f"/v1/models/{awkward}:1").json()["validation"]["confusion_matrix"]
    texts = texts_of(server, f"/v1/models/{awkward}:1/plots/confusion-matrix.svg")
    assert [int(text) for text in texts if text.isdigit()] == [count for row in counts for count in row]


def test_markup_dollars_and_other_scripts_are_drawn_as_written(server, awkward):
    for ref in (f"{awkward}:1", f"{awkward}:2"):
        drawn = {kind: texts_of(server, plot["svg"]) for kind, plot in plots_of(server, ref).items()}
        assert {MARKUP, DOLLARS, *LABELS[1:]} <= set(drawn["regions"])
    picture = server.get(f"/v1/models/{awkward}:2/plots/regions.png")
    assert picture.content.startswith(b"\x89PNG") and picture.headers["Content-Type"] == "image/png"
    assert not re.search("Glyph|客", server.log_path.read_text())


def test_regions_take_chosen_axes_and_show_an_svms_margins(server):
    path = plots_of(server, train(server, "linear-svm", "console-svm", churn_csv(), "Churn")["id"])[
        "regions"
    ]["svg"]
    assert {"tenure", "MonthlyCharges", "margin", "support vector"} <= set(texts_of(server, path))
    assert {"Contract", "Two year", "tenure"} <= set(texts_of(server, path, y="Contract"))
    for query, field in [({"x": "tenur"}, "x"), ({"x": "tenure", "y": "tenure"}, "y"), ({"z": "1"}, "z")]:
        refusal = server.get(path, params=query)
        assert (refusal.status_code, refusal.json()["errors"][0]["field"]) == (422, field)


def test_a_kind_that_the_version_lacks_names_those_that_it_has(server, awkward):
    refusal = server.get(f"/v1/models/{awkward}:2/plots/tree.svg")
    assert refusal.status_code == 404 and "axes" in refusal.json()["detail"]


def test_a_copy_stays_good_until_the_ref_means_another_version(server, awkward):
    kept = {"If-None-Match": server.get(f"/v1/models/{awkward}:1/plots/roc.svg").headers["ETag"]}
    assert server.get(f"/v1/models/{awkward}:1/plots/roc.svg", headers=kept).status_code == 304
    weakened = {"If-None-Match": f"W/{kept['If-None-Match']}"}
    assert server.get(f"/v1/models/{awkward}:1/plots/roc.svg", headers=weakened).status_code == 304
    assert server.get(f"/v1/models/{awkward}/plots/roc.svg", headers=kept).status_code == 200


@pytest.mark.slow
def test_26_classes_are_all_named_and_a_deep_tree_is_cut(server):
    version = train(server, "tree", "console-letter", data_file("tables/letter.csv").read_bytes(), "lettr")
    drawn = {kind: texts_of(server, plot["svg"]) for kind, plot in plots_of(server, version["id"]).items()}
    assert set(version["classes"]) <= set(drawn["confusion-matrix"])
    assert len(drawn["tree"]) < 120 and any("splits further" in text for text in drawn["tree"])


@pytest.mark.slow
def test_a_niced_helper_draws_is_replaced_and_leaves_no_orphan(tmp_path):
    with Server(tmp_path / "data", env={"CLASSIFYD_JOB_NICENESS": "1"}) as server:
        path = f"/v1/models/{train(server, 'lda', 'churn', churn_csv(), 'Churn')['id']}/plots/roc.svg"
        assert helpers_of(server) == []
        first = server.get(path).content
        [helper] = helpers_of(server)
        assert helper.nice() == min(os.nice(0) + 1, 19)
        assert not any("matplotlib" in Path(area.path).parts for area in helper.parent().memory_maps())
        helper.kill()
        assert wait_until(lambda: server.get(path).content == first)
        [helper] = helpers_of(server)
        helper.parent().kill()
        wait_until(lambda: not helper.is_running() or helper.status() == psutil.STATUS_ZOMBIE)
