"""What a tidy-up offers, and what it leaves alone."""

import pytest

from kairo import Kairo, Message, Role, Status
from kairo.errors import InvalidInputError, KairoError
from kairo.memory.recall.profile import profile
from kairo.memory.records import Slot
from kairo.tidying import Progress
from kairo.tidying.matching import corrected_slot
from tests.tidying.banks import (
    ALLERGY,
    JUNK,
    TASK,
    UNFILED,
    active,
    clash,
    junk,
    learned,
    offered,
    replaced,
    said,
    state,
    tidied,
)


def test_it_offers_junk_and_missed_facts_and_changes_nothing(alex):
    junk(alex)
    learned(alex, "I live in Leeds.")
    said(alex, ALLERGY)
    before = state(alex)
    assert offered(alex) == [("archive", JUNK), ("add", ALLERGY)]
    assert state(alex) == before
    alex.tidy_up.discard()
    assert alex.tidy_up.progress() is None
    assert state(alex) == before


def test_one_supporting_message_is_enough(alex):
    memory = learned(alex, "What is the weather like in Leeds?", "I live in Leeds.")
    alex.memories.strengthen(memory.id, said(alex, "I live in Leeds."))
    assert offered(alex) == []


@pytest.mark.parametrize(
    "touch",
    [
        lambda user, memory: user.memory.pin(memory.id),
        lambda user, memory: user.memory.edit(memory.id, "I want a long poem about the sea."),
        lambda user, memory: user.memory.confirm(memory.id),
        lambda user, memory: user.memory.restore(user.memory.archive(memory.id).id),
        lambda user, memory: user.delete_conversation(user.memory.sources(memory.id)[0].conversation),
        lambda user, memory: user.bank.db.run("INSERT INTO forgotten (id) VALUES (?)", memory.sources[0]),
        lambda user, memory: user.conflicts.resolve(
            clash(user, memory, user.memory.add("I sail.")).id, "older"
        ),
        lambda user, memory: user.conflicts.resolve(
            clash(user, memory, user.memory.add("I sail.")).id, "merge"
        ),
    ],
    ids=["pinned", "edited", "confirmed", "restored", "deleted", "forgotten", "kept", "merged"],
)
def test_what_the_user_had_a_hand_in_is_spared(alex, touch):
    touch(alex, junk(alex))
    assert offered(alex) == []


def test_an_imported_fact_is_spared(alex):
    source = said(alex, "Wants poems about the sea", ref="mem0-1")
    alex.memories.add("I want poems about the sea", confidence=0.7, sources=[source], slot=Slot())
    assert offered(alex) == []


def test_words_given_to_the_mediator_do_not_become_the_users(alex):
    message = alex.messages.add(Message(f"Ines: {ALLERGY}"), persona="mediator")
    alex.messages.mark_learned(message.id)
    assert offered(alex) == []


def test_nothing_comes_back_that_was_undone_forgotten_archived_or_reworded(alex):
    undone = learned(alex, "I have a dog called Rex.")
    alex.memory.undo(undone.id, undone.sources[0])
    said(alex, "I have a dog called Rex.")
    alex.memory.forget(learned(alex, ALLERGY).id)
    alex.memory.archive(learned(alex, "I work as a nurse.").id)
    said(alex, "I work as a nurse.")
    alex.memory.edit(learned(alex, "I live in Leeds.").id, "My home is York.")
    alex.messages.add(Message("I play the cello."))  # never learned from, as after `import --no-learn`
    assert offered(alex) == []


def test_a_request_not_to_store_that_went_unnoticed_is_obeyed(alex):
    said(alex, ALLERGY, "chat")
    said(alex, "Please don't store that.", "chat")
    assert offered(alex) == []


def test_a_fact_said_twice_is_added_once_as_of_the_later_time(alex):
    said(alex, ALLERGY)
    later = said(alex, ALLERGY)
    assert tidied(alex).added == 1
    assert [memory.sources for memory in alex.memory.all()] == [(later.id,)]
    assert offered(alex) == []


