import io
import json
import random

import anyio
import pytest
from click.testing import CliRunner
from mcp import Client

from kairo import KairoError, Status
from kairo.api.mcp_server import server_for
from kairo.cli import main
from kairo.memory.curating.browsing import Filter
from tests.helpers import NAME, files_holding, last_prompt, name, reply_with
from tests.transfer.samples import exported


def tell(user, text, project=None):
    reply = user.chat(text, project=project)
    reply.wait()
    user.run_jobs()
    return reply.conversation


def recalled(user, question, project=None):
    with user.projects.inside(project):
        return " ".join(found.text for found in user.memory.recall(question))


def test_what_is_learned_stays_in_its_project_but_for_facts_that_hold_everywhere(alex):
    alex.projects.create("Work")
    alex.projects.create("Club")
    tell(alex, "My editor is Vim.", "Work")
    tell(alex, "My editor is Emacs.", "club")
    tell(alex, "I'm allergic to sesame.", "Work")
    assert alex.conflicts.all() == [] and len(alex.memory.all(Status.ACTIVE)) == 3
    assert "Vim" in (at_work := recalled(alex, "Which editor do I use?", "Work")) and "Emacs" not in at_work
    assert "editor" not in recalled(alex, "Which editor do I use?")
    assert "sesame" in recalled(alex, "What am I allergic to?", "Club")
    tell(alex, "I switched to Helix as my editor.", "Work")
    assert [conflict.older.text for conflict in alex.conflicts.all()] == ["My editor is Vim."]


def test_instructions_and_files_serve_every_chat_of_the_project_and_no_other(alex, ollama):
    alex.projects.create("Boat", "Give every length in fathoms.")
    alex.files.add(b"The mooring fee is 310 crowns a season.", "harbour.txt", project="Boat")
    tell(alex, "What is the mooring fee?", "Boat")
    assert "fathoms" in last_prompt(ollama) and "310 crowns" in last_prompt(ollama)
    tell(alex, "What is the mooring fee?")
    assert "fathoms" not in last_prompt(ollama) and "310" not in last_prompt(ollama)


def test_sealing_takes_back_what_it_had_shared_and_moving_takes_memories_along(alex):
    project = alex.projects.create("Clinic")
    chat = tell(alex, "I'm allergic to sesame.", "Clinic")
    alex.projects.update("Clinic", sealed=True)
    assert "sesame" not in recalled(alex, "What am I allergic to?")
    assert alex.memory.find().total == 0 and alex.memory.find(Filter(project=project.id)).total == 1
    alex.projects.move_conversation(chat, None)
    assert "sesame" in recalled(alex, "What am I allergic to?")
    assert "sesame" not in recalled(alex, "What am I allergic to?", "Clinic")


def test_the_desks_stay_outside(alex):
    alex.projects.create("Work")
    with pytest.raises(KairoError, match="outside projects"):
        alex.chat("My wifi is down.", "support", project="Work")
    (reply := alex.chat("My wifi is down.", "support")).wait()
    with pytest.raises(KairoError, match="cannot go into a project"):
        alex.projects.move_conversation(reply.conversation, "Work")


def test_deleting_a_project_keeps_or_erases_its_contents(alex, home):
    alex.projects.create("Open")
    alex.projects.create("Shut", sealed=True)
    kept = tell(alex, "My editor is Vim.", "Open")
    tell(alex, "My manager is Zorvanna.", "Shut")
    alex.files.add(b"The quillomat hums.", "a.txt", project="Shut")
    with pytest.raises(KairoError, match="unseal"):
        alex.projects.delete("Shut")
    alex.projects.delete("Shut", contents=True)
    alex.projects.delete("Open")
    assert [chat.id for chat in alex.conversations.all()] == [kept] and "Vim" in recalled(alex, "my editor")
    assert not files_holding(home, "Zorvanna") and not files_holding(home, "quillomat")


