"""Files that once were misread without a word, or refused without reason."""

import numpy as np
import pytest

from tests.http.calls import answer, codes, fault, fit, messages, predict, send, train, try_train


def csv(delimiter=",", **columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def features(record):
    return [feature["name"] for feature in record["features"]]


def warning(record, code):
    (found,) = [each["message"] for each in record["warnings"] if each["code"] == code]
    return found


@pytest.mark.parametrize(("town", "encoding"), [("서울", "cp949"), ("Αθήνα", "cp1253"), ("Омск", "cp1251")])
def test_a_doubtful_encoding_is_a_question_that_shows_a_cell_both_ways(server, town, encoding):
    amounts = np.random.default_rng(0).uniform(0, 900, 200).round(2)
    file = csv(amount=amounts, cost=amounts[::-1], y=["Leeds"] * 197 + [town] * 3).encode(encoding)
    question = fault(try_train(server, "logistic", file, target="y"))
    assert (question["field"], question["line"]) == ("encoding", 199)
    assert f"{town!r} in {encoding}" in question["detail"]
    assert f"{town.encode(encoding).decode('cp1252')!r} in cp1252" in question["detail"]
    assert train(server, "logistic", file, target="y", encoding=encoding, cv=False)["classes"][1] == town


def test_utf_8_with_a_stray_byte_is_not_read_as_a_code_page(server):
    file = csv(town=["Zürich", "Köln"] * 10, y=[0, 1] * 10).encode() + b"Caf\xe9,1\n"
    assert "'Zürich' in utf-8" in fault(try_train(server, "logistic", file, target="y"))["detail"]
    assert fault(try_train(server, "logistic", file, target="y", encoding="utf-8"))["line"] == 22


def test_a_file_cut_inside_its_last_character_is_refused_by_its_line(server):
    file = csv(y=[0, 1] * 3, town=["Köln", "北京"] * 3).encode()[:-2]
    assert fault(try_train(server, "logistic", file, target="y"))["line"] == 7
    model = fit(server, "logistic", file + b"\xac", target="y")
    assert fault(send(server, f"{model}/predict", file))["line"] == 7


@pytest.mark.parametrize("mark", [".", ","])
def test_thousands_are_told_by_the_whole_numbers_beside_them(server, mark):
    people = [4220, 1455, 724, 1632, 641, 2186, 709, 3080]
    written = [f"{count:,}".replace(",", mark) for count in people]
    rates = [f"{rate}{mark}25" for rate in range(8)]
    file = csv(";", rate=rates, people=written, y=[int(count > 1000) for count in people])
    profile = answer(send(server, "/v1/datasets", file), 201)["columns"]
    assert [(column["min"], column["max"]) for column in profile[:2]] == [(0.25, 7.25), (641, 4220)]
    model = fit(server, "tree", file, target="y")
    assert predict(server, model, csv(";", rate=rates[:1], people=written[:1]))["predictions"] == [1]


def test_a_lone_whole_number_among_thousandths_is_a_question_unless_it_is_in_line(server):
    def response(last):
        return try_train(
            server, "tree", csv(x=["4.221", "1.455", "2.186", last], y="abab"), target="y", cv=False
        )

    assert "`decimal`" in fault(response("709"))["detail"]
    assert [response(last).status_code for last in ("7", "0", "999", "-200")] == [201] * 4


def test_a_last_row_is_no_total_if_total_is_a_trained_level(server):
    def model(*levels):
        return fit(server, "logistic", csv(kind=levels * 4, x=range(8), y="aabb" * 2), target="y")

    file = csv(kind=["partial", "partial", "total"], x=[10, 20, 30])
    assert len(predict(server, model("partial", "total"), file)["predictions"]) == 3
    assert "totals" in fault(send(server, f"{model('partial', 'full')}/predict", file))["detail"]


def test_serial_numbers_are_left_out_but_not_a_quantity_by_which_the_table_is_sorted(server):
    random = np.random.default_rng(0)
    steps = random.integers(1, 40, (3, 300)).cumsum(axis=1)
    file = csv(
        beleg=500_000 + steps[0],
        newest_first=9_000_000 - steps[1],
        invoice=steps[2],
        income=np.sort(random.choice(np.arange(20_000, 200_000), 300, replace=False)),
        pressure=np.sort(random.normal(1e8, 1e6, 300).round().astype(int)),
        timestamp=1_700_000_000 + steps[0],
        y=random.integers(0, 2, 300),
    )
    record = train(server, "logistic", file, target="y", cv=False)
    assert features(record) == ["income", "pressure", "timestamp"]
    assert "'beleg' counts the rows" in messages(record)


def test_the_labels_of_a_short_tables_rows_are_left_out(server):
    days = range(1, 15)
    file = csv(
        Day=[f"D{day}" for day in days], id=days, hours=days, wind=["weak", "strong"] * 7, y="aab" * 4 + "ab"
    )
    record = train(server, "tree", file, target="y", cv=False)
    assert features(record) == ["hours", "wind"] and "identifier_column" in codes(record)


def test_a_code_for_no_value_is_named_in_every_column_and_in_the_target(server):
    random = np.random.default_rng(0)
    ranges = [(0, 12), (-2, 44), (600, 2000), (300, 2700), (2, 340), (9, 88), (-150, 900)] * 2
    columns = {f"s{at}": random.uniform(*ends, 400).round(1) for at, ends in enumerate(ranges)}
    for values in columns.values():
        values[random.choice(400, 16)] = -200
    columns["s6"] = columns["s13"] = random.uniform(-400, 400, 400).round(1)
    columns["s6"][:9] = -200  # an ordinary value here
    record = train(server, "tree", csv(**columns), target="s2", task="regression", cv=False)
    message = warning(record, "sentinel_value")
    assert {name for name in columns if repr(name) in message} == set(columns) - {"s6", "s13"}


def test_a_code_for_no_value_is_named_among_classes_and_as_the_one_negative_number(server):
    days = np.random.default_rng(0).integers(0, 100, 300)
    days[:60] = -1
    record = train(server, "tree", csv(days=days, y=[1, 2, 3, 4, -999] * 60), target="y", cv=False)
    assert "In 'days', -1 " in messages(record) and "In 'y', -999 " in messages(record)


def test_one_row_without_the_numbers_that_training_always_had_gets_a_warning(server):
    rows = [{"a": row, "b": row % 7, "c": row % 3 or None, "y": row % 2} for row in range(60)]
    model = fit(server, "logistic", rows, target="y")
    assert codes(predict(server, model, [{"a": None, "b": None, "c": None}])) == {"many_missing"}
    assert codes(predict(server, model, [{"a": 3, "b": 1, "c": None}])) == set()


def test_a_retraining_never_takes_the_labels_that_came_beside_the_old_file(server):
    model = fit(server, "logistic", csv(x=range(6), z=[3, 1] * 3), labels=list("aaabbb"))
    reversed_rows = csv(x=range(5, -1, -1), z=[1, 3] * 3)
    assert "`labels`" in fault(send(server, f"{model}/retrain", reversed_rows))["detail"]
    answer(send(server, f"{model}/retrain", reversed_rows, labels=list("bbbaaa")), 201)