def test_a_fragment_gives_way_to_a_memory_that_stands_alone(alex):
    said(alex, "How many children do you have?", "chat", Role.ASSISTANT)
    fragment = learned(alex, "Two.", conversation="chat", slot=UNFILED)
    archiving, addition = alex.tidy_up.read().items
    assert (archiving.memory, archiving.needs) == (fragment.id, addition.id)
    assert "children" in addition.text
    assert alex.tidy_up.apply([addition.id]).total == 0
    assert active(alex) == ["Two."]
    tidied(alex)
    assert active(alex) == [addition.text]
    assert offered(alex) == []


def test_a_misfiled_allergy_reaches_the_profile(alex):
    learned(alex, ALLERGY, slot=UNFILED)
    assert offered(alex) == [("refile", ALLERGY)]
    assert profile(alex.memories) == []
    tidied(alex)
    assert [memory.text for memory in profile(alex.memories)] == [ALLERGY]


def test_finding_no_attribute_clears_a_name_but_not_an_allergy():
    assert corrected_slot(Slot("user", "name", "tired"), UNFILED, UNFILED) == UNFILED
    assert corrected_slot(Slot("user", "allergy", "nuts"), UNFILED, UNFILED) is None


def test_refiling_needs_two_readings_that_agree_and_a_change_to_the_profile():
    allergy, home = Slot("user", "allergy", "nuts"), Slot("user", "residence", "sintra")
    assert corrected_slot(UNFILED, allergy, allergy) == allergy
    assert corrected_slot(UNFILED, allergy, UNFILED) is None
    assert corrected_slot(UNFILED, home, home) is None


def test_a_move_stays_a_move_though_its_memory_was_reworded(alex):
    replaced(
        alex, learned(alex, "I live in Leeds."), learned(alex, "I just moved to Lisbon.", "I live in Lisbon.")
    )
    assert offered(alex) == []


def test_only_what_kairo_replaced_unasked_is_restored(alex):
    replaced(alex, learned(alex, "I have a dog."), learned(alex, "I have a cat."))
    replaced(alex, learned(alex, "I play the cello."), learned(alex, "I play the piano."), automatic=False)
    replaced(alex, junk(alex), learned(alex, "I work as a nurse."))
    assert offered(alex) == [("restore", "I have a dog.")]


def test_a_plain_change_stays_even_with_junk_in_between(alex):
    home = learned(alex, "I live in Leeds.")
    between = junk(alex)
    replaced(alex, home, between)
    replaced(alex, between, learned(alex, "I just moved to Lisbon."))
    assert offered(alex) == []


def test_the_reading_goes_on_after_a_restart(ollama, monkeypatch):
    monkeypatch.setattr("kairo.tidying.reading.BATCH", 2)
    monkeypatch.setattr("kairo.tidying.reading.BATCH_SECONDS", 600)
    with Kairo.open() as kairo:
        alex = kairo.user("alex")
        junk(alex)
        for text in (TASK, TASK, ALLERGY):
            said(alex, text)
        assert alex.tidy_up.start() == Progress(0, 4, ready=False)
        alex.bank.jobs.run_next(alex.tidy_up.jobs())
        for early in (alex.tidy_up.preview, alex.tidy_up.apply):
            with pytest.raises(InvalidInputError, match="still reading"):
                early()
    with Kairo.open() as kairo:
        alex = kairo.user("alex")
        assert alex.tidy_up.start() == Progress(2, 4, ready=False)
        kairo.wait_until_idle()
        assert alex.tidy_up.progress() == Progress(4, 4, ready=True)
        assert [item.text for item in alex.tidy_up.preview().items] == [JUNK, ALLERGY]
        assert alex.memories.count(Status.ACTIVE) == 1


def test_a_reading_that_fails_says_why_and_can_be_tried_again(alex, monkeypatch):
    def broken(*_):
        raise KairoError("The reader is damaged.")

    junk(alex)
    with monkeypatch.context() as patch:
        patch.setattr("kairo.memory.store.analyses.analyse", broken)
        with pytest.raises(KairoError, match="damaged"):
            alex.tidy_up.read()
    assert alex.tidy_up.progress().problem == "The reader is damaged."
    assert offered(alex) == [("archive", JUNK)]
