from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kairo.conflicts.rulings import ruling_in
from kairo.errors import UnusableOutputError


@pytest.mark.parametrize(
    "text",
    [
        'Here it is:\n```json\n{"verdict": "keep", "note": 1, "reason": "It is later."}\n```\nHope that helps {!}',
        '{"Verdict": "KEEP", "Note": "Note 1", "Reasoning": "It is later."}',
        '{"verdict": "keep note 1", "reason": "It is later."}',
        '{"verdict": "keep_newer", "reason": "It is later."}',
        '{"decision": "note 1", "explanation": "It is later."}',
        '{"verdict": "keep", "note": 1.0, "reason": "It is later.",}',
        "{'verdict': 'keep', 'note': 'newer', 'reason': 'It is later.'}",
        "{“verdict”: “keep”, “note”: 1, “reason”: “It is later.”}",
        '{verdict: "keep", note: 1, reason: "It is later."}',
        '[{"answer": {"verdict": "keep", "note": 1, "reason": "It is later."}}]',
        '{"verdict": "both", "when_0": "..."} does not fit.\n{"verdict": "keep", "note": 1, "reason": "It is later."}',
        "**Verdict:** keep\n**Note:** 1\n**Reason:** It is later.",
        "- verdict: Keep Note 1\n- reason: It is later.",
    ],
)
def test_a_verdict_is_read_in_the_forms_that_models_write(text):
    ruling = ruling_in(text)
    assert (ruling["verdict"], ruling["note"], ruling["reason"]) == ("keep", "1", "It is later.")


@pytest.mark.parametrize(
    ("text", "verdict", "note"),
    [
        ('{"verdict": "keep both", "when_0": "weekdays"}', "both", ""),
        ('{"verdict": "keep", "note": "0 or 1"}', "keep", ""),
        ('{"verdict": "keep", "note": -1}', "keep", "-1"),
        ('{"verdict": "keep", "note": true}', "keep", ""),
        ('{"verdict": "do not keep note 1"}', "", "1"),
        ('{"verdict": "discard note 0"}', "", "0"),
        ('{"verdict": "note 0 is outdated"}', "", "0"),
    ],
)
def test_what_is_unclear_is_not_guessed(text, verdict, note):
    ruling = ruling_in(text)
    assert (ruling["verdict"], ruling["note"]) == (verdict, note)


@given(
    st.lists(st.sampled_from([*'{}[]":,\n 1', "verdict", "note", "keep", "null"])).map("".join) | st.text()
)
def test_any_answer_gives_fields_or_a_plain_error(text):
    with suppress(UnusableOutputError):
        assert ruling_in(text)["verdict"] in ("keep", "both", "merge", "")
