import csv
import gzip
import io
import random
import re
from ast import literal_eval
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from service.errors import ApiError
from service.tables import Reading
from service.tables.formats import delimited, dialect
from service.tables.formats.decoding import decode
from tests.service.tables import code_pages
from tests.service.tables.helpers import ask, cells, labels, learn, place, read, refusal, score, values

CLEAN = "town,size,count,y\nKöln,1.5,3,a\nSão Paulo,22.25,40,b\nKöln,-3.5,5,a\nOrléans,4.0,1,b\n"
EXPECTED = {
    "town": ["Köln", "São Paulo", "Köln", "Orléans"],
    "size": [1.5, 22.25, -3.5, 4.0],
    "count": [3, 40, 5, 1],
}
HEADER, BODY = CLEAN.split("\n", 1)
VARIANTS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "bars": CLEAN.replace(",", "|"),
    "padded bars": CLEAN.replace(",", " | "),
    "single spaces": CLEAN.replace("São Paulo", '"São Paulo"').replace(",", " "),
    "aligned": CLEAN.replace(",", "    "),
    "aligned with decimal commas": CLEAN.replace(",", "    ").replace(".", ","),
    "padded": CLEAN.replace(",", " , "),
    "padded quotes": "".join(
        ", ".join(f'"{c}"' for c in line.split(",")) + "\n" for line in CLEAN.splitlines()
    ),
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n  \n"),
    "rows of delimiters": CLEAN.replace("a\n", "a\n,,,\n"),
    "trailing columns": CLEAN.replace("\n", ",,\n"),
    "trailing column in the header": HEADER + ",\n" + BODY,
    "trailing column in the rows": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "leading column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "title": "Sizes, by town\n\n" + CLEAN,
    "padded title": "Sizes,,,\nExported,2024-01-31,,\n,,,\n" + CLEAN,
    "wide notes": "Sizes,2024,draft,v2\nBy,Ann,for,Bob\n\n" + CLEAN,
    "comments": "# made by a script\n# on a Monday\n" + CLEAN,
    "group names": "Place,Measures,,Result\n" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "utf-32": CLEAN.encode("utf-32"),
    "units of dashes": HEADER + "\n-,-,-,-\n" + BODY,
    "units": HEADER + "\n,kg,(pieces),-\n" + BODY,
    "cp1252": CLEAN.encode("cp1252"),
    "separate accents": CLEAN.replace("ö", "o\u0308", 1),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_an_ordinary_variant_reads_as_the_clean_file(name):
    problem = learn(VARIANTS[name]).problem
    assert (values(problem.frame), labels(problem)) == (EXPECTED, ["a", "b", "a", "b"])
    assert ask(VARIANTS[name], learn(CLEAN).schema) == EXPECTED


def test_skipped_titles_and_rows_of_delimiters_are_reported():
    assert [warning.code for warning in learn("Sizes\n" + CLEAN + ",,,\n").warnings] == [
        "title_rows",
        "blank_rows",
    ]


@pytest.mark.parametrize("content", [BODY, "1,2\n3,4\n", "red,s\nred,m\nblue,s\n", "1,,a\n2,5,b\n3,6,a\n"])
def test_a_file_without_a_header_is_told_the_option(content):
    assert place(refusal(read, content)) == {"field": "header", "line": 1}
    assert len(read(content, header=False)) == content.count("\n")


def test_names_can_be_given_with_or_without_a_header():
    names = ["a", "b", "c", "d"]
    assert cells(read(BODY, columns=names)) == cells(read(CLEAN, columns=names)) != cells(read(CLEAN))
    assert place(refusal(read, BODY, columns=names[:2])) == {"field": "columns"}


def test_given_names_never_cost_a_row_of_data():
    assert len(read("1,a\n2,b\n", columns=["a", "b"])) == 2
    assert len(read("a,b\nred,s\n", columns=["a", "b"])) == 1
    assert place(refusal(read, "red,s\nblue,m\n", columns=["a", "b"]))["field"] == "header"


