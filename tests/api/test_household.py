"""Twenty users at once, and nothing of one reaching another."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor

from streamlit.testing.v1 import AppTest

from kairo.paths import PAGES_DIR
from tests.api.helpers import events, ok, operations, refused
from tests.fake_ollama import Script
from tests.helpers import eventually, replies, reply_with

USERS = 20
MARKS = [f"quillfrog{number:02}" for number in range(USERS)]
BODIES = {
    "/cases/{case}/attempts": {"fix": "Restart it"},
    "/attempts/{attempt}": {"outcome": "worked"},
    "/conflicts/{conflict}/resolve": {"choice": "older"},
    "/messages/{message}/edit": {"text": "Hi"},
    "/conversations/{conversation}/move": {"project": None},
    "/memories/{memory}/move": {"project": None},
}
MEMORY_TABS = ("Memories", "Reflections", "Conflicts", "Graph", "Timeline")


def marks(anything):
    return set(re.findall(r"quillfrog\d\d", str(anything).lower()))


def live(api, mark, start):
    """One user's evening. It returns the id of each kind of record that it left."""
    start.wait()
    said = f"My nickname is {mark}."
    name, done = list(events(api.post("/chat", json={"text": said}).iter_lines()))[-1]
    assert (name, done.get("complete"), done.get("warning"), marks(done)) == ("done", True, None, {mark}), (
        done
    )
    asked = {"model": "friendly", "messages": [{"role": "user", "content": "What is my nickname?"}]}
    assert marks(ok(api.post("/v1/chat/completions", json=asked))["choices"]) == {mark}
    for text in (f"I live in Ghent with {mark}.", "I moved to Porto."):
        memory = ok(api.post("/memories", json={"text": text}))
    case = ok(api.post("/cases", json={"issue": f"The wifi {mark} keeps dropping."}))
    dispute = {"person_a": mark, "person_b": "Tomas", "topic": "noise"}
    return {
        "conversation": done["conversation"],
        "message": done["message"],
        "project": ok(api.post("/projects", json={"name": mark}))["id"],
        "file": ok(api.post(f"/files?name=a.txt&project={mark}", content=mark))["id"],
        "reminder": ok(api.post("/reminders", json={"text": mark, "when": "tomorrow"}))["id"],
        "memory": memory["id"],
        "conflict": ok(api.get("/conflicts"))[0]["id"],
        "case": case["id"],
        "attempt": ok(api.post(f"/cases/{case['id']}/suggest"))["id"],
        "dispute": ok(api.post("/disputes", json=dispute))["id"],
        "agreement": ok(api.post("/agreements", json={"text": f"{mark} drums by day"}))["id"],
    }


def drawn(user, page, **address):
    """Everything that a page sends to this user's browser."""
    tab = AppTest.from_file(page, default_timeout=120)
    tab.query_params.update(user=user.id, **address)
    tab.run()
    assert not tab.exception
    assert not tab.error
    return [getattr(element, "proto", "") for element in [*tab.main, *tab.sidebar]]


def test_twenty_users_chat_at_once_and_nothing_crosses(kairo, ollama, connect, caplog):
    # The scripted model repeats every mark in its prompt, so a leak into a prompt would show in the reply.
    reply_with(
        ollama, lambda body: Script(pieces=["Hello", *(f" {m}" for m in marks(body)), "."], delay=0.02)
    )
    users = [kairo.user(f"Person {number}") for number in range(USERS)]
    clients = [connect(user) for user in users]
    listed = operations(clients[0])
    kairo.start_worker()

    with ThreadPoolExecutor(USERS) as pool:
        records = list(pool.map(live, clients, MARKS, [threading.Barrier(USERS)] * USERS))
    eventually(lambda: not any(user.memory.learning() for user in users), seconds=180)
    assert len(replies(ollama)) == 2 * USERS
    assert all(len(marks(request)) <= 1 for request in ollama.chats)

    for number, (api, mark) in enumerate(zip(clients, MARKS, strict=True)):
        theirs = records[number - 1] | {"model": "nobody"}
        for method, path in listed:
            if "{" in path:
                body = None if method in ("GET", "DELETE") else BODIES.get(path, {})
                refused(api.request(method, path.format(**theirs), json=body), 404)
        refused(api.post("/chat", json={"text": "Hi", "conversation": theirs["conversation"]}), 404)
        own = records[number] | {"model": "friendly"}
        seen = [
            api.get(path.format(**own)).raise_for_status().text for method, path in listed if method == "GET"
        ]
        seen.append(ok(api.post("/search", json={"text": "quillfrog"})))
        seen.append(ok(api.post("/recall", json={"query": f"nickname {MARKS[number - 1]}", "limit": 50})))
        seen.append(ok(api.post("/reflect", json={"question": "What is my nickname?"})))
        assert marks(seen) == {mark}
        assert ok(api.get("/me"))["failed"] == 0
        assert any(mark in memory.text and memory.sources for memory in users[number].memory.all())

    # Each user opens the chat, and the other screens are shared out so that several users see each.
    screens = [(page, {}) for page in sorted(PAGES_DIR.glob("*.py")) if page.stem not in ("chat", "memory")]
    screens += [(PAGES_DIR / "memory.py", {"tab": tab}) for tab in MEMORY_TABS]
    for number, (user, mark) in enumerate(zip(users, MARKS, strict=True)):
        assert marks(drawn(user, PAGES_DIR / "chat.py", chat=records[number - 1]["conversation"])) == {mark}
        page, address = screens[number % len(screens)]
        assert marks(drawn(user, page, **address)) <= {mark}
    assert [record.getMessage() for record in caplog.records if record.levelname == "ERROR"] == []
