"""Reading the exports of other programs."""

import codecs
import contextlib
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kairo.errors import InvalidInputError
from kairo.files import json_stream, sources
from kairo.transfer.readers.mem0 import first_person
from tests.transfer.samples import (
    START,
    TURNS,
    chatgpt,
    claude,
    mem0,
    node,
    open_webui,
    read,
    saved,
    turns,
    zipped,
)

EXPORTS = {"chatgpt": [chatgpt()], "claude": [claude()], "open-webui": open_webui(), "mem0": mem0()}
SAVINGS = {
    "plain": str.encode,
    "mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows": lambda text: text.encode("cp1252"),
    "sorted": lambda text: json.dumps(json.loads(text), sort_keys=True).encode(),
    "zip": lambda text: zipped({"data/conversations.json": text}),
}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=8,
)


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("program", EXPORTS)
def test_export_reads_alike_however_it_was_saved(program, saving):
    said = read(SAVINGS[saving](saved(EXPORTS[program]).decode()), "download")
    assert [(m.role, m.text) for m in said] == TURNS
    assert (said[0].at, said[0].speaker) == (START, None)


def test_chatgpt_keeps_the_branch_last_shown():
    chat = chatgpt(current_node="4")
    chat["mapping"] |= {"3": node("0", "user", "I keep wasps.", 5), "4": node("3", "assistant", "Brave.", 6)}
    assert (
        turns([chat])
        == turns([chat | {"current_node": None}])
        == [("user", "I keep wasps."), ("assistant", "Brave.")]
    )
    assert turns([chat | {"current_node": "2"}]) == TURNS


def test_chatgpt_leaves_out_what_the_user_never_saw():
    photo = {
        "content_type": "multimodal_text",
        "parts": [{"content_type": "image_asset_pointer"}, "My hive."],
    }
    mapping = {
        "a": node(None, "system", "Be helpful."),
        "b": node("a", "user", "Profile", metadata={"is_visually_hidden_from_conversation": True}),
        "c": node("b", "user", "", content=photo, create_time=None),
        "d": node("c", "assistant", "", content={"content_type": "thoughts", "thoughts": []}),
        "e": node("d", "assistant", "search('hives')", recipient="web"),
        "f": node("e", "tool", "Ten results."),
        "g": node(
            "f", "assistant", 'Ask \ue200entity\ue202["people","Ines"]\ue201.\ue200cite\ue202turn0\ue201'
        ),
    }
    assert turns([chatgpt(mapping=mapping, current_node="g")]) == [
        ("user", "My hive."),
        ("assistant", "Ask Ines."),
    ]


def test_claude_keeps_text_and_leaves_thinking():
    chat = claude()
    question, reply = chat["chat_messages"]
    question["content"] = []
    reply["content"].insert(0, {"type": "thinking", "thinking": "They like bees."})
    reply["text"] = "They like bees. How many hives?"
    assert turns([chat]) == TURNS


def test_claude_keeps_the_latest_retry():
    chat = claude([TURNS[0], ("assistant", "A first try."), TURNS[1]])
    for message, parent in zip(chat["chat_messages"], ["root", "m0", "m0"], strict=True):
        message["parent_message_uuid"] = parent
    assert turns([chat]) == TURNS


def test_open_webui_reads_with_or_without_its_wrappers():
    reasoning = '<details type="reasoning" done="true">\n<summary>Thought</summary>\nHm.</details>\n'
    chat = open_webui([TURNS[0], ("assistant", reasoning + TURNS[1][1])])
    flat = {"title": "Bees", "messages": list(chat["history"]["messages"].values())}
    for shape in (chat, [chat], {"chat": chat}, [{"id": "x", "chat": chat}], flat):
        assert turns(shape) == TURNS


def test_mem0_keeps_speakers_apart_and_does_not_learn_what_has_expired():
    rows = [
        {"memory": "I row.", "user_id": "ana_01", "actor_id": "ana"},
        {"memory": "I drum.", "user_id": "ana_01", "actor_id": "tom"},
        {
            "memory": "I fly on Friday.",
            "user_id": "ana_01",
            "actor_id": "ana",
            "expiration_date": "2025-01-01",
        },
        {"memory": "Noted.", "user_id": "ana_01", "actor_id": "desk", "role": "assistant"},
    ]
    assert [(m.speaker, m.learn) for m in read(rows)] == [
        (None, True),
        ("tom", True),
        (None, False),
        (None, False),
    ]
    assert [m.speaker for m in read(rows, me="Tom")] == ["ana", None, "ana", None]
    with pytest.raises(InvalidInputError, match=r"Nobody here is called 'Ida'. It has: ana, tom"):
        read(rows, me="Ida")


