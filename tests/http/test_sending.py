"""Every way of sending a table, in every format, gives the same model and the same predictions."""

import gzip
import hashlib
import io
import json
import subprocess

import openpyxl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import pytest

from tests.http.calls import CHURN, CUSTOMER, answer, fault, fit, inspect, new_name, predict, send, train

TABLE = pa.csv.read_csv(CHURN)
OBJECTS = TABLE.to_pylist()
ARRAYS = [list(row.values()) for row in OBJECTS]
CSV = CHURN.read_bytes()
TRAIN = "/v1/classifiers/logistic/train"


def parquet(table=TABLE):
    file = io.BytesIO()
    pa.parquet.write_table(table, file)
    return file.getvalue()


def arrow(new_writer):
    file = io.BytesIO()
    with new_writer(file, TABLE.schema) as writer:
        writer.write(TABLE)
    return file.getvalue()


def workbook(**sheets):
    book, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


FILES = {
    "csv": lambda: CSV,
    "tabs": lambda: CSV.replace(b",", b"\t"),
    "decimal commas": lambda: CSV.replace(b",", b";").replace(b".", b","),
    "utf-16": lambda: CSV.decode().encode("utf-16"),
    "gzip": lambda: gzip.compress(CSV),
    "json array": lambda: json.dumps(OBJECTS, indent=1).encode(),
    "json lines": lambda: "\n".join(map(json.dumps, OBJECTS)).encode(),
    "parquet": parquet,
    "arrow file": lambda: arrow(pa.ipc.new_file),
    "arrow stream": lambda: arrow(pa.ipc.new_stream),
    "xlsx": lambda: workbook(customers=[TABLE.column_names, *ARRAYS]),
}


@pytest.fixture(scope="module")
def planes(server, churn):
    return inspect(server, churn)["hyperplanes"]


@pytest.fixture(scope="module")
def expected(server, churn):
    return predict(server, churn, OBJECTS)


def planes_of(server, response):
    return inspect(server, f"/v1/models/{answer(response, 201)['id']}")["hyperplanes"]


def options():
    return {"target": "Churn", "cv": False, "name": new_name()}


@pytest.mark.parametrize("kind", FILES)
def test_every_format_means_the_same_as_a_form_or_as_the_body(server, churn, planes, expected, kind):
    content = FILES[kind]()
    trained = server.post(TRAIN, data=content, params=options())
    assert planes_of(server, trained) == planes
    assert trained.json()["data_sha256"] == hashlib.sha256(content).hexdigest()
    assert predict(server, churn, content) == expected
    assert answer(server.post(f"{churn}/predict", data=content)) == expected


def test_json_rows_are_objects_or_arrays(server, planes):
    assert planes_of(server, send(server, TRAIN, OBJECTS, **options())) == planes
    assert planes_of(server, send(server, TRAIN, ARRAYS, columns=TABLE.column_names, **options())) == planes


def test_arrays_without_columns_are_numbered(server):
    record = train(server, "tree", ARRAYS, target="x3", cv=False)
    assert [feature["name"] for feature in record["features"]] == ["x0", "x1", "x2"]


def test_a_stored_dataset_serves_training_and_prediction(server, churn, planes, expected):
    dataset = answer(send(server, "/v1/datasets", CHURN), 201)["id"]
    assert planes_of(server, server.post(TRAIN, json={"dataset": dataset, **options()})) == planes
    assert answer(server.post(f"{churn}/predict", json={"dataset": dataset})) == expected


@pytest.mark.parametrize("content", [CSV, json.dumps({"rows": OBJECTS}).encode()], ids=["csv", "json"])
def test_a_body_may_be_compressed_or_chunked(server, churn, expected, content):
    path, packed = f"{churn}/predict", {"Content-Encoding": "gzip"}
    assert answer(server.post(path, data=gzip.compress(content), headers=packed)) == expected
    assert answer(server.post(path, data=iter([content[:100], content[100:]]))) == expected


def test_a_body_too_large_for_memory_is_read_whole(server, churn, expected):
    result = answer(server.post(f"{churn}/predict", json={"rows": OBJECTS * 100}))
    assert result["probabilities"] == expected["probabilities"] * 100


def test_nan_in_a_binary_format_is_missing(server, churn):
    table = pa.Table.from_pylist([CUSTOMER | {"MonthlyCharges": float("nan")}])
    assert predict(server, churn, parquet(table)) == predict(
        server, churn, [CUSTOMER | {"MonthlyCharges": None}]
    )


def test_reading_options_settle_what_the_content_leaves_open(server):
    book = workbook(first=[["x", "y"], [1, "a"], [2, "b"]], second=[["x", "y"], [1, "c"], [2, "d"]])
    assert fault(send(server, TRAIN, book, target="y"))["field"] == "sheet"
    assert train(server, "tree", book, target="y", sheet="second", cv=False)["classes"] == ["c", "d"]
    table = "1,500|да\n2,500|нет\n".encode("koi8-r")
    reading = {"header": False, "delimiter": "|", "decimal": ",", "encoding": "koi8-r"}
    model = fit(server, "tree", table, target="x1", **reading)
    assert predict(server, model, [[1.9], [2.1]])["predictions"] == ["да", "нет"]


