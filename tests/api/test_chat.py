import threading

from tests.api.helpers import events, ok, refused
from tests.fake_ollama import Script
from tests.helpers import eventually, last_system, reply_with


def test_a_reply_arrives_while_it_is_written(api, ollama):
    rest = threading.Event()
    reply_with(ollama, Script(pieces=["One\u2028line", "\n\nand more"], hold=rest))
    with api.stream("POST", "/chat", json={"text": "Hello"}) as response:
        assert response.headers["Content-Type"].startswith("text/event-stream")
        stream = events(response.iter_lines())
        seen = [next(stream), next(stream)]
        rest.set()
        (_, start), *pieces, (last, done) = [*seen, *stream]
    assert (last, done["complete"]) == ("done", True)
    assert "".join(piece["text"] for _, piece in pieces) == done["text"] == "One\u2028line\n\nand more"
    saved = ok(api.get(f"/conversations/{start['conversation']}"))["messages"]
    assert [message["id"] for message in saved] == [start["message"], done["id"]]


def test_a_stream_is_framed_by_line_feeds_and_kept_alive_through_a_silence(api, ollama, monkeypatch):
    monkeypatch.setattr("kairo.api.following.KEEP_ALIVE_SECONDS", 0.05)
    rest, sent = threading.Event(), b""
    reply_with(ollama, Script(pieces=["Hé"], hold=rest))
    with api.stream("POST", "/chat", json={"text": "Hello"}) as response:
        for chunk in response.iter_raw():
            if b": waiting" in (sent := sent + chunk):
                rest.set()
    start, text, done, end = sent.decode().replace(": waiting\n\n", "").split("\n\n")
    assert (text, end) == ('event: text\ndata: {"text":"Hé"}', "")
    assert start.startswith("event: start\ndata: {") and done.startswith("event: done\ndata: {")


def test_hanging_up_stops_the_model_and_keeps_the_words_so_far(api, alex, ollama):
    reply_with(ollama, Script(pieces=["Half a "], hold=threading.Event()))
    with api.stream("POST", "/chat", json={"text": "Plan my week"}) as response:
        stream = events(response.iter_lines())
        (_, start), _ = next(stream), next(stream)
    eventually(lambda: ollama.disconnects)
    saved = alex.conversations.messages(start["conversation"])
    assert [(message.text, message.complete) for message in saved] == [
        ("Plan my week", True),
        ("Half a", False),
    ]


def test_what_one_chat_taught_is_given_to_the_next(kairo, api, ollama):
    ok(api.post("/chat", json={"text": "I keep bees on my roof.", "stream": False}))
    assert ok(api.get("/me"))["learning"] == 1
    kairo.wait_until_idle()
    answer = ok(api.post("/chat", json={"text": "Where are my bees?", "stream": False}))
    assert "bees on my roof" in answer["recalled"][0]["text"]
    assert "bees on my roof" in last_system(ollama)


def test_with_the_model_down_the_message_is_saved_and_can_be_answered_later(api, ollama):
    ollama.stop()
    failed = api.post("/chat", json={"text": "Suggest a soup", "stream": False})
    assert "Ollama" in refused(failed, 503)
    path = f"/conversations/{failed.json()['error']['conversation']}"
    name, data = list(events(api.post(f"{path}/regenerate").iter_lines()))[-1]
    assert (name, data["error"]["type"]) == ("error", "model_unavailable")
    ollama.start()
    ok(api.post(f"{path}/regenerate", json={"stream": False}))
    assert [message["text"] for message in ok(api.get(path))["messages"]] == ["Suggest a soup", "Noted."]


def test_off_the_record_and_refused_messages_leave_nothing(api):
    assert (
        ok(api.post("/chat", json={"text": "Psst", "off_record": True, "stream": False}))["text"] == "Noted."
    )
    assert "friendly" in refused(api.post("/chat", json={"text": "Hi", "persona": "nobody"}), 404)
    refused(api.post("/chat", json={"text": "Hi", "conversation": "none"}), 404)
    assert ok(api.get("/conversations")) == []


def test_deleting_a_conversation_can_forget_what_it_taught(kairo, api):
    said = ok(api.post("/chat", json={"text": "I keep bees on my roof.", "stream": False}))
    kairo.wait_until_idle()
    assert ok(api.get("/memories"))["total"] == 1
    ok(api.delete(f"/conversations/{said['conversation']}?forget=true"))
    assert (ok(api.get("/conversations")), ok(api.get("/memories"))["total"]) == ([], 0)