@pytest.mark.parametrize(
    ("fact", "mine"),
    [
        ("Likes tea and drinks it black", "I like tea and drink it black"),
        ("User is allergic to walnuts", "I am allergic to walnuts"),
        ("User's sister lives in Ghent", "My sister lives in Ghent"),
        ("Name is Ana", "My name is Ana"),
        ("Studies law", "I study law"),
        ("Bees swarm in May", "Bees swarm in May"),
    ],
)
def test_mem0_facts_are_turned_to_the_first_person(fact, mine):
    assert first_person(fact) == mine


def test_zip_gives_its_conversations_and_nothing_beside_them():
    files = {
        "conversations-000.json": [chatgpt(TURNS[:1])],
        "conversations-001.json": [chatgpt(TURNS[1:], "c2")],
        "user.json": {"email": "a@example.org"},
        "file-1-upload.txt": "A pasted manual.",
        "__MACOSX/conversations.json": b"\x00\x05",
    }
    assert turns(zipped(files), "x.zip") == TURNS
    assert turns(zipped({"Conversations-part-1.zip": zipped(files), "report.csv": "a,b"}), "x.zip") == TURNS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (saved([chatgpt()])[:-40], "cut off"),
        (b'[{"mapping": {}},\n{"mapping" {}}]', "not valid JSON.*near: .*mapping"),
        ({"name": "package"}, "not an export from ChatGPT"),
        ([chatgpt(), 7], "Item 2 is neither"),
        ([chatgpt(), chatgpt(mapping=[1])], 'Conversation 2 is broken. "mapping" should be an object'),
        ([chatgpt(mapping={"2": node("1", "user", "a"), "1": node("2", "user", "b")})], "loop"),
        (b"[" * 200_000, "nested deeper than the limit of 100"),
        (b"[" * 150 + b"]" * 150, "nested deeper than the limit of 100"),
        (b"[" + b"1" * 9000 + b"]", "thousands of digits"),
        (zipped({"conversations.json": [chatgpt()]})[:-30], "zip is damaged"),
        (zipped({"photo.png": b"x"}), "holds no conversations.json"),
        (zipped({"[Content_Types].xml": "<a/>"}), "office document"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_broken_file_names_itself_and_the_cause(content, cause):
    with pytest.raises(InvalidInputError, match=cause) as raised:
        read(content)
    assert "export.json" in str(raised.value)


def test_zip_that_would_unpack_out_of_all_proportion_is_refused_unread():
    with pytest.raises(InvalidInputError, match="the limit is 200 times"):
        read(zipped({"conversations.json": b" " * (33 << 20)}), "x.zip")


def test_file_or_record_past_its_limit_is_refused(monkeypatch):
    monkeypatch.setattr(json_stream, "MAX_RECORD", 1 << 20)
    large = saved([chatgpt([("user", "word " * 700_000)])])
    with pytest.raises(InvalidInputError, match="larger than the limit of 1 MB"):
        read(large)
    monkeypatch.setattr(sources, "MAX_BYTES", 1 << 20)
    with pytest.raises(InvalidInputError, match="of text; the limit is"):
        read(large)


def test_first_conversation_is_read_before_the_rest_of_the_file():
    file = io.BytesIO(saved([chatgpt([("user", "word " * 2000)])] * 500))
    assert next(json_stream.JsonStream(file).elements())["title"] == "Bees"
    assert file.tell() < len(file.getvalue()) / 4


@given(st.lists(JSON, max_size=5), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.integers(4, 9))
def test_streamed_json_equals_json_read_whole(values, encoding, chunk):
    data = json.dumps(values, ensure_ascii=False, indent=chunk % 2 or None).encode(encoding)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_stream, "CHUNK_BYTES", chunk)
        assert list(json_stream.JsonStream(io.BytesIO(data)).elements()) == values


@pytest.mark.parametrize("program", EXPORTS)
@given(st.data(), JSON)
def test_any_one_wrong_value_is_read_or_refused_plainly(program, data, wrong):
    place = export = json.loads(json.dumps(EXPORTS[program]))
    while True:
        key = data.draw(st.sampled_from(list(place) if isinstance(place, dict) else range(len(place))))
        if not isinstance(place[key], dict | list) or data.draw(st.integers(0, 4)) == 4:
            break
        place = place[key]
    place[key] = wrong
    with contextlib.suppress(InvalidInputError):
        assert all(isinstance(m.text, str) and (m.at is None or m.at.tzinfo) for m in read(export))
