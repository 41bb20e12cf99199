import csv
import gzip
import io
import random
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from service.tables import Reading
from service.tables.formats import decoding
from tests.service.tables.helpers import ask, cells, labels, learn, place, read, refusal, values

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


def test_a_header_shorter_than_its_rows_is_no_title():
    assert place(refusal(read, "a,b\n1,2,3\n4,5,6\n")) == {"row": 0, "line": 2}


def test_a_header_that_comes_again_is_refused():
    assert place(refusal(learn, "c,y\nred,a\nc,y\nblue,b\n")) == {"row": 1, "column": "c", "line": 3}


def test_a_bad_cell_gives_row_column_and_line():
    schema = learn("a,b,y\n1,2,u\n3,4,v\n").schema
    error = refusal(ask, "Title\n\na,b\n1,2\n\n,\n3,abc\n", schema)
    assert place(error) == {"row": 1, "column": "b", "line": 7}


@pytest.mark.parametrize("rest", ['2,"open\n3,z\n', '2,"open', '2,"open\n3,z\n4,"quoted"\n'])
def test_a_stray_quote_swallows_no_rows(rest):
    assert place(refusal(read, "a,b\n1,x\n" + rest)) == {"row": 1, "line": 3}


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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_is_read_by_its_bytes_however_odd_it_looks(encoding):
    for word in WESTERN_WORDS + (OTHER_WORDS if encoding != "cp1252" else []):
        for rows in (1, 9, 300):
            content = ("note,n\n" + f"{word},1\n" * rows).encode(encoding)
            assert cells(read(content))["note"] == [word] * rows


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("others", ["charset=utf-8", "£5 a month ok"])
def test_the_last_row_of_a_large_file_settles_its_encoding(encoding, others):
    # From ten million bytes on, charset-normalizer decodes in another way.
    content = "note,n\n" + f"{others * 110},1\n" * 7500 + "café,2\n"
    assert cells(read(content.encode(encoding)))["note"][-1] == "café"


@pytest.mark.parametrize("block_bytes", [2, 4, 6, 16])
def test_leaving_out_blocks_of_ascii_changes_no_text(block_bytes, monkeypatch):
    monkeypatch.setattr(decoding, "_BLOCK_BYTES", block_bytes)
    chance = random.Random(block_bytes)
    for _ in range(300):
        text = "".join(chance.choices(["plain words", "a", " é ", "€"], k=12))
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
            assert decoding.as_utf8(text.encode(encoding), Reading())[0] == text.encode()
    for shift in range(16):  # the halves of a character, far apart, are not one
        assert decoding.as_utf8(b"a" * shift + b"\xc3" + b"a" * 32 + b"\xa9", Reading())[1] == "cp1252"


@pytest.mark.parametrize(
    "content",
    [
        ("town,n\n" + "Москва,1\n").encode("cp1251"),
        "town,n\n서울,1\n".encode("cp949"),
        "x,y\n1,是\n2,否\n".encode("gbk"),
        "x,y\n1,はい\n2,いいえ\n".encode("cp932"),
        ("city,y\n" + "Zürich,sí\n" * 9).encode() + "Café,no\n".encode("cp1252"),
        "\ufeffcity,y\n".encode() + "Café,no\n".encode("cp1252"),
        *("a,b\n1,2\n".encode(encoding) for encoding in ("utf-16-le", "utf-16-be", "utf-32")),
    ],
)
def test_other_and_mixed_encodings_are_not_guessed(content):
    assert place(refusal(read, content)) == {"field": "encoding"}


def test_a_stored_dataset_opens_even_if_its_file_would_now_be_refused():
    garbled, headless = "x,y\n1,да\n2,нет\n".encode("cp1251"), "1,a\n2,b\n3,a\n"
    assert [refusal(read, content).status for content in (garbled, headless)] == [400, 422]
    assert cells(read(garbled, is_stored=True))["y"] == ["äà", "íåò"]
    assert read(headless, is_stored=True).names == ["1", "a"]


def test_options_settle_delimiter_and_encoding():
    assert cells(read("a~b\nЮля~2\n".encode("cp1251"), delimiter="~", encoding="cp1251")) == {
        "a": ["Юля"],
        "b": ["2"],
    }
    assert place(refusal(read, CLEAN, delimiter="ab")) == {"field": "delimiter"}
    assert place(refusal(read, CLEAN, encoding="no-such")) == {"field": "encoding"}
    assert place(refusal(read, CLEAN, encoding="ascii")) == {"field": "encoding"}


@pytest.mark.parametrize("content", ["", " \n", "a,b\n", "a,b\n,\n"])
def test_a_file_without_rows_is_refused(content):
    assert refusal(read, content).status == 422


CELL = st.text('ab1 ,;"\n\té', min_size=1, max_size=6).filter(lambda text: text == text.strip())


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.lists(st.tuples(CELL, CELL), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_whatever_a_csv_writer_wrote_comes_back(rows, delimiter):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows([("left", "right"), *rows])
    assert list(zip(*cells(read(stream.getvalue(), header=True)).values(), strict=True)) == rows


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