def test_a_later_export_brings_a_seal_a_move_an_edit_and_a_finished_reminder(kairo, alex):
    sam = kairo.user("sam")
    alex.projects.create("Work")
    moved, edited = tell(alex, "My editor is Vim."), tell(alex, "I live in Ghent.")
    reminder = alex.reminders.add("pay", "tomorrow")
    sam.transfer.import_file(io.BytesIO(exported(alex)), "export.json")
    alex.projects.update("Work", sealed=True)
    alex.projects.move_conversation(moved, "Work")
    alex.conversations.edit(alex.conversations.messages(edited)[0].id, "I live in Porto.").wait()
    alex.reminders.done(reminder.id)
    alex.run_jobs()
    sam.transfer.import_file(io.BytesIO(exported(alex)), "export.json")
    assert "Vim" not in recalled(sam, "my editor") and "Vim" in recalled(sam, "my editor", "Work")
    assert [said.text for said in sam.conversations.messages(edited)] == ["I live in Porto.", "Noted."]
    assert "Ghent" not in recalled(sam, "Where did I live before?") and not sam.reminders.all()


def test_the_commands_work_inside_a_project(ollama):
    def run(*arguments):
        return json.loads(
            CliRunner().invoke(main, [*arguments, "-u", "alex", "--json"], catch_exceptions=False).stdout
        )

    run("projects", "create", "Work", "--sealed")
    [memory] = run("retain", "My editor is Vim.", "--project", "Work")
    assert run("recall", "editor") == run("search", "vim") == run("memories") == []
    assert run("recall", "editor", "--project", "Work") and run("search", "vim", "--project", "Work")
    assert run("projects", "move", "--memory", memory["id"])["project"] is None


TOLD = [
    "My sister is called {}.",
    "I'm allergic to {}.",
    "I live in {}.",
    "Always sign your replies {}.",
    "I'm flying to {} next Friday.",
    "I'm still waiting to hear back from {}.",
    "Remind me tomorrow to phone {}",
]
ASKED = [
    "What do you know about me?",
    "Where did we leave off?",
    "What is my sister called?",
    "Where did I live before?",
    "What should I cook for dinner?",
    "What's coming up next week?",
    "What did we talk about today?",
    "What is the door code?",
    "what reminders do i have",
]


@pytest.mark.parametrize("seed", range(2))
def test_nothing_crosses_a_seal_or_reaches_another_user(kairo, ollama, seed):
    """Each invented name is said in one place, and the model repeats every name that it is given."""
    draw, alex, sam = random.Random(seed), kairo.user("alex"), kairo.user("sam")
    alex.projects.create("Open")
    for sealed in ("Shut", "Locked"):
        alex.projects.create(sealed, sealed=True)
    places = [(alex, None), (alex, "Open"), (alex, "Shut"), (alex, "Locked"), (sam, None)]
    sides = {place: "outside" if place in places[:2] else place for place in places}
    reply_with(ollama, lambda body: " ".join(["You said", *dict.fromkeys(NAME.findall(json.dumps(body)))]))
    owner = {}

    def fresh(place):
        owner[word := name(len(owner) + 100 * seed).lower()] = sides[place]
        return word.title()

    def check(place, *shown):
        found = {word.lower() for word in NAME.findall(repr(shown))}
        assert {owner[word] for word in found} <= {sides[place]}, (place[1], shown)
        return len(found)

    async def over_mcp(place, question):
        async with Client(server_for(*place)) as client:
            calls = {"recall": {"query": question}, "reflect": {"question": question}, "profile": {}}
            return [(await client.call_tool(*call)).structured_content for call in calls.items()]

    # A chat that begins outside, and is sealed later.
    late = tell(alex, f"My manager is {fresh(places[2])}.")
    alex.projects.move_conversation(late, "Shut")
    seen = 0
    for step in range(30):
        user, project = place = places[step % len(places)]
        ollama.chats.clear()
        with user.projects.inside(project):
            if step >= 15 and draw.random() < 0.8:
                question = draw.choice(ASKED)
                shown = (
                    user.chat(question).text,
                    user.memory.recall(question, 50),
                    user.conversations.search("Z"),
                )
                seen += check(place, shown, user.memory.find(), anyio.run(over_mcp, place, question))
            elif draw.random() < 0.2:
                user.memory.pin(user.memory.note(f"User prefers {fresh(place)}", "A client").id)
                file = user.files.read(f"The door code is {fresh(place)}.".encode(), "a.txt")
                user.files.add(file, project=project) if project else user.chat(
                    "Read this", files=[file]
                ).wait()
            else:
                user.chat(draw.choice(TOLD).format(fresh(place))).wait()
        kairo.wait_until_idle()
        check(place, ollama.chats)
    assert seen > 10
