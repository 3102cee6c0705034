"""A newer export is imported over an older one, and the other way round."""

import pytest

from kairo import Message
from tests.helpers import files_holding, say, tell
from tests.transfer.samples import bring, exported


@pytest.fixture
def conflict(alex):
    [found] = tell(alex, "I live in Ghent.", "I live in Porto.")
    return found


@pytest.fixture
def copy(kairo, alex):
    """Makes a second bank from the first as it is now."""

    def make():
        bring(sam := kairo.user("sam"), exported(alex))
        return sam

    return make


def state(user):
    verdicts = [c.resolution and c.resolution.choice for c in user.conflicts.all()]
    return sorted((m.text, m.status, m.pinned) for m in user.memory.all()), verdicts


@pytest.mark.parametrize("first", [None, "merge", "older"])
@pytest.mark.parametrize("then", [None, "merge", "newer"])
def test_the_later_verdict_is_applied_whole_and_the_earlier_changes_nothing(
    alex, conflict, copy, first, then
):
    if first:
        alex.conflicts.resolve(conflict.id, first)
    sam, older = copy(), exported(alex)
    if first:
        alex.conflicts.undo(conflict.id)
    if then:
        alex.conflicts.resolve(conflict.id, then)
    wanted = state(alex)

    bring(sam, exported(alex))
    assert state(sam) == wanted
    for user in (alex, sam):
        bring(user, older, again=True)
        assert state(user) == wanted


def test_what_was_forgotten_there_is_forgotten_here(kairo, alex, copy, home):
    [dog] = alex.memory.retain("My dog is called Quillfrog.")
    alex.memory.retain("I play the oboe.")
    sam = copy()
    kairo.backups.of_user("sam").take()
    alex.memory.forget(dog.id)

    assert "Forgot 1 memory" in str(bring(sam, exported(alex)))
    assert state(sam) == state(alex)
    assert files_holding(home, "quillfrog") == []


def test_changes_on_both_sides_hold_and_an_overruled_wording_stays_in_the_history(alex, copy):
    [bees] = alex.memory.retain("I keep bees.")
    sam = copy()
    sam.memory.edit(bees.id, "I keep two hives.")
    sam.memory.pin(bees.id)
    alex.memory.edit(bees.id, "I keep three hives.")

    assert bring(sam, exported(alex)).updated == 1
    assert state(sam)[0] == [("I keep three hives.", "active", True)]
    assert "I keep two hives." in [change.previous_text for change in sam.memory.history(bees.id)]
    assert sam.memory.recall("three hives")[0].text == "I keep three hives."


def test_what_was_undone_there_is_undone_here(alex, copy):
    [bees] = alex.memory.retain("I keep bees.")
    sam = copy()
    alex.memory.undo(bees.id, bees.sources[0])
    bring(sam, exported(alex))
    assert sam.memory.all() == sam.memory.recall("bees") == []


def test_cases_disputes_and_titles_follow_unless_they_were_edited_here(alex, copy):
    case = alex.support.open("My internet is down")
    step = alex.support.suggest(case.id)
    chats = [alex.chat(text) for text in ("Plan my week", "Plan my year")]
    assert all(chat.text for chat in chats)
    dispute = alex.mediator.log("Ines", "Tomas", "noise")
    sam = copy()
    alex.support.mark(step.id, "worked")
    alex.mediator.edit(dispute.id, severity="high")
    for chat in chats:
        alex.conversations.rename(chat.conversation, "There")
    sam.conversations.rename(chats[0].conversation, "Here")

    bring(sam, exported(alex))
    assert (sam.support.cases(), sam.mediator.disputes()) == (alex.support.cases(), alex.mediator.disputes())
    assert [sam.conversations.get(chat.conversation).title for chat in chats] == ["Here", "There"]


def test_a_passage_that_was_kept_there_is_kept_here(alex, copy):
    [dog] = alex.memory.retain("My dog is called Quillfrog.")
    alex.memory.ingest([Message(walked := "Walked Quillfrog today.")])
    sam = copy()
    passages = alex.memory.preview_forget(dog.id).passages
    alex.memory.forget(dog.id, choices={each.id: False for each in passages if each.before == walked})
    bring(sam, exported(alex))
    assert sam.messages.select() == alex.messages.select()
    assert sam.messages.select()[-1].text == walked


def test_an_older_export_does_not_bring_forgotten_words_back_in_a_title(alex, home):
    chat = say(alex, "My dog is called Quillfrog.", "What is rain?")
    file = exported(alex)
    alex.delete_conversation(chat.conversation, forget=True)
    bring(alex, file)
    assert [each.title for each in alex.conversations.all()] == ["What is rain?"]
    assert files_holding(home, "quillfrog") == []
