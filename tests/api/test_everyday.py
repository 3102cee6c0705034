import pytest

from kairo.limits import MAX_FILE_BYTES
from tests.api.helpers import ok, refused
from tests.everyday.documents import FACT, pages, pdf
from tests.helpers import last_prompt, reply_with, stored

WRAPPED = """### Task:
Use the context to reply, and cite with [id] only where a <source> tag has an id.

<context>
<source id="1" name="diary.txt">I live in Zagora. The ferry leaves at 06:40.</source>
</context>
"""
OWN = "I keep bees. When does the ferry leave?"


def test_a_file_is_uploaded_attached_and_its_message_edited_and_found(api, ollama):
    reply_with(ollama, "It is 85 euros.")
    file = ok(api.post("/files?name=rules.pdf", content=pdf(pages(5, {4: FACT}))))
    first = ok(api.post("/chat", json={"text": "locker depost?", "files": [file["id"]], "stream": False}))
    again = ok(
        api.post(f"/messages/{first['message']}/edit", json={"text": "locker deposit?", "stream": False})
    )
    assert "rules.pdf, page 4" in again["text"]
    assert ok(api.get(f"/messages/{again['message']}/versions"))[0][0]["text"] == "locker depost?"
    assert ok(api.post("/search", json={"text": "locker"}))[0]["message"] == again["message"]
    assert "Attached: rules.pdf" in api.get(f"/markdown/{first['conversation']}").text
    assert "already" in refused(api.post("/chat", json={"text": "Hi", "files": [file["id"]]}), 400)
    assert "scanned" in refused(api.post("/files?name=a.pdf", content=pdf([""])), 400)
    assert "25 MB" in refused(api.post("/files?name=a.txt", content=bytes(MAX_FILE_BYTES + 1)), 413)
    ok(api.delete(f"/files/{file['id']}"))
    assert ok(api.get("/files")) == []


def test_projects_and_reminders(api):
    project = ok(api.post("/projects", json={"name": "Work", "sealed": True}))
    [memory] = ok(api.post("/retain", json={"text": "My editor is Vim.", "project": "Work"}))["memories"]
    assert memory["project"] == project["id"]
    assert ok(api.post("/recall", json={"query": "editor"}))["results"] == ok(api.get("/conversations")) == []
    [chat] = ok(api.get("/conversations?project=Work"))
    ok(api.post(f"/conversations/{chat['id']}/move", json={"project": None}))
    assert ok(api.get("/memories?project="))["total"] == 1
    assert "already" in refused(api.post("/projects", json={"name": " work"}), 400)

    made = ok(
        api.post("/reminders", json={"text": "pay", "when": "2090-01-02T10:00:00Z", "repeat": "monthly"})
    )
    assert ok(api.post(f"/reminders/{made['id']}/done"))["due_at"].startswith("2090-02")
    assert "SUMMARY:pay" in api.get("/calendar.ics").text and ok(api.get("/reminders?due=true")) == []
    assert "cannot read" in refused(api.post("/reminders", json={"text": "pay", "when": "whenever"}), 400)


@pytest.mark.parametrize(
    "messages",
    [
        [("user", f"{WRAPPED}\n<user_query>\n{OWN}\n</user_query>\n")],
        [("user", f"{WRAPPED}\n<user_query>\n{OWN}\n</user_query>\n\n{OWN}")],
        [("user", f"{WRAPPED}\n{OWN}")],
        [("system", f"{WRAPPED}\n<user_query>\n{OWN}\n</user_query>"), ("user", OWN)],
    ],
)
def test_a_turn_that_open_webui_wraps_with_documents_is_a_normal_one(api, kairo, alex, ollama, messages):
    asked = {"model": "friendly", "messages": [{"role": role, "content": text} for role, text in messages]}
    chat = ok(api.post("/v1/chat/completions", json=asked))["kairo_conversation"]
    assert alex.conversations.messages(chat)[0].text == OWN and "06:40" in last_prompt(ollama)
    kairo.wait_until_idle()
    assert stored(alex) == ["I keep bees."] and not alex.files.all()


def test_a_disputes_time_in_epoch_seconds_is_that_time(api, alex):
    sent = {"person_a": "Ana", "person_b": "Ben", "topic": "dishes", "severity": "low", "at": "1767261600"}
    ok(api.post("/disputes", json=sent))
    assert alex.mediator.disputes()[0].at.timestamp() == 1767261600
