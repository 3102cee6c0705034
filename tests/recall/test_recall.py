from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kairo import Kairo, KairoError, Kind, Message, Status
from kairo.language.names import find_entities
from kairo.language.sentences import passages
from tests.helpers import last_system, replies

NOW = datetime(2026, 6, 25, 12).astimezone()
NOTES = [
    "My sourdough starter needs feeding twice a day.",
    "The front tyre of the car is losing air.",
    "My sister Ana teaches chemistry.",
    "I booked the dentist for a filling.",
]


def texts(user, query, **arguments):
    return [found.text for found in user.memory.recall(query, **arguments)]


@pytest.fixture
def noted(alex):
    alex.memory.ingest([Message(text, ref=f"n{n}", conversation="notes") for n, text in enumerate(NOTES)])
    return alex


def test_meaning_finds_a_note_and_the_floor_keeps_the_rest_out(noted):
    [found] = noted.memory.recall("bread")
    assert (found.ref, found.found_by) == ("n0", ("vector",))
    ranked = noted.memory.recall("sourdough bread, and the car")
    assert ranked[0].ref == "n0" and all(ranked[0].score > other.score for other in ranked[1:])


@pytest.mark.parametrize(
    "text",
    ["Hello!", "thanks, that's great", "How are you today?", "Good morning", "What is the capital of Peru?"],
)
def test_small_talk_and_other_subjects_recall_nothing(noted, text):
    assert noted.memory.recall(text) == []


def test_each_result_says_which_searches_found_it(noted):
    assert set(noted.memory.recall("what does ana teach")[0].found_by) == {"vector", "keyword", "entity"}


def test_recall_and_ingest_need_no_ollama(alex, ollama):
    ollama.stop()
    assert alex.memory.ingest([Message("I bought a kayak.", speaker="Ana", ref="r")]) == 1
    assert alex.memory.recall("What did Ana buy?")[0].ref == "r"
    assert alex.memory.learning() == 0


def test_ingest_is_all_or_nothing_and_names_the_bad_message(alex):
    with pytest.raises(KairoError, match="Message 2: The message is empty"):
        alex.memory.ingest([Message("I own a kayak."), Message(" ")])
    assert alex.memory.recall("kayak") == []


def test_one_hop_through_a_shared_entity(alex):
    for text in ("My sister is called Ottilie.", "Ottilie works at Zentrix.", "Bruno works at Halden."):
        alex.memory.add(text)
    found = {result.text: result.found_by for result in alex.memory.recall("Tell me about my sister")}
    assert found["Ottilie works at Zentrix."] == ("entity",)
    assert "Bruno works at Halden." not in found


def test_an_answer_is_found_through_the_question_before_it(alex):
    turns = [("Ana", "How long have you been doing pottery?"), ("Ben", "Seven years now."), ("Ana", "Wow.")]
    alex.memory.ingest([Message(text, speaker, conversation="c") for speaker, text in turns])
    assert alex.memory.recall("How long has Ben done pottery?")[0].text == "Seven years now."


def test_a_memory_stands_for_its_message_and_carries_its_ref(kairo, alex):
    alex.memory.ingest([Message("I keep bees on my roof.", ref="D1:3")], learn=True)
    kairo.wait_until_idle()
    assert [(found.source, found.ref) for found in alex.memory.recall("bees")] == [("memory", "D1:3")]


def test_a_long_message_gives_one_excerpt_from_the_right_place(alex):
    alex.memory.ingest([Message("The weather was mild and nothing happened. " * 140 + "I sold my cello.")])
    [found] = alex.memory.recall("cello")
    assert found.text.endswith("I sold my cello.") and len(found.text) <= 700


def test_an_outdated_fact_answers_only_questions_about_the_past(alex):
    [old] = alex.memory.retain("I live in Ghent.", at=datetime(2025, 1, 5))
    alex.memory.retain("I moved to Porto.", at=datetime(2026, 2, 1))
    assert alex.memory.get(old.id).status == Status.SUPERSEDED
    assert texts(alex, "Where do I live?") == ["I moved to Porto."]
    assert ("I live in Ghent.", True) in [
        (f.text, f.outdated) for f in alex.memory.recall("Where did I live before?")
    ]
    assert texts(alex, "Where did I live in March 2025?") == ["I live in Ghent."]


def test_time_finds_what_happened_then(alex):
    days = {"I repainted the hall.": (6, 23), "I saw a heron.": (6, 16), "I ran a half marathon.": (3, 14)}
    alex.memory.ingest([Message(text, at=datetime(2026, *day, 18)) for text, day in days.items()])
    assert texts(alex, "What did I do last Tuesday?", at=NOW) == ["I repainted the hall."]
    [march] = alex.memory.recall("What happened in March?", at=NOW)
    assert (march.text, march.found_by) == ("I ran a half marathon.", ("time",))


