"""Export, erase and restore."""

import json
import stat
from dataclasses import replace
from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from kairo import Kairo, Message, demo
from kairo.errors import InvalidInputError, NotFoundError
from kairo.transfer.layout import exported_tables
from tests.helpers import files_holding
from tests.transfer.samples import bring, chatgpt, exported, indexed, tables, zipped

TEXT = st.text(min_size=1, max_size=30).map(lambda text: f"a {text}")
TIME = st.datetimes(
    datetime(1990, 1, 1),
    datetime(2040, 1, 1),
    timezones=st.sampled_from([timezone(timedelta(hours=hours)) for hours in (0, -8, 5.5)]),
)
FACTS = ["I live in Ghent.", "I moved to Porto.", "I am vegan.", "I eat steak every week.", "I keep bees."]


def on_a_memory(action):
    return lambda user, text, at: [action(user, memory, text) for memory in user.memory.all()[-1:]]


STEPS = {
    "say": lambda user, text, at: user.memory.ingest([Message(text, text, at, "c")], learn=at.day % 2),
    "chat": lambda user, text, at: user.chat(text, at=at).text,
    "retain": lambda user, text, at: user.memory.retain(FACTS[len(text) % len(FACTS)], at),
    "import": lambda user, text, at: bring(user, [chatgpt([("user", text)], text)]),
    "case": lambda user, text, at: user.support.open(f"My router is down {text}", at),
    "dispute": lambda user, text, at: user.mediator.log(
        "Ines", "Tom", "noise", description=text, at=at.replace(year=2020, day=1)
    ),
    "edit": on_a_memory(lambda user, memory, text: user.memory.edit(memory.id, text)),
    "pin": on_a_memory(lambda user, memory, text: user.memory.pin(memory.id)),
    "forget": on_a_memory(lambda user, memory, text: user.memory.forget(memory.id)),
}


@settings(max_examples=15, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(st.sampled_from(list(STEPS)), TEXT, TIME), min_size=3, max_size=10))
def test_export_erase_and_import_give_back_an_equal_bank(kairo, steps):
    user = kairo.user("alex")
    try:
        for step, text, at in steps:
            STEPS[step](user, text, at)
        before, file = (tables(user), indexed(user)), exported(user)
    finally:
        kairo.erase("alex")
    try:
        bring(user := kairo.user("alex"), file)
        assert (tables(user), indexed(user)) == before
    finally:
        kairo.erase("alex")


def test_whole_bank_moves_to_another_home_embedder_and_name(kairo, tmp_path):
    maya = demo.fill(kairo)
    maya.transfer.export(tmp_path / "maya.json")
    with Kairo.open(replace(kairo.settings, home=tmp_path / "other", embedder="ollama:scripted")) as other:
        sam = other.user("sam")
        imported = sam.transfer.import_file(tmp_path / "maya.json")
        assert (tables(sam), indexed(sam)) == (tables(maya), indexed(maya))
        assert imported.memories == len(maya.memory.all()) > 0
        assert "vector" in sam.memory.recall(maya.memory.all()[-1].text)[0].found_by
        assert str(sam.transfer.import_file(tmp_path / "maya.json")).startswith("Found nothing new")
        assert tables(sam) == tables(maya)
    reading = exported(maya, markdown=True).decode()
    for heading in ("Memories", "Conflicts", "Support cases", "Disputes", "Conversations"):
        assert f"\n## {heading}\n" in reading


def test_every_table_has_a_key_that_means_the_same_in_another_bank(alex):
    with alex.bank.db.connection() as connection:
        for table in exported_tables(connection):
            assert all(table.columns[column] == "TEXT" for column in table.key), table.name
            assert "BLOB" not in table.columns.values(), table.name


def test_export_reads_alike_when_zipped_or_saved_by_another_tool(kairo, alex):
    alex.memory.retain("I keep bees.")
    backwards = json.dumps(dict(reversed(json.loads(exported(alex)).items()))).encode("utf-16")
    for name, file in {"a": backwards, "b": zipped({"kairo.json": exported(alex)})}.items():
        bring(kairo.user(name), file)
        assert tables(kairo.user(name)) == tables(alex)


def test_unfinished_learning_goes_on_after_a_restore(kairo, alex):
    bring(alex, "I keep bees.", "a.txt")
    alex.memory.ingest([Message("I play the oboe.")])
    bring(sam := kairo.user("sam"), exported(alex))
    sam.run_jobs()
    assert [memory.text for memory in sam.memory.all()] == ["I keep bees."]


def test_restore_into_a_used_bank_keeps_both_and_finds_their_conflicts(kairo, alex):
    sam = kairo.user("sam")
    for user, fact, year in ((alex, "I live in Ghent.", 2024), (sam, "I moved to Porto.", 2026)):
        bring(user, [chatgpt([("user", "I keep bees.")])])
        user.memory.retain(fact, datetime(year, 1, 1))
        user.bank.set_preference("own", {user.name: 1})
        user.run_jobs()
    bring(sam, exported(alex))
    sam.run_jobs()
    assert [(m.text, m.status) for m in sam.memory.all()] == [
        ("I live in Ghent.", "superseded"),
        ("I keep bees.", "active"),
        ("I moved to Porto.", "active"),
    ]
    assert (len(sam.messages.select()), sam.bank.preference("own")) == (3, {"alex": 1, "sam": 1})


