"""Applying a tidy-up, and taking it back."""

import io

import pytest

from kairo import Kairo, Status
from kairo.conflicts import ConflictStatus
from kairo.errors import InvalidInputError
from kairo.language import analysis
from kairo.memory.store.memories import MemoryStore
from kairo.models.chat import ChatModel
from kairo.models.embedder import Embedder
from kairo.models.scorer import Scorer
from tests.durability.test_fixtures import FIXTURES, unpack
from tests.helpers import files_holding
from tests.tidying.banks import (
    ALLERGY,
    JUNK,
    UNFILED,
    active,
    clash,
    junk,
    kept_rows,
    learned,
    offered,
    replaced,
    said,
    state,
    tidied,
)


def messy(user):
    """One of each change, and a question over the junk."""
    dog, job = learned(user, "I have a dog."), learned(user, "I work as a nurse.")
    poem = junk(user)
    replaced(user, dog, poem)
    clash(user, job, poem)
    learned(user, "My name is Alex.", slot=UNFILED)
    said(user, ALLERGY)
    return poem


def memory_of(user, text):
    [memory] = [memory for memory in user.memory.all() if memory.text == text]
    return memory


def export(user):
    user.transfer.export(file := io.BytesIO())
    return io.BytesIO(file.getvalue())


def test_apply_makes_each_change_and_a_second_tidy_up_finds_none(alex):
    messy(alex)
    assert tidied(alex).summary() == "1 archived, 1 added, 1 restored, 1 refiled"
    alex.conflicts.scan()
    assert active(alex) == ["I have a dog.", "I work as a nurse.", "My name is Alex.", ALLERGY]
    assert alex.conflicts.waiting() == 0
    assert alex.tidy_up.progress() is None
    assert offered(alex) == []


def test_undo_returns_the_state_before_even_after_a_restart(ollama):
    with Kairo.open() as kairo:
        messy(alex := kairo.user("alex"))
        before, first = state(alex), offered(alex)
        tidied(alex)
    with Kairo.open() as kairo:
        alex = kairo.user("alex")
        assert alex.tidy_up.undo().summary() == "1 archived, 1 added, 1 restored, 1 refiled"
        assert state(alex) == before
        assert (alex.tidy_up.last(), kept_rows(alex)) == (None, [])
        with pytest.raises(InvalidInputError, match="no tidy-up to undo"):
            alex.tidy_up.undo()
        assert offered(alex) == first


def test_no_model_runs_inside_a_transaction(alex, monkeypatch):
    def guarded(name, run):
        def call(*arguments, **options):
            with alex.bank.db.connection() as connection:
                calls.append((name, connection.in_transaction))
            return run(*arguments, **options)

        return call

    calls = []
    messy(alex)
    monkeypatch.setattr(analysis, "analyse", analysis.analyse.__wrapped__)
    analysis.read_statement.cache_clear()
    for owner, name in (
        (analysis, "read"),
        (Embedder, "embed"),
        (Scorer, "chances"),
        (ChatModel, "complete"),
    ):
        monkeypatch.setattr(owner, name, guarded(name, getattr(owner, name)))
    alex.tidy_up.read()
    assert ("read", False) in calls
    assert not any(inside for _, inside in calls)
    calls.clear()
    analysis.read_statement.cache_clear()
    alex.tidy_up.apply()
    alex.tidy_up.undo()
    assert calls == []


