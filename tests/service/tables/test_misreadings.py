"""Columns that are easily misread: each kind is read as its author meant, or gets a warning that names it."""

import json
import random
from datetime import UTC, date, datetime, timedelta
from itertools import product

import numpy as np
import pytest

from service.tables import TableSchema, frame_of, frame_of_rows
from tests.service.tables.helpers import (
    LIMITS,
    ask,
    column_file,
    learn,
    learn_column,
    read,
    refusal,
    values,
)

DAYS = [date(2025, 1, 1) + timedelta(days=7 * step + step % 3) for step in range(40)]
NOISE = np.random.default_rng(0).normal(size=200).round(2).tolist()


def seconds(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


def warnings_of(cells, **roles):
    """The warnings about a column `x`, which has another feature beside it."""
    rows = (f'"{cell}",{row % 7},{"ab"[row % 2]}\n' for row, cell in enumerate(cells))
    return dict(learn("x,z,y\n" + "".join(rows), **roles).warnings)


def answers(cell, schema):
    """A cell's value and warnings, which must be alike in a file, as a JSON row and among JSON rows."""
    frames = [frame_of_rows([[cell]] * count, None, schema, LIMITS) for count in (1, 2)]
    frames.append(frame_of(read(f'x,z\n"{"" if cell is None else cell}",1\n', schema), schema))
    (found,) = {(values(frame)["x"][0], *(warning.code for warning in frame.warnings)) for frame in frames}
    return found


def phrases(words, length, count, between):
    draw = random.Random(0)
    return [between.join(draw.choices(words.split(), k=length)) for _ in range(count)]


@pytest.mark.parametrize(
    "cells",
    [
        phrases("质量 不错 物流 太慢 满意 退货 颜色 尺寸", 4, 60, ""),
        phrases("ログイン 失敗 注文 キャンセル できない 届かない", 4, 60, ""),
        phrases("สินค้า ดีมาก จัดส่ง ล่าช้า คุณภาพ ราคา", 4, 60, ""),
        phrases("सेवा अच्छी खराब कीमत ज़्यादा खाना देर जल्दी", 2, 40, " "),
        phrases("login refund order late failed broken please help card reset", 2, 500, " "),
    ],
    ids=["chinese", "japanese", "thai", "hindi", "subjects"],
)
def test_phrases_are_text_in_any_script(cells):
    assert learn_column(cells)[0] == "text"


@pytest.mark.parametrize(
    "levels",
    [
        ["".join(pair) + "市" for pair in product("北南东西", "京宁安阳海")],
        [f"Product {letter}" for letter in "ABCDEFGHIJKLMNOPQRST"],
        [f"{size} {colour}" for size in ("small", "large", "huge", "tiny") for colour in "abcde"],
    ],
)
def test_names_that_often_repeat_stay_categories(levels):
    assert learn_column(levels * 30)[0] == "category"


def classes(targets, **roles):
    content = "x,y\n" + "".join(f"{row},{label}\n" for row, label in enumerate(targets))
    problem, _, warnings = learn(content, **roles)
    return problem.classes, dict(warnings)


@pytest.mark.parametrize("mark", ["NA", "NULL", "n/a", "NaN", "\\N", "<NA>", "#N/A", "?"])
@pytest.mark.parametrize("pair", [("no", "yes"), ("NO", "YES"), ("F", "M"), ("FEMALE", "MALE"), (0, 1)])
def test_a_mark_in_the_target_is_no_label(mark, pair):
    found, warnings = classes([*pair, mark])
    assert found == pair and repr(mark) in warnings["missing_target"]
    assert mark in classes([*pair, mark], missing=[])[0]
    assert classes([*pair, mark], missing=["other"])[0] == pair


@pytest.mark.parametrize(
    "targets",
    [["EU", "NA", "SA"], ["APAC", "EMEA", "NA"], ["Ca", "K", "Mg", "Na"], ["Mild", "None", "Severe"],
     ["+", "-"], ["!", ".", "?"], ["missing", "present", "unknown"]],
)  # fmt: skip
def test_labels_that_only_resemble_marks_are_classes(targets):
    assert classes(targets) == (tuple(targets), {})


@pytest.mark.parametrize("missing", [None, [], ["-1"]])
@pytest.mark.parametrize("level", ["NA", "red"])
def test_the_resolved_options_train_in_the_same_way(missing, level):
    rows = (
        f"{row},{row % 5 - 1},{[level, 'blue'][row % 2]},{['NA', 'yes', 'no'][row % 3]}\n"
        for row in range(60)
    )
    content = "n,x,c,y\n" + "".join(rows)
    first = learn(content, missing=missing)
    again = learn(content, **json.loads(json.dumps(first.schema.resolved_options())))
    assert again.problem.classes == first.problem.classes
    assert values(again.problem.frame) == values(first.problem.frame)
    assert again.schema.resolved_options() == first.schema.resolved_options()


@pytest.mark.parametrize("zone", ["-08:00", "-0800", " PST", " GMT-8"])
def test_a_bare_time_is_read_in_the_columns_usual_offset(zone):
    cells = [f"{day} 10:00:00{zone}" for day in DAYS[:5]] + ["2025-07-01 10:00:00-07:00"]
    schema = learn(column_file(cells)).schema
    for cell in (
        "2025-02-01 14:00:00",
        "2025-02-01T14:00:00-08:00",
        "2025-02-01T22:00:00Z",
        "1 Feb 2025 2pm",
    ):
        assert answers(cell, schema) == (seconds(2025, 2, 1, 22),)


def test_an_offset_sent_to_a_model_of_bare_times_gets_a_warning():
    schema = learn(column_file(f"{day} 10:00:00" for day in DAYS)).schema
    assert answers("2025-02-01 14:00:00", schema) == (seconds(2025, 2, 1, 14),)
    assert answers("2025-02-01 14:00:00-08:00", schema) == (seconds(2025, 2, 1, 22), "unexpected_offset")


def test_a_schema_stored_with_fewer_fields_reads_as_it_did():
    style = {"convention": None, "unit": "", "beyond_one": False, "booleans": ["No", "Yes"]}
    state = {"target": "y", "styles": {"x": style}, "missing": [], "columns": ["x", "y"], "delimiter": ","}
    dates, flags = (
        TableSchema.from_state({**state, "features": [["x", kind]]}) for kind in ("date", "category")
    )
    assert answers("2025-02-01 14:00:00", dates) == (seconds(2025, 2, 1, 14),)
    assert answers("2025-02-01 14:00:00-08:00", dates) == (seconds(2025, 2, 1, 22),)
    assert answers("25 Mar 55", dates) == (seconds(2055, 3, 25),)
    assert (answers("NA", flags), answers(None, flags)) == (("NA",), (None,))


@pytest.mark.parametrize("cell", ["14:30", "14:30:00", "14:30:00.000000", "2:30 PM", "2:30 p.m.", "14時30分"])
def test_a_time_of_day_is_seconds_since_midnight(cell):
    assert learn_column([cell, "00:01", "NA"]) == ("date", [52_200, 60, None])
    assert answers(cell, learn(column_file(["09:00", "17:00"])).schema) == (52_200,)


def test_times_and_dates_do_not_pass_for_each_other():
    assert "not a date" in refusal(ask, "x\n14:30\n", learn(column_file(DAYS)).schema).detail
    times = learn(column_file(["09:00", "17:00"])).schema
    assert "not a time" in refusal(ask, "x\n2025-01-01\n", times).detail
    for cells in (["9:00-17:00", "10:00-18:00"], [f"{minutes}:10" for minutes in range(26)]):
        assert learn_column(cells)[0] == "category"


@pytest.mark.parametrize(
    "cell",
    ["2025年7月10日 9時05分", "2025年07月10日(木) 09:05",
     "2025년 7월 10일 9시 5분", "2025-07-10 10:05:00 CET",
     "2025-07-10 11:05 CEST", "10/Jul/2025:11:05:00 +0200", "July 10, 2025 at 5:05 AM EDT",
     "2025-07-10 09:05:00 IST"],
)  # fmt: skip
def test_more_spellings_of_one_moment(cell):
    assert learn_column([cell] * 2) == ("date", [seconds(2025, 7, 10, 9, 5)] * 2)


def test_two_digit_years_of_birth_lie_in_the_past():
    born = [f"25 Mar {year % 100:02}" for year in range(1931, 2006, 2)]
    assert learn_column(born)[1] == [seconds(year, 3, 25) for year in range(1931, 2006, 2)]
    assert answers("25 Mar 50", learn(column_file(born)).schema) == (seconds(1950, 3, 25),)
    due = [f"25 Mar {year % 100}" for year in range(2020, 2056)]
    assert learn_column(due)[1][-1] == seconds(2055, 3, 25)


@pytest.mark.parametrize(
    "cells",
    [
        [f"{day.day} de {['enero', 'abril'][day.month % 2]} de 2025" for day in DAYS],
        [f"{day:%G-W%V-%u}" for day in DAYS],
        [f"{day:%a %b %d} 10:00:00 +0000 2025" for day in DAYS],
        [f"{day:%d_%m_%Y}" for day in DAYS] + [f"{day:%d_%m}_2024" for day in DAYS],
        [f"${step * 1.3:.1f}{'KM'[step % 2]}" for step in range(60)],
        [f"{step * 37}円" for step in range(40)] * 2,
        [f"Rs. {step * 1370:,}" for step in range(40)],
        [f"{step} {['g', 'kg'][step % 2]}" for step in range(40)],
    ],
)
def test_an_unknown_spelling_of_dates_or_amounts_gets_one_warning(cells):
    ((code, message),) = warnings_of(cells).items()
    assert code == "unknown_spelling" and "'x'" in message
    assert not warnings_of(cells, types={"x": "category"})


@pytest.mark.parametrize("form", ["C{}", "shop {}", "0{}", "INV-2024-{:04}", "10.0.3.{}", "{0}-{0}5"])
def test_codes_are_no_unknown_spelling(form):
    assert not warnings_of([form.format(number) for number in range(40)] * 2)


@pytest.mark.parametrize("mark", ["\\N", "None", "<NA>", ".", ".a", "NaT", "(null)", "missing", "--"])
def test_the_marks_of_other_tools_are_missing_among_numbers_and_dates(mark):
    assert learn_column([1, mark, 10] * 9) == ("number", [1, None, 10] * 9)
    assert learn_column(["1,5", mark], ";") == ("number", [1.5, None])
    assert learn_column(["2025-01-01", mark]) == ("date", [seconds(2025, 1, 1), None])
    assert answers(mark, learn(column_file([1, 2])).schema) == (None,)


@pytest.mark.parametrize("mark", ["NA", "None", "\\N", "?", ""])
def test_booleans_with_gaps_are_still_booleans(mark):
    schema = learn(column_file(["TRUE", mark, "FALSE"])).schema
    assert {answers(cell, schema) for cell in (1, True, "yes", "TRUE")} == {("TRUE",)}
    assert {answers(cell, schema) for cell in (None, "NA", mark)} == {(None,)}


@pytest.mark.parametrize(
    "cells",
    [range(60), range(1001, 1061), range(60, 0, -1), [row for row in range(80) if row % 5],
     random.Random(0).sample(range(1, 61), 60)],
    ids=["from 0", "from 1001", "descending", "filtered", "shuffled"],
)  # fmt: skip
def test_a_row_counter_is_an_identifier_under_any_name(cells):
    assert "counts the rows" in warnings_of(cells)["identifier_column"]
    assert not warnings_of(cells, features=["x"])
    assert learn_column(cells)[0] == "number"  # alone, it is all there is to learn from


@pytest.mark.parametrize(
    ("name", "is_left_out"),
    [
        ("PassengerId", True),
        ("PASSENGERID", True),
        ("policyid", True),
        ("AMOUNTPAID", False),
        ("maxbid", False),
    ],
)
def test_an_identifiers_name_may_run_together(name, is_left_out):
    rows = (f"{cell},{cell % 7},{cell % 2}\n" for cell in random.Random(0).sample(range(1000, 9000), 60))
    assert learn(f"{name},z,y\n" + "".join(rows)).schema.names == (["z"] if is_left_out else [name, "z"])


def test_sorted_measurements_are_no_counter():
    assert not warnings_of(sorted(random.Random(0).sample(range(1000), 60)))


@pytest.mark.parametrize(
    ("cells", "code"),
    [(NOISE, -999), (NOISE, 999.9), (NOISE * 50, -9999), ([1, 2, 3, 4, 5] * 20, 99),
     (range(0, 9000, 70), -99),
     ([1950 + step % 60 for step in range(100)], 0)],
)  # fmt: skip
def test_a_code_for_no_value_gets_a_warning(cells, code):
    cells = [*cells, code, code, code]
    message = warnings_of(cells)["sentinel_value"]
    assert "'x'" in message and f'`missing` to ["{code}"]' in message
    assert not warnings_of(cells, missing=[str(code)])


@pytest.mark.parametrize(
    "cells",
    [
        [*range(0, 99, 3), 99],
        [0] * 150 + [*range(100, 5000, 100)],
        [*NOISE, 450.5],
        [9.99, 99.99, 49.5, 20],
        [-1, 1] * 9,
    ],
)
def test_ordinary_extremes_are_no_such_code(cells):
    assert not warnings_of(cells)


@pytest.mark.parametrize(("form", "never"), [("%Y-%m-%d", "9999-12-31"), ("%d/%m/%Y", "31/12/9999")])
def test_a_date_that_stands_for_never_gets_a_warning(form, never):
    cells = [day.strftime(form) for day in DAYS]
    assert f'`missing` to ["{never}"]' in warnings_of([*cells, never])["sentinel_value"]
    assert not warnings_of([*cells, never], missing=[never]) and not warnings_of(cells)


def test_columns_may_be_joined_by_commas_unless_one_has_that_name():
    content = 'a,b,"a,c",c,y\n1,2,3,4,u\n5,6,7,8,v\n'
    assert learn(content, exclude=["a, b"]).schema.names == ["a,c", "c"]
    assert learn(content, features=["a,c"]).schema.names == ["a,c"]
