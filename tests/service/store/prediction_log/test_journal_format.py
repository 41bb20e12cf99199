"""Whatever happens to a journal's bytes, only their own records are lost, and never in silence."""

from itertools import accumulate

import numpy as np
import pytest

from service.store.prediction_log.journal_format import JournalReader, encoded
from tests.service.store.prediction_log.calls import answered

IDS = ["a", "b", "c"]
RECORDS = [encoded(answered([id]), "customer", 1, with_layout=id == "a") for id in IDS]
LAYOUT_BYTES = len(RECORDS[0]) - len(RECORDS[1])
WHOLE = b"".join(RECORDS)


@pytest.fixture
def read(tmp_path):
    def ids_and_damage(content):
        (tmp_path / "journal").write_bytes(content)
        with (tmp_path / "journal").open("rb") as file:
            reader = JournalReader(file, 0, None)
            return [id for _, batch in reader for id in batch["id"].to_pylist()], reader.damaged

    return ids_and_damage


def test_any_changed_byte_costs_at_most_its_own_record_and_is_reported(read):
    ends = list(accumulate(map(len, RECORDS)))
    for position in range(len(WHOLE)):
        content = bytearray(WHOLE)
        content[position] ^= 0x81
        lost = None if position < LAYOUT_BYTES else IDS[np.searchsorted(ends, position, "right")]
        ids, [span] = read(content)
        assert ids == [id for id in IDS if id != lost] and position in span


def test_a_last_record_that_was_cut_off_is_no_damage(read):
    for cut in range(1, len(RECORDS[-1]) + 1):
        assert read(WHOLE[:-cut]) == (IDS[:2], [])


def test_a_run_of_zeros_across_records_is_one_damage(read):
    content = bytearray(WHOLE + RECORDS[1])
    content[len(RECORDS[0]) + 20 : len(WHOLE) - 20] = bytes(len(WHOLE) - len(RECORDS[0]) - 40)
    assert read(content) == (["a", "b"], [range(len(RECORDS[0]), len(WHOLE))])


def test_a_record_that_makes_no_sense_jams_no_other(read):
    senseless = encoded(answered("xy")._replace(predictions=np.zeros(3)), "customer", 1, with_layout=False)
    start = len(RECORDS[0])
    assert read(RECORDS[0] + senseless + RECORDS[1]) == (["a", "b"], [range(start, start + len(senseless))])


def test_a_part_of_a_large_call_carries_only_its_own_texts(read):
    whole = answered([f"customer {number}" for number in range(5000)])
    part = answered("ab")._replace(frame=whole.frame.take(slice(4000, 4002)))
    content = encoded(part, "customer", 1, with_layout=True)
    assert len(content) < 1000 and b"of customer 4001" in content and read(content) == (["a", "b"], [])