def test_numbers_can_be_names():
    assert read("2023,2024\n1,2\n3,4\n", header=True).names == ["2023", "2024"]
    assert read("0,1,y\n0.5,1.5,a\n2.5,3.5,b\n").names == ["0", "1", "y"]


def test_a_column_without_a_name_is_kept():
    assert cells(read(",a,,b\n0,x,p,u\n1,x,q,v\n")) == {
        "unnamed_0": ["0", "1"],
        "a": ["x", "x"],
        "unnamed_2": ["p", "q"],
        "b": ["u", "v"],
    }


def test_a_headerless_file_follows_the_features_or_the_training_columns():
    schema = learn("y,a,b\nu,1,2\nv,3,4\n").schema
    assert ask("5,6", schema, header=False) == ask("u,5,6\n", schema, header=False) == {"a": [5], "b": [6]}
    assert "2 features" in refusal(ask, "1,2,3,4\n", schema, header=False).detail


def test_duplicate_names_are_refused_until_renamed():
    assert place(refusal(read, "a,b,a\n1,2,3\n")) == {"column": "a", "line": 1}
    assert read("a,b,a\n1,2,3\n", columns=["a", "b", "c"]).names == ["a", "b", "c"]


def test_stripped_line_ends_get_the_advice_for_curl():
    assert "--data-binary" in refusal(read, CLEAN.replace("\n", "")).detail


@pytest.mark.parametrize("bad", ["5", "5,6,7,8"])
def test_a_ragged_row_is_placed(bad):
    error = refusal(read, f'Title\na,b,c\n1,2,"two\nlines"\n\n3,4,x\n{bad}\n')
    assert (error.status, place(error)["row"], place(error)["line"]) == (422, 2, 7)


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
def test_a_header_that_is_one_short_leaves_the_first_column_unnamed(delimiter):
    table = read('"x"|"y"\n"1"|0.5|"b"\n"2"|-2|"a"\n"7"|3|"a"\n'.replace("|", delimiter))
    assert cells(table) == {"unnamed_0": ["1", "2", "7"], "x": ["0.5", "-2", "3"], "y": ["b", "a", "a"]}
    assert [warning.code for warning in table.warnings] == ["row_names"]


@pytest.mark.parametrize(
    "content",
    ['"x" "y"\n"1" 0.5 "b"\n', '"x"\n"1" 0.5\n"2" 3\n', '"x" "y"\n"Fiat 128" "p" "b"\n"Volvo" "q" "a"\n'],
)
def test_row_names_are_found_in_one_row_one_column_or_words(content):
    assert read(content).names[:2] == ["unnamed_0", "x"]


@pytest.mark.parametrize("rows", ["1,5,a\n1,25,b\n", "1,2,3\n", "1,2,3,4\n5,6,7,8\n"])
def test_other_rows_that_are_longer_than_the_header_are_refused(rows):
    assert place(refusal(read, "a,b\n" + rows)) == {"row": 0, "line": 2}


@pytest.mark.parametrize("rows", ["-,-\n-,2\n3,4\n", "-,-\n", "-,7\n1,2\n", "NA,NA\n1,2\n"])
def test_missing_cells_under_the_header_are_no_units(rows):
    assert len(read("a,b\n" + rows, header=True)) == rows.count("\n")


def test_a_header_that_comes_again_is_refused():
    assert place(refusal(learn, "c,y\nred,a\nc,y\nblue,b\n")) == {"row": 1, "column": "c", "line": 3}


def test_a_bad_cell_gives_row_column_and_line():
    schema = learn("a,b,y\n1,2,u\n3,4,v\n").schema
    error = refusal(ask, "Title\n\na,b\n1,2\n\n,\n3,abc\n", schema)
    assert place(error) == {"row": 1, "column": "b", "line": 7}


@pytest.mark.parametrize("rest", ['2,"open\n3,z\n', '2,"open', '2,"open\n3,z\n4,"quoted"\n'])
def test_a_stray_quote_swallows_no_rows(rest):
    assert place(refusal(read, "a,b\n1,x\n" + rest)) == {"row": 1, "line": 3}


