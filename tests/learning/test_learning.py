import sqlite3
from contextlib import closing
from datetime import date, datetime

import pytest

from kairo import Kind, Message, Role
from kairo.conflicts.pairs import MAX_SCORED
from kairo.language import reader
from kairo.memory.learning.retain import MAX_CHECKED
from kairo.models.embedder import Embedder
from kairo.models.scorer import Scorer
from tests.helpers import files_holding, reply_with, say, stored


@pytest.mark.parametrize("message", ["mm, right.", "Morning!", "How do tides work?", "I keep bees."])
def test_a_message_that_needs_no_restating_costs_no_model_call(alex, ollama, message):
    assert len(alex.memory.retain(message)) == ("bees" in message) and ollama.chats == []


def test_another_persons_fact_does_not_become_the_users(alex):
    [memory] = alex.memory.retain("My uncle lives in Crete.")
    assert (memory.text, memory.slot.subject) == ("My uncle lives in Crete.", "uncle")


def test_the_assistants_words_teach_nothing(kairo, alex, ollama):
    reply_with(ollama, "I love pottery. You would love pottery.")
    alex.chat("Suggest a hobby.").wait()
    alex.memory.ingest([Message("I live in a data centre.", role=Role.ASSISTANT)], learn=True)
    kairo.wait_until_idle()
    assert stored(alex) == []


def test_asking_again_and_again_changes_no_memory(kairo, alex, ollama):
    [before] = alex.memory.retain("I drink rooibos.")
    alex.personas.save("Pirate", "You are a pirate.")
    reply_with(ollama, "Arr, I be a pirate, and ye drink rooibos.")
    for _ in range(20):
        alex.chat("What do I drink?", "pirate").wait()
    kairo.wait_until_idle()
    [after] = alex.memory.all()
    assert (after.text, after.sources, after.confidence) == (before.text, before.sources, before.confidence)


def test_the_end_of_a_long_message_is_the_users(alex):
    [memory] = alex.memory.retain("What else is there to say about rain? " * 158 + "I sold my cello.")
    assert (memory.text, memory.speaker) == ("I sold my cello.", None)


def test_a_fact_stays_in_its_language(alex):
    alex.memory.retain("Ich züchte Tomaten auf dem Balkon.")
    assert stored(alex) == ["Ich züchte Tomaten auf dem Balkon."]


def test_a_repeat_strengthens_and_a_lookalike_does_not(alex):
    [first] = alex.memory.retain("I love hiking.")
    [again] = alex.memory.retain("I really enjoy hiking!")
    assert again.id == first.id and again.confidence > first.confidence and len(again.sources) == 2
    alex.memory.retain("I love biking.")
    assert len(stored(alex)) == 2


def test_kinds_and_dates_come_from_when_the_message_was_written(alex):
    at = datetime(2026, 3, 11, 9)
    said = (
        "I adopted a greyhound yesterday. I am a nurse. From now on use metric units. I fly to Oslo next"
        " Friday."
    )
    event, fact, wish, plan = alex.memory.retain(said, at=at)
    assert [m.kind for m in (event, fact, wish, plan)] == [
        Kind.EPISODIC,
        Kind.SEMANTIC,
        Kind.PROCEDURAL,
        Kind.EPISODIC,
    ]
    assert (event.happened_at.date(), fact.happened_at) == (date(2026, 3, 10), None)
    assert plan.happened_at > at.astimezone() and plan.happened_at.weekday() == 4 and "Oslo" in plan.entities


def test_a_secret_reaches_neither_the_disk_nor_the_model(kairo, alex, ollama, home):
    alex.chat("My wifi password is hunter2blue and I live on the third floor.").wait()
    kairo.wait_until_idle()
    assert stored(alex) == ["I live on the third floor."]
    assert files_holding(home, "hunter2blue") == [] and "hunter2blue" not in str(ollama.chats)


def test_no_model_runs_while_the_bank_is_locked(alex, monkeypatch):
    ran = []

    def watched(name, run):
        def check_first(*arguments):
            with closing(sqlite3.connect(alex.bank.db.path, timeout=0)) as other:
                other.execute("BEGIN IMMEDIATE")
            ran.append(name)
            return run(*arguments)

        return check_first

    monkeypatch.setattr(reader, "_session", watched("reader", reader._session))
    monkeypatch.setattr(Embedder, "embed", watched("embedder", Embedder.embed))
    monkeypatch.setattr(Scorer, "_score", watched("scorer", Scorer._score))
    monkeypatch.setattr("kairo.models.scorer.log.warning", pytest.fail)
    say(alex, "I live in Maastricht.", "I moved to Braga.", "My exam is on the 4th of May.", "sorry, the 6th")
    added = alex.memory.add("I live in Setubal.")
    alex.memory.edit(added.id, "I live in Coimbra.")
    alex.memory.archive(added.id)
    alex.memory.pin(added.id)
    [conflict] = [conflict for conflict in alex.conflicts.all() if conflict.status == "open"]
    alex.conflicts.resolve(conflict.id, "merge", text="I live in Braga and in Coimbra.")
    alex.memory.forget(alex.memory.add("My cat Zorro sleeps in Braga.").id, everywhere=True)
    assert set(ran) == {"reader", "embedder", "scorer"}


def test_a_long_message_scores_few_pairs_and_each_once(alex, monkeypatch):
    for known in ("My aunt hates clocks.", "My cousin sells cars.", "My niece is a vet."):
        alex.memory.add(known)
    scored, score = [], Scorer._score
    monkeypatch.setattr(
        Scorer, "_score", lambda self, pairs, tuned: scored.extend(pairs) or score(self, pairs, tuned)
    )
    things = ("clocks", "radios", "violins", "lamps", "chairs", "boats", "maps", "stamps", "coins", "hats")
    does = ("aunt collects", "cousin repairs", "niece paints", "uncle sells")
    said = [f"My {who} {thing}." for thing in things for who in does]
    assert len(alex.memory.retain(" ".join(said))) > MAX_CHECKED
    assert 0 < len(scored) == len(set(scored)) <= (MAX_CHECKED + 2) * MAX_SCORED
    assert alex.bank.jobs.get("scan")


@pytest.mark.parametrize(
    ("first", "second", "memories"),
    [
        ("I write C.", "I write C++.", 2),
        ("I owe Bo $900.", "I owe Bo €900.", 2),
        ("I write C++.", "i write c++", 1),
    ],
)
def test_signs_tell_memories_added_by_hand_apart(alex, first, second, memories):
    alex.memory.add(first)
    alex.memory.add(second)
    assert alex.memory.count() == memories
