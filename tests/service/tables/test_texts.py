"""Long columns of text, against a dictionary of cleaned Python strings."""

import csv
import io
import random
import sys
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from service.tables import column
from service.tables.cells.spelling import MAY_NEED_CLEANING, clean, clean_all
from service.tables.column import Column, Origin
from service.tables.scan import grid, records, spans
from service.tables.texts import PackedTexts
from tests.service.tables.helpers import learn, read, values

PARTS = ["a", "b c", "eight ch", "x" * 63, "é", "e\u0301", "Ж", "語", "\u212b", '"', ",", "\n", "\r", "\x01"]
PADDING = [" ", "\t", "\0", "\xa0", "\u202f", "\u3000", "\ufeff"]


def assert_coded_as(coded, cells):
    cleaned = [clean(cell or "") for cell in cells]
    distinct = list(dict.fromkeys(filter(None, cleaned)))
    assert list(coded.texts) == distinct == coded.texts[:]
    assert [coded.texts[code] if code >= 0 else "" for code in coded.codes] == cleaned
    assert coded.has_spaces() == any(" " in text for text in distinct)


@pytest.mark.parametrize("seed", range(40))
def test_packed_texts_are_the_distinct_cleaned_cells(seed, monkeypatch):
    draw = random.Random(seed)
    monkeypatch.setattr(column, "_TEXTS_WORTH_PACKING", 1)
    for module in (column, records):
        monkeypatch.setattr(module, "CHUNK_ROWS", [1, 7, 1000][seed % 3])
    monkeypatch.setattr(grid, "PIECE_BYTES", draw.choice([64, 1 << 19]))
    parts = draw.sample(PARTS, 4) + draw.sample(PADDING, seed % 4)
    cells = ["".join(draw.choices(parts, k=draw.randrange(5))) for _ in range(150)]
    csv.writer(text := io.StringIO()).writerows([("x", "y"), *((cell, 1) for cell in cells)])
    scanned = read(text.getvalue(), header=True, delimiter=",", encoding="utf-8").columns[0]
    assert isinstance(scanned.coded.texts, PackedTexts)
    assert_coded_as(scanned.coded, cells)
    assert_coded_as(scanned.slice(40, 90).coded, cells[40:90])
    assert_coded_as(Column("x", pa.chunked_array([cells, [None]]), Origin()).coded, [*cells, None])


def test_a_character_that_is_spared_cleaning_never_changes_or_joins_its_neighbour():
    characters = [chr(code) for code in range(sys.maxunicode + 1) if not 0xD800 <= code < 0xE000]
    cells = pa.array(characters)
    spared = cells.filter(pc.invert(pc.match_substring_regex(cells, MAY_NEED_CLEANING))).to_pylist()
    assert {"a", "é", "語"} <= set(spared) and clean_all(spared) == spared
    assert not any(map(unicodedata.combining, spared))
    composed = (text for text in characters if unicodedata.is_normalized("NFC", text))
    joining = {part for text in composed for part in unicodedata.normalize("NFD", text)[1:]}
    assert joining.isdisjoint(spared)


def test_long_cells_whose_hashes_agree_stay_apart():
    cells = [f"level {index:07}" for index in random.Random(0).sample(range(10**7), 300_000)] * 2
    fields = read("x,y\n" + ",1\n".join(cells) + ",1\n").columns[0].source
    keys = fields.values.view(np.int64)
    assert len(set(keys >> 32)) < 300_000
    distinct, codes = fields.distinct()
    assert len(distinct) == 300_000 and codes.tolist() == [*range(300_000)] * 2
    assert spans.Spans.distinct(fields.spans)[1].tolist() == codes.tolist()


def test_free_text_reaches_a_model_packed_and_categories_as_a_list():
    rows = [(f"note {row} of a few more words", f"k{row // 2}") for row in range(12_000)]
    content = "note,kind,y\n" + "".join(f"{note},{kind},{len(kind) % 2}\n" for note, kind in rows)
    frame = learn(content).problem.frame
    assert list(map(type, frame.levels)) == [PackedTexts, list]
    assert list(zip(*values(frame).values(), strict=True)) == rows