STRAY_QUOTES = [
    'y\tt\nham\thello\nspam\t"win now\nham\tcall me\nspam\ta tv of 42"\nham\tbye\n',
    'y\tt\nham\thello\nspam\t"win now\nham\tcall me\n',
    'id\tt\nk\thello\nx\t"big\nz\tpipe 4"\n',
    'y,t\nham,hello\nspam,"win\nspam,tv of 42"\n',
    'id,item,price\n1,nail,2.5\n2,"big pipe,4.5\n3,hose 12",7.5\n4,tap,1.5\n',
    'id;town;n\r\n1;Bonn;2\r\n2;";3\r\n3;";4\r\n4;Ulm;5\r\n',
]


@pytest.mark.parametrize("content", STRAY_QUOTES)
def test_quotes_that_swallow_rows_are_told_the_option_that_reads_them_all(content):
    error = refusal(read, content)
    assert "`quote`" in error.detail and place(error) == {"row": 1, "line": 3}
    table = read(content, quote="none")
    assert len(table) == content.count("\n") - 1
    assert table.columns[1].cell(1).startswith('"')


def test_a_caller_may_vouch_for_the_quotes_or_name_another():
    assert len(read(STRAY_QUOTES[0], quote='"')) == 3
    assert cells(read("a,b\n'x, y',1\n'it''s \"so',2\n", quote="'"))["a"] == ["x, y", "it's \"so"]


def test_an_address_with_as_many_commas_as_a_row_is_one_cell():
    content = "id,address\n" + "".join(f'{row},"{row} High St\nLeeds, UK"\n' for row in range(9))
    assert len(read(content)) == 9


def test_a_quote_inside_a_cell_is_text():
    assert cells(read('a,b\n1,5" nail\n2,"say ""hi"", then\nleave"\n'))["b"] == [
        '5" nail',
        'say "hi", then\nleave',
    ]


def test_a_lone_column_keeps_its_gaps_spaces_and_commas():
    assert cells(read('x\n1\n\n""\n2\n\n')) == {"x": ["1", None, None, "2"]}
    assert cells(read("x\n1,5\n2,5\n")) == {"x": ["1,5", "2,5"]}
    assert cells(read("day\n3 Mar 2024\n4 Mar 2024\n")) == {"day": ["3 Mar 2024", "4 Mar 2024"]}
    assert cells(read("full name\nAnn Lee\nBob Ray\n")) == {"full name": ["Ann Lee", "Bob Ray"]}


def test_other_delimiters_inside_cells_do_not_mislead():
    assert cells(read("tags,n\na;b;c,1\nd;e;f,2\n"))["tags"] == ["a;b;c", "d;e;f"]
    assert cells(read("note\tn\nso, yes  and no\t1\nwell, no  or yes\t2\n"))["n"] == ["1", "2"]


