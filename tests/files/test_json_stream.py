import io
import json

import pytest

from kairo.files.json_stream import CHUNK_BYTES, HEAD_BYTES, JsonStream


def elements(data):
    return list(JsonStream(io.BytesIO(data)).elements())


def test_nan_and_half_a_character_cost_nothing_beside_them():
    data = rb'[{"score": NaN, "text": "cut \ud83d off, \ud83d\ude00, \\ud83d, \"a\": NaN"}]'
    assert elements(data) == [{"score": None, "text": 'cut \ufffd off, 😀, \\ud83d, "a": NaN'}]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("東京 😀", "utf-8"), ("東京 😀", "utf-8-sig"), ("東京 😀", "utf-16"), ("£40 café", "cp1252")],
)
@pytest.mark.parametrize("shift", range(4))
def test_a_long_file_is_read_exactly_wherever_its_chunks_end(text, encoding, shift):
    values = ["x" * shift, *[text * 20] * (HEAD_BYTES // 150)]
    assert elements(json.dumps(values, ensure_ascii=False).encode(encoding)) == values


def test_a_text_that_runs_for_several_chunks_after_a_comma_gains_nothing():
    values = ["well," + "x" * 4 * CHUNK_BYTES]
    assert elements(json.dumps(values).encode()) == values