def test_older_export_brings_back_what_was_deleted_but_not_what_was_forgotten(kairo, alex, home):
    for n in range(3):
        alex.chat(f"My nickname is quillfrog77{'!' * n}").wait()
    lost = alex.chat("Plan my week.")
    [edited] = alex.memory.retain("I keep bees.")
    kairo.wait_until_idle()
    file = exported(alex)
    alex.memory.forget_many([m.id for m in alex.memory.all() if "quill" in m.text], everywhere=True)
    alex.conversations.delete(lost.conversation)
    alex.memory.edit(edited.id, "I keep wasps.")
    imported = bring(alex, file, again=True)
    assert [m.text for m in alex.conversations.messages(lost.conversation)] == ["Plan my week.", "Noted."]
    assert imported.warning == "1 memory differs from the file; what was here is kept."
    assert not files_holding(home, "quillfrog77")


def test_restore_that_dies_while_indexing_is_finished_by_the_queue(kairo, alex):
    alex.memory.retain("I keep bees.")

    def die(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        bring(sam := kairo.user("sam"), exported(alex), progress=die)
    sam.run_jobs()
    assert set(indexed(alex)) <= set(indexed(sam))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda e: e.update(kairo_export=99), "newer KAIRO .format 99"),
        (lambda e: e.pop("tables"), 'no "tables"'),
        (lambda e: e["tables"].update(search_state=[]), "no table 'search_state'"),
        (lambda e: e["tables"]["messages"].clear(), 'refers to one that "messages" does not have'),
        (
            lambda e: e["tables"]["messages"][0].update(at="soon"),
            'Row 1 of "messages".*"at" cannot be "soon"',
        ),
        (lambda e: e["tables"]["messages"][0].update(text=None), "NOT NULL"),
        (lambda e: e["tables"]["memories"][0].update(status="gone"), '"status" cannot be'),
        (lambda e: e["tables"]["memories"][0].update(confidence="high"), '"confidence" cannot be'),
        (lambda e: e["tables"]["memories"][0].update({'a") --': 1}), "is an unknown key"),
        (lambda e: e["tables"]["disputes"][0].update(severity="dire"), "records cannot be read.*dire"),
    ],
)
def test_damaged_export_names_the_cause_and_changes_nothing(kairo, alex, damage, cause):
    alex.memories.add("I row.", sources=[alex.messages.add(Message("I row."))])
    alex.mediator.log("Ines", "Tom", "noise")
    damage(export := json.loads(exported(alex)))
    before = tables(sam := kairo.user("sam"))
    with pytest.raises(InvalidInputError, match=cause):
        bring(sam, export)
    assert tables(sam) == before


def test_export_is_private_and_replaces_a_file_only_when_whole(alex, tmp_path, monkeypatch):
    alex.transfer.export(file := tmp_path / "out.json")
    good = file.read_bytes()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(Exception, match="The disk is full"):
        alex.transfer.export(file)
    assert (file.read_bytes(), list(tmp_path.glob("*out*"))) == (good, [file])


MARKUP = [
    "![a](http://x/y)",
    "<img src=x>",
    "# ",
    "\n",
    "1. ",
    "- ",
    "`",
    "*",
    "_",
    "&amp;",
    "===",
    "\\",
    "a",
    "    ",
]


@settings(max_examples=30, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(MARKUP), max_size=6).map(lambda pieces: "".join(pieces) + "z"))
def test_markdown_export_shows_text_as_it_was_typed(alex, text):
    message = alex.messages.add(Message(text))
    tokens = MarkdownIt().parse(exported(alex, markdown=True).decode())
    alex.messages.delete_conversation(message.conversation)
    quoted = tokens[[token.type for token in tokens].index("blockquote_open") :]
    shown = [child.content for token in quoted for child in token.children or () if child.type == "text"]
    assert " ".join(shown).split() == text.split()


def test_markdown_export_is_not_imported_as_notes(alex):
    with pytest.raises(InvalidInputError, match="Import the JSON export"):
        bring(alex, exported(alex, markdown=True), "kairo.md")


def test_erasing_leaves_no_trace_and_touches_no_one_else(kairo, alex, home):
    zed = kairo.user("zedekiah")
    kairo.access.tokens.create(zed.id, "marmot-phone")
    zed.chat("My nickname is quillfrog77.").wait()
    alex.memory.retain("I keep bees.")
    kairo.wait_until_idle()
    zed.memory.recall("nickname")
    before = tables(alex)
    kairo.erase("Zedekiah")
    for word in ("quillfrog77", "zedekiah", "marmot-phone", zed.id):
        assert not files_holding(home, word), word
    with pytest.raises(NotFoundError):
        zed.memory.retain("I am back.")
    assert not zed.bank.folder.exists()
    assert (tables(alex), kairo.user("zedekiah").memory.all()) == (before, [])
