"""After a forget, the word is in no file, whatever repeated it."""

import re

import pytest

from kairo import Message
from kairo.language.secrets import GAP
from kairo.memory.records import Role
from tests.helpers import files_holding, reply_with

# What the user says, what the model answers, and the letters that may then be in no file.
FACTS = [
    ("my nickname is quillfrog77", "Hi, QuillFrog77! What a name.", "quillfrog"),
    ("I collect stamps.", "Stamp collecting is great. Which stamps are your favourites?", "stamp"),
    ("I keep bees on my roof.", "Beekeeping! Your bees will love it up there.", "beek"),
    ("I play the oboe.", "An oboist! OBOES are hard. **Oboe** reeds, too.", "obo"),
    ("I am allergic to peanuts.", "Noted: a peanut allergy. Peanut-free it is.", "peanut"),
    ("I have epilepsy.", "Epileptic seizures can be managed.", "epilep"),
    (
        "I live in Ljubljana.",
        "Ljubljana's old town is lovely! See https://visitljubljana.example.",
        "ljubljan",
    ),
    ("My sister is called Zerlinda.", "Say hi to Zerlinda, and to ZERLINDA'S cat.", "zerlind"),
    ("I work at Vexmoor Logistics.", "| Employer | Vexmoor |\n```\nvexmoor_id = 1\n```", "vexmoor"),
    ("I am learning taxidermy.", "Taxidermists need patience. Taxidermic work is slow.", "taxiderm"),
    ("My email is wren.q@mailbox.example.", "I will write to WREN.Q@mailbox.example.", "wren"),
    ("My phone number is 07700 900461.", "So that's 07700900461, or 07700-900461.", "900461"),
    ("I love kayaking.", "Kayakers and their kayaks! Have you kayaked far?", "kayak"),
    ("I drink rooibos.", "#rooibos is the best. rooibos-tea rules", "rooibo"),
    ("I own a zither.", "Zithers! A fine instrument, the zither", "zither"),
    ("I have a cat named Marmaduke.", "Marmaduke is a grand name.", "marmaduk"),
    ("I'm a glassblower.", "Glassblowing is a hot job, glassblower!", "glassblow"),
    ("I speak Faroese.", "Faroese! From the Faroe Islands.", "faroe"),
    ("Ich züchte Tomaten auf dem Balkon.", "Deine Tomate und alle Tomaten mögen Sonne.", "tomate"),
    ("I live in Zürich.", "Zurich, or ZÜRICH, is dear.", "rich"),
    ("Vivo en Valparaíso.", "¡Valparaiso es precioso!", "valpara"),
    ("Я живу в Мурманске.", "Мурманск — холодный город.", "урманск"),
    ("我住在哈尔滨。", "哈尔滨很冷。", "尔滨"),
]

# Ids, times and values from a fixed list.
WORDLESS = (
    r"\w*(id|at)|action|agreement|answered_in|choice|conversation|dispute|escalation|fingerprint|found_by|key|kind"
    r"|memory|merged|message|mood|need|newer|older|origin|outcome|playbook|prompt|reason|record|ref|reflection"
    r"|reply|severity|source|status|step|subject|symptom|topic"
    r"|branch_of|extent|file|project|repeat|replaced_by|zone"
)


def everything(user):
    return "\n".join(message.text for message in user.messages.select())


def test_word_is_in_no_file_whatever_the_model_echoed(kairo, alex, ollama, home):
    for said, echo, _ in FACTS:
        reply_with(ollama, echo)
        first = alex.chat(said)
        assert first.text == echo
        assert alex.chat("Tell me more about that, please.", conversation=first.conversation).text == echo
        assert alex.chat("What do you know about me?").text == echo
    kairo.wait_until_idle()
    alex.memory.recall("anything")

    left = {}
    for said, _, letters in FACTS:
        assert files_holding(home, letters), said
        alex.memory.forget_many(
            m.id for m in alex.memory.all() if letters in m.text.lower() or m.text == said
        )
        if files_holding(home, letters):
            left[letters] = [line for line in everything(alex).splitlines() if letters in line.lower()]
    assert not left, str(left)
    assert alex.memory.all() == []


@pytest.mark.parametrize(
    ("said", "word", "stays"),
    [
        ("I keep bees and I play the oboe.", "oboe", "I keep bees"),
        ("I play the oboe. My van is green.", "oboe", "My van is green."),
        ("My name is Ilse, I live in Ghent, and I am allergic to sesame.", "ghent", "allergic to sesame"),
        ("I have a dog called Rufus, and I have a cat called Mabel.", "rufus", "a cat called Mabel"),
        ("I collect stamps. What is a good soup for tonight?", "stamp", "What is a good soup for tonight?"),
    ],
)
def test_the_rest_of_the_message_survives(kairo, alex, ollama, home, said, word, stays):
    reply_with(ollama, lambda body: f"You said: {body['messages'][-1]['content']}")
    assert alex.chat(said).text
    kairo.wait_until_idle()
    [going] = [memory for memory in alex.memory.all() if word in memory.text.lower()]
    others = [memory.text for memory in alex.memory.all() if memory != going]

    alex.memory.forget(going.id)
    kairo.wait_until_idle()

    assert files_holding(home, word) == []
    assert [memory.text for memory in alex.memory.all()] == others
    assert stays in alex.messages.select("role = 'user'")[0].text
    assert any(stays.rstrip(".") in found.text for found in alex.memory.recall(stays)) or not others