def test_apply_is_all_or_nothing(alex, monkeypatch):
    messy(alex)
    before, preview = state(alex), alex.tidy_up.read()
    monkeypatch.setattr(MemoryStore, "set_slot", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        alex.tidy_up.apply()
    assert (state(alex), alex.tidy_up.preview()) == (before, preview)


def test_unticked_items_stay_as_they_are(alex):
    junk(alex)
    said(alex, ALLERGY)
    archiving, _ = alex.tidy_up.read().items
    assert alex.tidy_up.apply([archiving.id]).summary() == "1 added"
    assert active(alex) == [JUNK, ALLERGY]


def test_what_changed_since_the_preview_is_skipped(alex):
    poem = junk(alex)
    said(alex, ALLERGY)
    alex.tidy_up.read()
    alex.memory.pin(poem.id)
    alex.memory.add(ALLERGY)
    before = state(alex)
    outcome = alex.tidy_up.apply()
    assert (outcome.total, outcome.skipped) == (0, 2)
    assert state(alex) == before


def test_a_yes_to_one_preview_does_not_apply_another(alex):
    junk(alex)
    seen = alex.tidy_up.read()
    alex.tidy_up.discard()
    alex.tidy_up.read()
    with pytest.raises(InvalidInputError, match="out of date"):
        alex.tidy_up.apply(preview=seen.id)


def test_two_values_are_put_to_the_user_and_not_replaced_again(alex):
    conflict = replaced(alex, learned(alex, "I live in Leeds."), learned(alex, "I live in Porto."))
    before = state(alex)
    assert tidied(alex).restored == 1
    alex.conflicts.scan()
    assert active(alex) == ["I live in Leeds.", "I live in Porto."]
    assert alex.conflicts.get(conflict.id).status is ConflictStatus.OPEN
    alex.tidy_up.undo()
    assert state(alex)["memories"] == before["memories"]
    assert alex.conflicts.get(conflict.id).resolution.automatic


def test_junk_that_stays_keeps_what_it_plainly_replaced(alex):
    home = learned(alex, "I live in Leeds.")
    replaced(
        alex, home, learned(alex, "Translate into French: I just moved to Paris.", "I just moved to Paris.")
    )
    archiving, restoring = alex.tidy_up.read().items
    assert restoring.needs == archiving.id
    assert alex.tidy_up.apply([archiving.id]).total == 0


def test_archived_junk_does_not_replace_an_addition(alex):
    said(alex, "I live in Leeds.")
    learned(alex, "What is the capital of France?", "I just moved to Paris.")
    before = state(alex)
    tidied(alex)
    assert (active(alex), alex.conflicts.waiting()) == (["I live in Leeds."], 0)
    alex.tidy_up.undo()
    assert state(alex) == before


def test_undo_takes_back_what_the_scan_settled_because_of_an_addition(alex):
    learned(alex, "I live in Leeds.")
    said(alex, "I just moved to Lisbon.")
    before = state(alex)
    tidied(alex)
    assert active(alex) == ["I just moved to Lisbon."]
    alex.tidy_up.undo()
    alex.run_jobs()
    assert state(alex) == before


def test_undo_leaves_what_the_user_has_changed_since(alex):
    poem = messy(alex)
    tidied(alex)
    alex.memory.pin(memory_of(alex, ALLERGY).id)
    alex.memory.confirm(memory_of(alex, "I have a dog.").id)
    alex.memory.edit(memory_of(alex, "My name is Alex.").id, "My name is Alexa.")
    alex.memory.edit(poem.id, "I like poems about the sea.")
    before = state(alex)
    outcome = alex.tidy_up.undo()
    assert (outcome.total, outcome.skipped) == (0, 4)
    assert state(alex) == before


def test_undo_leaves_a_replacement_that_the_user_has_made_since(alex):
    home = learned(alex, "I live in Leeds.")
    replaced(alex, home, junk(alex))
    tidied(alex)
    alex.memory.retain("I just moved to Lisbon.")
    alex.tidy_up.undo()
    assert active(alex) == [JUNK, "I just moved to Lisbon."]
    assert alex.conflicts.involving(home.id)[-1].newer.text == "I just moved to Lisbon."


def test_undo_copes_with_memories_that_were_forgotten_since(alex):
    poem = messy(alex)
    tidied(alex)
    alex.memory.forget_many([poem.id, memory_of(alex, ALLERGY).id, memory_of(alex, "My name is Alex.").id])
    assert alex.tidy_up.undo().total == 0
    assert active(alex) == ["I have a dog.", "I work as a nurse."]


def test_forgetting_reaches_a_preview_and_an_export_does_not_bring_it_back(alex, home):
    said(alex, ALLERGY)
    assert offered(alex) == [("add", ALLERGY)]
    earlier = export(alex)
    alex.memory.forget(alex.memory.add(ALLERGY).id)
    assert alex.tidy_up.preview().items == []
    assert files_holding(home, "peanut") == []
    alex.transfer.import_file(earlier, "earlier.json")
    assert files_holding(home, "peanut") == []


def test_deleting_a_conversation_reaches_a_preview(alex, home):
    said(alex, ALLERGY, "chat")
    alex.tidy_up.read()
    alex.delete_conversation("chat")
    assert files_holding(home, "peanut") == []


def test_an_exported_preview_or_undo_means_nothing_in_another_bank(kairo, alex):
    messy(alex)
    tidied(alex)
    said(alex, "I play the cello.")
    alex.tidy_up.read()
    sam = kairo.user("sam")
    junk(sam)
    own, rows = sam.tidy_up.read(), kept_rows(sam)
    sam.transfer.import_file(export(alex), "alex.json")
    assert (sam.tidy_up.preview(), sam.tidy_up.last(), kept_rows(sam)) == (own, None, rows)


def test_a_bank_of_the_first_release_is_tidied_and_put_back(ollama, home):
    user_id = unpack(FIXTURES / "format-1", home)
    with Kairo.open() as kairo:
        maya = kairo.user_by_id(user_id)
        maya.run_jobs()
        junk(maya)
        before, pinned = state(maya), [memory for memory in maya.memory.all() if memory.pinned]
        assert tidied(maya).archived
        assert memory_of(maya, JUNK).status is Status.ARCHIVED
        assert {"My name is Maya.", "I'm allergic to peanuts.", "I live in Lisbon."} <= set(active(maya))
        assert maya.memories.get_many(memory.id for memory in pinned) == pinned
        assert maya.tidy_up.undo().skipped == 0
        after = state(maya)
        assert all(
            after[table] == before[table] for table in ("memories", "memory_changes", "memory_sources")
        )