WESTERN_WORDS = ["€5", "£££££", "±2", "20°C", "É", "été", "Größe", "¿qué?", "jäääär", "þýðing", "“a”"]
WESTERN_WORDS += ["«\xa0Été\xa0»", "jusqu\u2019à\xa018h", "12\xa0€", "ação"]
OTHER_WORDS = ["✓", "✗", "да", "نعم", "כן", "δψ", "ใช่", "Việt", "北京", "😀"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_is_read_by_its_bytes_however_odd_it_looks(encoding):
    for word in WESTERN_WORDS + OTHER_WORDS:
        for rows in (1, 9, 300):
            table = read(("note,n\n" + f"{word},1\n" * rows).encode(encoding))
            assert (cells(table)["note"], table.warnings) == ([word] * rows, [])


def read_or_ask(text, encoding):
    """The table of a file that is read rightly: at once, or as the question about it shows."""
    try:
        return read(text.encode(encoding))
    except ApiError as question:
        assert (question.status, question.errors[0]["field"]) == (422, "encoding")
        shown = dict(re.findall(r"('.*?') in ([\w-]+)[,.]", question.detail))
        right = [named for cell, named in shown.items() if literal_eval(cell) in text]
        assert right, question.detail
        return read(text.encode(encoding), encoding=right[0])


@pytest.mark.parametrize("word", [*WESTERN_WORDS, "é", "£5", "m²", "5 µg", "café", "José", "Müller"])
def test_a_lone_western_word_or_sign_is_never_garbled(word):
    prices = "".join(f"{row},{row * 7.3:.2f},\n" for row in range(1, 40))
    for content in (
        *("note,n\n" + f"{word},1\n" * rows for rows in (1, 9, 300)),
        f"id,price,note\n0,0.00,{word}\n{prices}",
    ):
        assert cells(read_or_ask(content, "cp1252"))["note"][0] == word


@pytest.mark.parametrize("encoding", code_pages.WORDS)
def test_tables_in_a_code_page_are_read_or_asked_about(encoding):
    garbled = asked = 0
    for text in code_pages.tables(encoding, 40, seed=2):
        try:
            garbled += decode(text.encode(encoding), Reading()).text != text.encode()
        except ApiError:
            asked += 1
    # Plzeň in cp1250 is Plzeò in cp1252, and a lone Chinese character can be valid UTF-8.
    assert garbled <= {"cp1250": 16, "gb18030": 2, "big5": 2}.get(encoding, 0)
    assert asked <= 8 or encoding != "cp1252"


@pytest.mark.parametrize(
    ("word", "encoding"),
    [("Москва", "cp1251"), ("Θεσσαλονίκη", "cp1253"), ("서울", "cp949"), ("北京", "gbk"), ("はい", "cp932")],
)
def test_a_lone_word_in_another_script_is_never_garbled(word, encoding):
    for rows in (1, 9):
        assert cells(read_or_ask("town,n\n" + f"{word},1\n" * rows, encoding))["town"] == [word] * rows


@pytest.mark.parametrize(
    "content",
    [
        ("town,n\n" + "ירושלים,1\n").encode("cp1255"),
        "town,n\nMuğla,1\n".encode("cp1254"),
        ("city,y\n" + "Zürich,sí\n" * 9).encode() + "Café,no\n".encode("cp1252"),
        "\ufeffcity,y\n".encode() + "Café,no\n".encode("cp1252"),
    ],
)
def test_other_and_mixed_encodings_are_not_guessed_from_a_word(content):
    assert place(refusal(read, content))["field"] == "encoding"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("first", ["Bonn", "Köln"])
@pytest.mark.parametrize("last", ["café", "北京", "ok 😀"])
def test_a_file_cut_inside_its_last_character_is_refused_by_its_line(encoding, first, last):
    error = refusal(read, f"n,note\n1,{first}\n2,{last}".encode(encoding)[:-1])
    assert (error.status, place(error)) == (422, {"field": "encoding", "line": 3})


def test_ascii_with_a_control_character_is_no_guess():
    table = read("name,n\n\x1b[1mAnn\x1b[0m,1\n" + "Bob,2\n" * 60)
    assert (table.layout["encoding"], table.warnings) == ("utf_8", [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("others", ["charset=utf-8", "£5 a month ok"])
def test_the_last_row_of_a_large_file_settles_its_encoding(encoding, others):
    content = "note,n\n" + f"{others * 110},1\n" * 7500 + "café,2\n"
    assert cells(read(content.encode(encoding)))["note"][-1] == "café"


@pytest.mark.parametrize(
    ("encoding", "towns"),
    [
        ("cp1252", "Köln Orléans Málaga Zürich"),
        ("cp1251", "Москва Казань Новосибирск Самара"),
        ("cp1253", "Αθήνα Θεσσαλονίκη Πάτρα Ηράκλειο"),
        ("gb18030", "北京市 上海市© 广州市 深圳市"),
        ("cp932", "東京都 さいたま市 大阪府 つくば市"),
        ("cp949", "서울특별시 부산광역시 대구광역시 인천광역시"),
    ],
)
def test_a_code_page_is_read_with_a_warning_that_shows_a_cell(encoding, towns):
    towns = towns.split()
    content = ("n,town\n" + "".join(f"1,{town}\n" for town in towns)).encode(encoding)
    table = read(content)
    (warning,) = table.warnings
    assert cells(table)["town"] == towns and warning.code == "guessed_encoding"
    assert encoding in warning.message and repr(towns[0]) in warning.message
    assert read(content, encoding=encoding).warnings == []
    english = "".join(f"Customer {row},{town},active\n" for row, town in enumerate(towns + ["London"] * 30))
    assert cells(read_or_ask(f"name,town,status\n{english}", encoding))["town"][:4] == towns


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig"])
def test_a_byte_outside_the_given_encoding_is_placed(encoding, end):
    error = refusal(read, end.join([b"a,b", b"x,1", b"\x81,2", b"z,3"]), encoding=encoding)
    assert place(error) == {"field": "encoding", "line": 3} and "0x81" in error.detail


@pytest.mark.parametrize("name", VARIANTS)
def test_the_resolved_options_read_a_file_alike_without_any_search(name, monkeypatch):
    table = read(VARIANTS[name])
    for search in (
        "dialect._find_delimiter",
        "header._first_of_table",
        "header._is_units",
        "decoding.chardet",
    ):
        monkeypatch.setattr(f"service.tables.formats.{search}", None)
    assert cells(read(VARIANTS[name], **table.reading.given())) == cells(table)


def test_options_settle_delimiter_and_encoding():
    assert cells(read("a~b\nЮля~2\n".encode("cp1251"), delimiter="~", encoding="cp1251")) == {
        "a": ["Юля"],
        "b": ["2"],
    }
    assert place(refusal(read, CLEAN, delimiter="ab")) == {"field": "delimiter"}
    assert place(refusal(read, CLEAN, encoding="no-such")) == {"field": "encoding"}
    assert place(refusal(read, CLEAN, encoding="ascii")) == {"field": "encoding", "line": 2}


@pytest.mark.parametrize("content", ["", " \n", "a,b\n", "a,b\n,\n"])
def test_a_file_without_rows_is_refused(content):
    assert refusal(read, content).status == 422


CELL = st.text('ab1 ,;"\n\té', min_size=1, max_size=6).filter(lambda text: text == text.strip())


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.lists(st.tuples(CELL, CELL), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_whatever_a_csv_writer_wrote_comes_back(rows, delimiter):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows([("left", "right"), *rows])
    try:
        table = read(stream.getvalue(), header=True)
    except ApiError as error:  # a cell whose lines are as good as rows
        assert "look like rows" in error.detail and any({"\n", delimiter} <= set(a + b) for a, b in rows)
        table = read(stream.getvalue(), header=True, quote='"')
    assert list(zip(*cells(table).values(), strict=True)) == rows


@pytest.mark.parametrize("lines", [3, 100, 3000])
@pytest.mark.parametrize(("delimiter", "inside"), list(permutations(",;\t|", 2)))
def test_the_lines_inside_cells_do_not_choose_the_delimiter(delimiter, inside, lines):
    rows = [("c", f"int x{inside}\n" * lines + f"return{inside}") for _ in range(9)]
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows([("language", "code"), *rows])
    assert cells(read(stream.getvalue(), header=True)) == {"language": ["c"] * 9, "code": [rows[0][1]] * 9}


def test_a_cell_that_spans_lines_is_no_gap_above_a_header():
    table = read('note,stars\n"good,\nreally",5\nso-so,unrated\nbad,1\nfine,4\n')
    assert cells(table)["stars"] == ["5", "unrated", "1", "4"]


@pytest.mark.parametrize(
    "content",
    [
        "doors,id\n2,C-1\n\nmore,C-22\n3,C-3\n4,C-4\n",
        "doors,kind\n2,red\n\nmore,blue\n3,red\n4,red\n5,green\nmore,red\n",
        "Customer report;\n;\nkind;note\nred;\nblue;\ngreen;\n",
        'Customer report 2026\n\n"kind"\t"note"\t"who"\n"red"\t"so so"\t"Jo"\n"blue"\t"fine"\t"Al"\n',
        "Customer report 2026\r\n\r\nid;when\r\n10:30 PM;\r\n",
    ],
)
def test_blank_rows_and_a_title_change_nothing(content):
    rows = [line for line in content.splitlines(keepends=True) if line.strip(";\r\n")]
    clean = "".join(row for row in rows if not row.startswith("Customer"))
    assert cells(read(content)) == cells(read(clean))


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("Customers, all regions\n\nage,churn\n" + "31,churn\n45,stay\n" * 5, ["age", "churn"]),
        ("review\n\ngood thing here\nbad thing there\nnice thing too\n", ["review"]),
        ("t, y\n" + '1, "a; b\nc; d\ne; f"\n' * 5, ["t", "y"]),
    ],
)
def test_the_header_is_found_among_look_alikes(content, names):
    assert read(content).names == names


@pytest.mark.parametrize("padding", [" \n\n", " " * 500_000], ids=["a line", "half a megabyte"])
def test_spaces_before_the_header_are_no_title(padding):
    assert cells(read(padding + "tags,y\na;b,1\nc;d,2\n")) == {"tags": ["a;b", "c;d"], "y": ["1", "2"]}


@pytest.mark.parametrize("content", ["a,b\n---,---\n1,2\n", "| a | b |\n|---|--:|\n| 1 | 2 |\n"])
def test_a_rule_under_the_header_is_no_row(content):
    assert ask(content, learn("a,b,y\n1,2,p\n3,4,q\n").schema) == {"a": [1], "b": [2]}


def test_dashes_that_stand_for_no_value_keep_their_row():
    schema = learn("a,b,y\n1,2,p\n3,4,q\n", missing=["---"]).schema
    assert ask("a,b\n---,---\n1,2\n", schema) == {"a": [None, 1], "b": [None, 2]}
    assert len(read("a,b\n---,\nx,2\n", header=True)) == len(read("a\n---\nx\n", header=True)) == 2


FRAGMENTS = [
    "1,x\n",
    '"p,q",2\r\n',
    '"a\r\nb",3\n',
    "a",
    " ",
    ",",
    '"',
    '""',
    "\n",
    "\r",
    "é",
    "\0",
    "\t",
    "123",
]


@pytest.mark.parametrize("block_bytes", [16, 1 << 20])
def test_arrow_splits_any_text_as_the_csv_module_does(block_bytes, monkeypatch):
    def outcome(content):
        try:
            return cells(read(content, header=True, delimiter=",", quote='"', encoding="utf-8"))
        except ApiError as error:
            return error.document()

    draw = random.Random(block_bytes)
    weights = [8, 4, 4] + [1] * (len(FRAGMENTS) - 3)
    contents = ["a,b\n1,2\n" + "".join(draw.choices(FRAGMENTS, weights, k=8)) for _ in range(200)]
    monkeypatch.setattr(delimited, "BLOCK_BYTES", block_bytes)
    by_arrow = list(map(outcome, contents))
    monkeypatch.setattr(dialect.Dialect, "is_regular", lambda *_, **__: False)
    for content, expected in zip(contents, by_arrow, strict=True):
        assert outcome(content) == expected, content


def test_arrow_reads_a_regular_file_to_its_end(monkeypatch):
    schema = learn("a,b,y\n1,p,u\n2,q,v\n").schema
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 64)
    monkeypatch.setattr(delimited, "BATCH_CELLS", None)  # which only the csv module's batches use
    batches = score("a,b\n" + '1,"two\nlines"\n2,5" nail\n' * 50, schema)
    assert [level for batch in batches for level in batch["b"]] == ["two\nlines", '5" nail'] * 50