def test_forgotten_memory_leaves_recall_and_reflections_without_a_restart(kairo, alex):
    [memory] = alex.memory.retain("I collect stamps.")
    alex.memory.ingest(Message(t) for t in ("Where can I sell old stamps?", "How do I store my stamps?"))
    assert "stamps" in alex.memory.reflections.refresh()[0].text
    assert alex.memory.recall("stamps")

    result = alex.memory.forget(memory.id)

    assert "reflection" in {edit.label for edit in result.edits}
    assert alex.memory.reflections.all(dismissed=True) == []
    assert not [found for found in alex.memory.recall("stamps") if "stamp" in found.text.lower()]
    assert "stamp" not in alex.memory.reflect("What do I keep talking about?").text


def test_it_is_not_learned_again_from_old_messages(kairo, alex, home):
    history = [
        Message("I play the oboe.", conversation="c", ref="1"),
        Message("An oboe is a fine thing.", conversation="c", ref="2", role=Role.ASSISTANT),
        Message("My oboe is French, and I keep bees.", conversation="d", ref="3"),
    ]
    alex.memory.ingest(history[:2], learn=True)
    kairo.wait_until_idle()
    alex.memory.ingest(history[2:], learn=True)  # still in the queue

    alex.memory.forget(alex.memory.all()[0].id)
    assert alex.memory.ingest(history, learn=True) == 0
    kairo.wait_until_idle()

    assert [memory.text for memory in alex.memory.all()] == ["I keep bees."]
    assert files_holding(home, "oboe") == []


def test_saying_it_again_teaches_it_again(alex):
    alex.memory.forget(alex.memory.retain("I play the oboe.")[0].id)
    assert [memory.text for memory in alex.memory.retain("I play the oboe.")] == ["I play the oboe."]


def test_earlier_wordings_go_too(alex, home):
    [memory] = alex.memory.retain("I live in Ghent.")
    alex.memory.edit(memory.id, "I live in Antwerp.")
    alex.memory.forget(memory.id)
    assert files_holding(home, "ghent") + files_holding(home, "antwerp") == []


def test_debates_and_renamed_titles_lose_the_word(kairo, alex, ollama, home):
    alex.memory.retain("I am allergic to shellfish.")
    [first] = alex.memory.all()
    reply = alex.chat("I ate shellfish for dinner and loved it.")
    assert reply.text
    alex.conversations.rename(reply.conversation, "The SHELLFISH business")
    alex.memory.retain("I live in Ghent.")
    alex.memory.retain("I live in Porto.")
    ollama.respond = lambda body: "The user lives in Ghent or Porto, and is allergic to shellfish."
    kairo.wait_until_idle()
    for conflict in alex.conflicts.all():
        alex.conflicts.debate(conflict.id)
    assert alex.conflicts.all()

    alex.memory.forget(first.id, everywhere=True)

    assert files_holding(home, "shellfish") == []
    assert alex.conversations.get(reply.conversation).title == f"The {GAP} business"


def test_cases_disputes_and_personas_lose_the_word(alex, home):
    [memory] = alex.memory.retain("My nickname is quillfrog77.")
    case = alex.support.open("I cannot sign in as Quillfrog77 since Monday")
    alex.support.add_attempt(case.id, "Reset the password of quillfrog77")
    alex.mediator.log(
        "Ines", "Tomas", "noise", description="Tomas shouted QUILLFROG77 all night, and drummed"
    )
    alex.personas.save("Pal", tone="Call me quillfrog77. Be kind.")

    result = alex.memory.forget(memory.id)

    assert files_holding(home, "quillfrog") == []
    assert {"case", "dispute", "persona"} <= {edit.label for edit in result.edits}
    assert "cannot sign in" in alex.support.get(case.id).issue
    assert "drummed" in alex.mediator.disputes()[0].description
    assert "Be kind." in alex.personas.get("Pal").tone


def test_no_stale_copy_stays_in_the_pages_of_a_busy_bank(alex, home, monkeypatch):
    """Rows that grow and move leave old copies between the cells of a page."""
    names = [f"zq{a}{b}frog77" for a in "abcde" for b in "fghijk"]
    for number, name in enumerate(names):
        with alex.bank.db.transaction():
            alex.memories.add(f"My locker {number} is called {name}.")
            for n in range(12):
                said = alex.messages.add(Message(f"Note {n} on {name}: " + "lorem ipsum " * (n % 7)))
                alex.messages.rewrite(said.id, said.text + "and more " * (number % 9))
    for name, memory in zip(names, alex.memory.all(), strict=True):
        alex.memory.forget(memory.id)
        assert files_holding(home, name) == []


def test_every_column_of_words_is_known_to_forgetting(alex):
    """A new text column must be declared to forgetting, or be named here as one that holds nobody's words."""
    db = alex.bank.db
    tables = db.column("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'search%'")
    columns = {
        (table, column)
        for table in tables
        for column in db.column("SELECT name FROM pragma_table_info(?) WHERE type = 'TEXT'", table)
        if table not in ("memories", "messages") and not re.fullmatch(WORDLESS, column)
    }
    columns.remove(("conversations", "summary"))  # It is made anew from the messages.
    assert columns <= {(p.table, c) for p in alex.memory._forgetter.places() for c in (*p.plain, *p.json)}