def curl(server, path, *arguments):
    command = [
        "curl",
        "-sS",
        "--noproxy",
        "*",
        "-H",
        f"Authorization: Bearer {server.key}",
        server.url + path,
    ]
    return json.loads(subprocess.run([*command, *arguments], capture_output=True, check=True).stdout)


def test_plain_curl_trains_predicts_and_tunes(server):
    name, table = new_name(), ["-F", f"file=@{CHURN}", "-F", "target=Churn"]
    assert curl(server, "/v1/classifiers/svm/train", *table, "-F", f"name={name}")["id"] == f"{name}:1"
    result = curl(server, f"/v1/models/{name}:1/predict", "-d", json.dumps({"rows": [CUSTOMER]}))
    assert result["predictions"][0] in ("No", "Yes") and "probabilities" not in result
    tuned = curl(server, "/v1/classifiers/knn/cross-validate", *table, "-F", 'grid={"k": [1, 5, 15]}')
    assert [candidate["params"]["k"] for candidate in tuned["candidates"]] == [1, 5, 15]


def test_a_file_whose_newlines_curl_stripped_gets_advice(server, churn, expected):
    for path in (f"{TRAIN}?target=Churn", f"{churn}/predict", "/v1/datasets"):
        assert "--data-binary" in curl(server, path, "-d", f"@{CHURN}")["detail"]
        assert "put @" in curl(server, path, "-F", f"file={CHURN}")["detail"]
    assert curl(server, f"{churn}/predict", "--data-binary", f"@{CHURN}") == expected


def test_options_in_a_form_may_be_files_or_repeated(server, tmp_path):
    (tmp_path / "params.json").write_text('{"C": 3}')
    form = [f"file=<{CHURN}", "target=Churn", f"name={new_name()}", "cv=false", "features=tenure"]
    form += ["features=Contract", f"params=@{tmp_path / 'params.json'}"]
    record = curl(server, TRAIN, *(word for field in form for word in ("-F", field)))
    assert record["params"]["C"] == 3
    assert [feature["name"] for feature in record["features"]] == ["tenure", "Contract"]


def test_a_form_takes_a_number_of_folds_and_lists_joined_by_commas(server):
    form = {
        "target": "Churn",
        "name": new_name(),
        "cv": "3",
        "exclude": "tenure,Contract",
        "missing": "n.v.,?",
    }
    record = answer(server.post(TRAIN, files={"file": CSV}, data=form), 201)
    assert [feature["name"] for feature in record["features"]] == ["MonthlyCharges"]
    assert record["recipe"]["cv"]["folds"] == 3 and "n.v." in record["recipe"]["missing"]


def test_one_object_and_no_rows_are_tables_to_predict(server, churn):
    one = answer(server.post(f"{churn}/predict", json={"rows": CUSTOMER}))
    assert one == predict(server, churn, [CUSTOMER])
    assert predict(server, churn, [])["predictions"] == []
    assert predict(server, churn, CSV.splitlines()[0] + b"\n")["predictions"] == []
    empty = {"inputs": [{"name": name, "shape": [0], "datatype": "FP64", "data": []} for name in CUSTOMER]}
    outputs = answer(server.post(f"{churn.replace('v1', 'v2')}/infer", json=empty))["outputs"]
    assert [(output["shape"][0], output["data"]) for output in outputs] == [(0, []), (0, [])]
    invocation = {"dataframe_records": [CUSTOMER], "client": "x"}
    assert answer(server.post(f"{churn}/invocations", json=invocation))["predictions"] == one["predictions"]
    assert fault(send(server, TRAIN, [], target="y"))["field"] == "rows"


@pytest.mark.parametrize("route", ["predict", "evaluate", "invocations", "infer"])
def test_oversized_options_are_refused_on_every_route(server, churn, route):
    path = f"{churn.replace('v1', 'v2') if route == 'infer' else churn}/{route}"
    for count in (100_000, 2_000_000):
        body = gzip.compress(b'{"unknown": [%b[]]}' % (b"[]," * count), 1)
        response = server.post(path, data=body, headers={"Content-Encoding": "gzip"})
        assert response.status_code == 413 and "75,000 values" in response.text


def test_options_in_a_form_are_limited_and_repeated_words_count_once(server, churn):
    assert "options" in fault(send(server, f"{churn}/predict", CSV, columns=["c"] * 100_000), 413)["detail"]
    once = predict(server, churn, [CUSTOMER], include=["scores"])
    assert predict(server, churn, [CUSTOMER], include=["scores"] * 100) == once


def test_the_protocols_take_a_table_too_large_to_build_at_once(server, churn, expected):
    records, wanted = [{name: row[name] for name in CUSTOMER} for row in OBJECTS], expected["predictions"]
    padding = " " * 2**21
    split = {"columns": list(CUSTOMER), "data": [list(row.values()) for row in records]}
    columns = {name: [row[name] for row in records] for name in CUSTOMER}
    for body in ({"dataframe_records": records}, {"dataframe_split": split}, {"inputs": columns}):
        response = server.post(f"{churn}/invocations", data=json.dumps(body) + padding)
        assert answer(response)["predictions"] == wanted
    inputs = [
        {"name": name, "shape": [len(cells)], "datatype": "BYTES", "data": cells}
        for name, cells in columns.items()
    ]
    response = server.post(
        f"{churn.replace('v1', 'v2')}/infer", data=json.dumps({"inputs": inputs}) + padding
    )
    assert answer(response)["outputs"][0]["data"] == wanted
