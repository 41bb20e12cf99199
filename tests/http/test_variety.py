"""One table, saved as people save it, teaches and asks the service the same."""

import csv
import io
import json
from datetime import date, timedelta

import pytest

from tests.http.calls import answer, codes, fault, fit, predict, send, train, try_train
from tests.service.tables.helpers import workbook

NAMES = ["amount", "town", "joined", "member", "note", "outcome"]
WORDS = ["late", "parcel", "broken", "great", "quick", "refund", "service", "price", "box", "again", "never"]
ROWS = [
    [
        None if row == 3 else 137.25 * row - 50,
        None if row == 7 else ["Köln", "São Paulo", "Leeds"][row % 3],
        None if row == 9 else date(2023, 1, 13) + timedelta(23 * row),
        row % 4 == 0,
        " ".join(WORDS[(row + place * (1 + row // 11)) % 11] for place in range(6)),
        "stay" if row % 5 < 2 else "leave",
    ]
    for row in range(30)
]
OBJECTS = [dict(zip(NAMES, row, strict=True)) for row in ROWS]


def as_csv(delimiter=",", names=NAMES, **spellings):
    """Each of `spellings` writes the filled cells of its column."""
    stream = io.StringIO()
    rows = (
        ["" if cell is None else spellings.get(name, str)(cell) for name, cell in row.items()]
        for row in OBJECTS
    )
    csv.writer(stream, delimiter=delimiter, lineterminator="\n").writerows([names, *rows])
    return stream.getvalue()


def serial(day):
    return (day - date(1899, 12, 30)).days


CLEAN = as_csv()
JSON = json.dumps(OBJECTS, default=str, indent=8)
JSON_LINES = "".join(json.dumps(row, default=str) + "\n" for row in OBJECTS)
ORDINARY = {
    "german": as_csv(
        ";",
        amount=lambda amount: f"{amount:,.2f} €".translate(str.maketrans(",.", ".,")),
        joined=lambda day: f"{day:%d.%m.%Y}",
    ).encode("cp1252"),
    "american": as_csv(
        amount="{:,.2f}".format, joined=lambda day: f"{day:%m/%d/%Y}", member=lambda yes: str(yes).upper()
    ),
    "unicode text": as_csv("\t").replace("\n", "\r\n").encode("utf-16"),
    "titled": "Customers\n\n" + CLEAN.replace("\n", ",,\n") + ",,,,,,,\n",
    "padded": CLEAN.replace(",", " , "),
    "markdown": "".join(
        f"| {line.replace(',', ' | ')} |\n"
        for line in CLEAN.replace("\n", "\n---:" + ",:---" * 5 + "\n", 1).splitlines()
    ),
    "json": JSON,
    "json in utf-16": JSON.encode("utf-16"),
    "json lines that end in CR": JSON_LINES.replace("\n", "\r"),
    "json lines": JSON_LINES.replace("\n", "\r\n\r\n"),
    "xlsx": workbook(data=[["Customers"], [], NAMES, *ROWS]),
}


@pytest.fixture(scope="module")
def model(server):
    return fit(server, "logistic", CLEAN, target="outcome")


@pytest.mark.parametrize("name", ORDINARY)
def test_an_ordinary_variant_trains_and_predicts_as_the_clean_file(server, model, name):
    expected = predict(server, model, CLEAN)["probabilities"]
    assert predict(server, model, ORDINARY[name])["probabilities"] == expected
    record = train(server, "logistic", ORDINARY[name], target="outcome", cv=False)
    assert [feature["type"] for feature in record["features"]] == [
        "number",
        "category",
        "date",
        "category",
        "text",
    ]
    taught = predict(server, f"/v1/models/{record['id']}", CLEAN)["probabilities"]
    assert [row[0] for row in taught] == pytest.approx([row[0] for row in expected], abs=1e-9)


def test_names_and_levels_in_another_letter_case_match_those_of_training(server, model):
    shouted = as_csv(names=[name.upper() for name in NAMES], town=str.upper)
    assert predict(server, model, shouted) == predict(server, model, CLEAN)


@pytest.mark.parametrize("twin", ["Leave", "leave.", "\uff4ceave"])
def test_labels_that_are_nearly_alike_stay_apart_with_a_warning(server, twin):
    record = train(server, "tree", CLEAN.replace("leave", twin, 1), target="outcome", cv=False)
    assert twin in record["classes"] and "similar_levels" in codes(record)


def test_serial_numbers_and_dates_are_never_taken_for_each_other(server, model):
    serials = as_csv(joined=serial)
    of_serials = fit(server, "logistic", serials, target="outcome")
    as_json = [json.loads(JSON)[0] | {"joined": 45567}]
    for asked, table in [(model, serials), (model, as_json), (of_serials, CLEAN)]:
        error = fault(send(server, f"{asked}/predict", table))
        assert (error["row"], error["column"]) == (0, "joined") and "serial" in error["detail"]


@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [
        (f"```csv\n{CLEAN}```\n", 422, "fence"),
        (f"```json\n{JSON}\n```", 422, "fence"),
        (f"// exported\n{JSON}", 400, "comments"),
        (f"// exported\n{JSON_LINES}", 400, "comments"),
        (JSON.replace("null", "NaN"), 400, "null"),
        (JSON_LINES.replace("null", "NaN"), 400, "null"),
        (CLEAN.replace("87.25", "#DIV/0!", 1), 422, "#DIV/0!"),
    ],
    ids=["fenced csv", "fenced json", "comment", "comment in lines", "nan", "nan in lines", "error cell"],
)
def test_a_refusal_names_its_cause(server, model, content, status, cause):
    assert cause in fault(try_train(server, "tree", content, target="outcome"), status)["detail"]
    assert cause in fault(send(server, f"{model}/predict", content), status)["detail"]


def test_a_row_of_delimiters_is_skipped_aloud_and_one_with_an_id_is_scored(server, model):
    header = "id," + ",".join(NAMES[:-1])
    result = answer(send(server, f"{model}/predict", f"{header}\n1,,,,,\n,,,,,\n2,,,,,\n"))
    assert len(result["predictions"]) == 2 and "blank_rows" in codes(result)