def test_an_event_from_another_day_is_not_the_answer(alex, ollama):
    alex.memories.add(
        "I went for a swim.",
        kind=Kind.EPISODIC,
        said_at=datetime(2026, 6, 20, 9),
        happened_at=datetime(2026, 6, 2).astimezone(),
    )
    assert texts(alex, "What did I do on 2 June?", at=NOW) == ["I went for a swim."]
    assert texts(alex, "Did I swim on 20 June?", at=NOW) == []
    assert alex.chat("What did I do on 20 June?", at=NOW).text == "I have nothing recorded for 20 June 2026."
    assert replies(ollama) == []


@pytest.mark.parametrize(
    "text",
    [
        "Yesterday was awful, had I known I would have stayed in. Any tips?",
        "I was sick yesterday, what did I eat wrong do you think?",
    ],
)
def test_telling_about_a_day_is_not_asking_for_its_record(alex, text):
    assert alex.chat(text).text == "Noted."


def test_where_we_left_off_is_the_previous_conversation(kairo, alex, ollama):
    assert "nothing recorded" in alex.chat("Remind me where we left off").text
    for text in ("Help me plan a trip to Bergen.", "Let us draft the greenhouse budget.", "Hi"):
        alex.chat(text).wait()
    [summary] = alex.chat("Remind me where we left off").recalled
    kairo.wait_until_idle()
    assert (
        summary.source == "summary"
        and "greenhouse budget" in last_system(ollama)
        and "Bergen" not in summary.text
    )


def test_a_follow_up_borrows_the_subject_before_it(alex):
    for name, month in (("Ottilie", "March"), ("Petra", "May"), ("Hanna", "July")):
        alex.memory.add(f"{name} was born in {month}.")
    first = alex.chat("Can you suggest a podcast for Petra?")
    first.wait()
    assert (
        alex.chat("and her birthday?", conversation=first.conversation).recalled[0].text
        == "Petra was born in May."
    )


@pytest.mark.parametrize(
    ("stored", "query"),
    [
        ("Zoë opened a café in Łódź.", "lodz"),
        ("Я живу в Казани.", "КАЗАНИ"),
        ("我每天早上喝咖啡", "咖啡"),
        ("私は猫を飼っています", "猫"),
        ("ฉันชอบกินมะม่วง", "มะม่วง"),
        ("मैं दिल्ली में रहता हूँ", "दिल्ली"),
        ("Ich wohne in der Hauptstraße.", "hauptstrasse"),
    ],
)
def test_accents_and_other_scripts_are_searchable(noted, stored, query):
    noted.memory.ingest([Message(stored)])
    best = noted.memory.recall(query)[0]
    assert best.text == stored and "keyword" in best.found_by


def test_search_syntax_in_a_question_is_only_text(noted):
    for query in (
        '"sourdough',
        "don't sourdough?",
        "sourdough AND NOT (x",
        "words: sourdough*",
        "sourdough\x00 NEAR/2 ^",
    ):
        assert noted.memory.recall(query)[0].ref == "n0"


def test_a_change_of_embedder_reindexes_with_progress(noted, ollama, monkeypatch):
    ollama.models.append("wide")
    monkeypatch.setenv("KAIRO_EMBEDDER", "ollama:wide")
    with Kairo.open() as kairo:
        user, steps = kairo.user("alex"), []
        user.memory.reindex(lambda done, total: steps.append((done, total)))
        assert steps[-1][0] == steps[-1][1] >= len(NOTES)
        assert "vector" in user.memory.recall("sourdough starter feeding")[0].found_by


def test_the_reranker_is_on_by_default_and_recall_works_without_it(noted, monkeypatch):
    noted.memory.ingest(
        [
            Message("People keep asking how often the plants are watered."),
            Message("The plants get water each Sunday."),
        ]
    )
    question = "How often are the plants watered?"
    blended = {found.text: found.score for found in noted.memory.recall(question)}
    monkeypatch.setenv("KAIRO_RERANKER", "off")
    with Kairo.open() as kairo:
        plain = {found.text: found.score for found in kairo.user("alex").memory.recall(question)}
    assert blended.keys() == plain.keys()
    assert blended["The plants get water each Sunday."] > plain["The plants get water each Sunday."]
    assert list(blended.values()) == sorted(blended.values(), reverse=True)


def test_entities_are_names_and_own_things_and_stay_distinct():
    assert find_entities("Flat 21 has a leak. Flat 22 has mice.") == ("Flat 21", "Flat 22")
    assert find_entities("Yesterday my younger sister Ana's van broke down in New York.") == (
        "sister",
        "Ana",
        "New York",
    )
    assert find_entities("Running is fun. Thanks! I'm off on Monday.") == ()


@given(st.text(alphabet="ab .!\n猫", min_size=1, max_size=300), st.integers(5, 50))
def test_passages_are_bounded_and_lose_nothing(text, size):
    pieces = passages(text, size)
    assert all(len(piece) <= size for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())
