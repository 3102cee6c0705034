from kairo.errors import InvalidInputError
from kairo.memory.store.memories import MemoryStore
from tests.api.helpers import ok, refused
from tests.helpers import files_holding


def test_a_memory_is_retained_recalled_changed_and_forgotten(api, home):
    [memory] = ok(api.post("/retain", json={"text": "My nickname is quillfrog77."}))["memories"]
    path = f"/memories/{memory['id']}"
    assert ok(api.post("/recall", json={"query": "my nickname"}))["results"][0]["id"] == memory["id"]
    assert memory["id"] in [node["id"] for node in ok(api.get("/graph"))["nodes"]]
    edited = ok(api.patch(path, json={"text": "My nickname is quillfrog77 online.", "pinned": True}))
    assert ok(api.get("/memories", params={"search": "online", "pinned": True}))["memories"] == [edited]
    history = ok(api.get(f"{path}/history"))
    assert [change["action"] for change in history["changes"]] == ["learned", "edited", "pinned"]
    assert ok(api.post(f"{path}/archive"))["status"] == "archived"
    assert ok(api.post(f"{path}/restore"))["status"] == "active"
    assert ok(api.delete(f"{path}?preview=true"))["edits"]
    ok(api.get(path))
    ok(api.delete(path))
    refused(api.get(path), 404)
    assert not files_holding(home, "quillfrog77")


def test_retain_says_when_learning_failed(api, monkeypatch):
    def refuse(*_, **__):
        raise InvalidInputError("No good.")

    monkeypatch.setattr(MemoryStore, "add", refuse)
    retained = ok(api.post("/retain", json={"text": "I keep bees on my roof."}))
    assert retained["memories"] == []
    assert retained["problem"]
    assert ok(api.get("/me"))["failed"] == 1


def test_ingest_and_recall_work_with_the_model_down(api, ollama):
    ollama.stop()
    message = {"text": "The hive is on the roof.", "ref": "n1", "conversation": "notes/2026"}
    assert [ok(api.post("/ingest", json={"messages": [message]}))["added"] for _ in range(2)] == [1, 0]
    assert ok(api.post("/recall", json={"query": "hive"}))["results"][0]["ref"] == "n1"
    assert len(ok(api.get("/conversations/notes/2026"))["messages"]) == 1
    assert ok(api.post("/retain", json={"text": "I play the oboe."}))["memories"]


def test_reflect_cites_its_evidence(api):
    memory = ok(api.post("/memories", json={"text": "I keep bees on my roof."}))
    answer = ok(api.post("/reflect", json={"question": "What do I do with bees?"}))
    assert "[1]" in answer["text"]
    assert memory["id"] in [evidence["id"] for evidence in answer["evidence"]]


def test_a_conflict_is_debated_resolved_and_undone(api, ollama):
    for text in ("I live in Ghent.", "I moved to Porto."):
        ok(api.post("/retain", json={"text": text}))
    [conflict] = ok(api.get("/conflicts"))
    path = f"/conflicts/{conflict['id']}"
    assert ok(api.post(f"{path}/undo"))["status"] == "open"
    ollama.queue(
        "Ghent was said first.", "Porto is a move.", '{"verdict": "keep", "note": 1, "reason": "A move."}'
    )
    debated = ok(api.post(f"{path}/debate"))
    assert (debated["status"], debated["proposal"]["choice"]) == ("open", "newer")
    assert "choice" in refused(api.post(f"{path}/resolve", json={"choice": "mine"}), 400)
    settled = ok(api.post(f"{path}/resolve", json={"choice": "older"}))
    assert (settled["older"]["status"], settled["newer"]["status"]) == ("active", "superseded")
    assert ok(api.get("/conflicts?status=open")) == []


def test_a_case_is_followed_to_its_end(api):
    case = ok(api.post("/cases", json={"issue": "My wifi keeps dropping."}))
    path = f"/cases/{case['id']}"
    ok(api.post(f"{path}/attempts", json={"fix": "Restart the router"}))
    step = ok(api.post(f"{path}/suggest"))
    marked = ok(api.patch(f"/attempts/{step['id']}", json={"outcome": "failed"}))
    assert [attempt["outcome"] for attempt in marked["attempts"]] == ["failed", "failed"]
    assert ok(api.post(f"{path}/escalate"))["status"] == "escalated"
    assert "restart the router" in ok(api.get(f"{path}/handoff"))["text"].lower()
    assert ok(api.post(f"{path}/resolve", json={"resolution": "A new cable"}))["resolution"] == "A new cable"
    assert ok(api.get("/cases?status=open")) == []
    assert ok(api.post(f"{path}/reopen"))["reopened"] == 1
    ok(api.delete(path))
    assert ok(api.get("/cases")) == []


def test_disputes_are_logged_and_give_advice(api):
    entry = {"person_a": "Ines", "person_b": "Tomas", "topic": "noise"}
    logged = [ok(api.post("/disputes", json=entry | {"at": at})) for at in ("2026-03-02", "2026-03-09T00:00")]
    assert [dispute["timed"] for dispute in logged] == [False, True]
    path = f"/disputes/{logged[0]['id']}"
    assert ok(api.patch(path, json={"severity": "high"})) == logged[0] | {"severity": "high"}
    assert len(ok(api.get("/disputes", params={"person": ["Tomas", "Ines"]}))) == 2
    assert ok(api.get("/disputes/patterns"))["total"] == 2
    assert ok(api.get("/disputes/advice"))["recommendations"]
    agreement = ok(api.post("/agreements", json={"text": "Quiet after ten", "topic": "noise"}))
    assert [outcome["agreement"]["id"] for outcome in ok(api.get("/agreements"))] == [agreement["id"]]
    ok(api.delete(f"/agreements/{agreement['id']}"))
    ok(api.delete(path))
    assert (ok(api.get("/disputes")), ok(api.get("/agreements"))) == (logged[1:], [])
