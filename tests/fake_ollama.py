"""A scripted server that speaks Ollama's HTTP protocol on a free loopback port.

with FakeOllama() as ollama:
    ollama.queue("Hello.", Script(pieces=["Half a "], die=True))
    ollama.respond = lambda body: body["messages"][-1]["content"].upper()

Its mode is one of MODES: two versions of Ollama, and two models that reason whatever they are told.
"""

import contextlib
import hashlib
import itertools
import json
import math
import os
import re
import select
import socket
import socketserver
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler

EMBEDDING_WIDTH = 768
LAYER_BYTES = 4_000_000
MODES = ("0.24", "0.30", "qwen3", "gpt-oss")
# Longer than the answer of any background call may be.
THOUGHT = ["Okay, ", *["musingzz "] * 220, "so."]
_POLL_SECONDS = 0.01
_REASONING_MODELS = {
    "qwen3": {"details": {"family": "qwen3"}, "template": "{{ .Prompt }}<|im_start|>assistant\n<think>\n"},
    "gpt-oss": {"details": {"family": "gptoss"}, "template": "Reasoning: {{ .ThinkLevel }}"},
}


@dataclass
class Script:
    """One answer to /api/chat. For /api/pull and /api/create, only the faults and `hold` apply."""

    pieces: list[str] = field(default_factory=list)
    thinking: str = ""
    delay: float = 0.0  # seconds before each piece
    done_reason: str | None = "stop"  # None ends the stream cleanly with no last line
    die: bool = False  # drop the connection after the pieces
    error: str | None = None  # an error line after the pieces, or the body of a failing status
    status: int = 200
    hold: threading.Event | None = None  # wait for this after the pieces
    endless: bool = False  # repeat the pieces until num_predict, one token each


class FakeOllama:
    def __init__(self, models=("scripted",), mode="0.24"):
        self.mode = mode
        self.authorization = None  # the header that every request must have
        self.loaded = {}  # name -> the options that it is in memory with
        self.loads = 0
        self.speed = None  # tokens of a prompt read in a second, as the timings give it
        self.models = list(models)
        self.details = {}  # name -> extra fields for /api/tags and /api/show
        self.library = []  # names that /api/pull can fetch
        self.pull_scripts = deque()
        self.create_scripts = deque()
        self.respond = lambda body: "Noted."
        self.chats, self.embeds, self.pulls, self.creates = [], [], [], []
        self.requests = []  # (method, path) of everything received
        self.headers = []
        self.blobs = {}
        self.disconnects = 0
        self.port = 0
        self.handler = Handler
        self._cached = ""
        self._queued = deque()
        self._lock = threading.Lock()
        self._server = None

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def queue(self, *items):
        """Answer the next chats with these strings or Scripts, ahead of `respond`."""
        self._queued.extend(items)

    def start(self):
        if self._server is None:
            self._server = _Server(self)
            self.port = self._server.server_address[1]
        return self

    def stop(self):
        """Refuse new connections and cut the open ones, as a crashed server does."""
        server, self._server = self._server, None
        if server is not None:
            server.finish()

    def __enter__(self):
        return self.start()

    def __exit__(self, *exc):
        self.stop()

    def has(self, name):
        return _tagged(name).lower() in {_tagged(model).lower() for model in self.models}

    def load(self, name, options):
        """As in Ollama, other options than the loaded ones cost a reload, and the cached prompt."""
        wanted = {"num_ctx": 4096, "num_batch": 512}
        wanted |= {key: value for key, value in options.items() if key in wanted}
        if self.loaded.get(_tagged(name)) != wanted:
            self.loaded[_tagged(name)], self._cached = wanted, ""
            self.loads += 1

    def timings(self, body):
        """The count includes cached tokens, and the duration does not."""
        prompt = "".join(message.get("content", "") for message in body["messages"])
        read, self._cached = len(prompt) - len(os.path.commonprefix([prompt, self._cached])), prompt  # noqa: RUF071
        timed = {"prompt_eval_duration": int(1e9 * (1 + read // 4) / self.speed)} if self.speed else {}
        return {"prompt_eval_count": len(prompt) // 4, **timed}

    def _script_for(self, body):
        try:
            answer = self._queued.popleft()
        except IndexError:
            answer = self.respond(body)
        return Script(pieces=re.findall(r"\s*\S+|\s+", answer)) if isinstance(answer, str) else answer


def embed(model, text):
    vector = [0.0] * EMBEDDING_WIDTH
    for word in re.findall(r"\w+", text.casefold()) or [""]:
        digest = hashlib.sha256(f"{_tagged(model)} {word}".encode()).digest()
        vector[int.from_bytes(digest[:4]) % EMBEDDING_WIDTH] += 1.0
    length = math.hypot(*vector)
    return [value / length for value in vector]


def _tagged(name):
    return name if ":" in name.rpartition("/")[2] else f"{name}:latest"


class _Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    request_queue_size = 128

    def __init__(self, fake):
        super().__init__(("127.0.0.1", fake.port), fake.handler)
        self.fake = fake
        self.stopping = threading.Event()
        self._connections = set()
        self._thread = threading.Thread(target=self.serve_forever, args=(_POLL_SECONDS,), daemon=True)
        self._thread.start()

    def process_request(self, request, client_address):
        self._connections.add(request)
        super().process_request(request, client_address)

    def shutdown_request(self, request):
        self._connections.discard(request)
        super().shutdown_request(request)

    def finish(self):
        self.stopping.set()
        self.shutdown()
        self._thread.join()
        for connection in self._connections.copy():
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def handle(self):
        self.fake = self.server.fake
        with contextlib.suppress(OSError):
            self.handle_one_request()
        self.close_connection = True

    def _route(self):
        self.fake.requests.append((self.command, self.path))
        data = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        self.fake.headers.append(dict(self.headers))
        if self.fake.authorization not in (None, given := self.headers.get("Authorization")):
            return self._send({"error": f"{given} is not authorized"}, 401)
        if self.path.startswith("/api/blobs/"):
            return self._blob(self.path.rpartition("/")[2], data)
        route = getattr(self, self.path.replace("/", "_"), None)
        if route is None:
            return self._send({"error": "404 page not found"}, 404)
        body = json.loads(data or b"{}")
        if self.path == "/api/chat":
            self.fake.chats.append(body)
        if self.path in {"/api/chat", "/api/embed", "/api/show"} and not self.fake.has(body["model"]):
            return self._send({"error": f"model '{body['model']}' not found"}, 404)
        try:
            return route(body)
        except ConnectionError:
            if not self.server.stopping.is_set():
                with self.fake._lock:
                    self.fake.disconnects += 1
            return None

    do_GET = do_POST = do_HEAD = _route

    def _api_version(self, body):
        self._send({"version": "0.30.0" if self.fake.mode == "0.30" else "0.24.0"})

    def _api_ps(self, body):
        loaded = self.fake.loaded.items()
        self._send({"models": [{"name": name, "context_length": held["num_ctx"]} for name, held in loaded]})

    def _api_tags(self, body):
        models = [
            {"name": _tagged(name), "model": _tagged(name), "size": LAYER_BYTES, **self._details(name)}
            for name in self.fake.models
        ]
        self._send({"models": models})

    def _api_show(self, body):
        shown = {
            "capabilities": ["embedding" if "embed" in body["model"] else "completion"],
            "model_info": {},
        }
        if reasoning := _REASONING_MODELS.get(self.fake.mode):
            shown |= {"capabilities": [*shown["capabilities"], "thinking"], **reasoning}
        self._send(shown | self._details(body["model"]))

    def _details(self, name):
        return {_tagged(key): value for key, value in self.fake.details.items()}.get(_tagged(name), {})

    def _api_embed(self, body):
        self.fake.embeds.append(body)
        texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
        self._send({"model": body["model"], "embeddings": [embed(body["model"], text) for text in texts]})

    def _api_chat(self, body):
        def line(content="", thinking="", **rest):
            message = {"role": "assistant", "content": content} | ({"thinking": thinking} if thinking else {})
            stamp = "2026-01-01T00:00:00Z"
            return {"model": body["model"], "created_at": stamp, "message": message, "done": False} | rest

        if not body.get("messages"):
            return self._send(line(done=True, done_reason="load"))
        options = body.get("options") or {}
        self.fake.load(body["model"], options)
        script = self.fake._script_for(body)
        # Told not to think, Qwen does so in its answer.
        aloud = self.fake.mode == "qwen3" and not body.get("think")
        thoughts, pieces, reason = self._output(script, options.get("num_predict"), aloud=aloud)
        ending = {"done": True, "done_reason": reason, **self.fake.timings(body)}
        lines = itertools.chain((line(thinking=thought) for thought in thoughts), map(line, pieces))
        return self._stream(script, lines, lambda: line(**ending) if reason else None)

    def _output(self, script, limit, *, aloud):
        """The reasoning, the answer and why they end. Reasoning spends the limit too."""
        limit = limit if limit and limit > 0 else None
        thoughts = [script.thinking] if script.thinking else THOUGHT * (self.fake.mode in _REASONING_MODELS)
        pieces, reason = script.pieces, script.done_reason
        if script.endless:
            pieces, reason = (
                itertools.islice(itertools.cycle(pieces), limit and max(0, limit - len(thoughts))),
                "length",
            )
        if thoughts and limit and len(thoughts) >= limit:
            thoughts, pieces, reason = thoughts[:limit], [], "length"
        elif aloud:
            thoughts = [*thoughts, "\n</think>", "\n\n"]
        # Several tokens to a line, as Ollama sends them when it is ahead of its client.
        thoughts = ["".join(thoughts[start : start + 60]) for start in range(0, len(thoughts), 60)]
        pieces = self._paced(pieces, script.delay)
        return ([], itertools.chain(thoughts, pieces), reason) if aloud else (thoughts, pieces, reason)

    def _api_pull(self, body):
        name = body["model"]
        self.fake.pulls.append(name)
        script = self.fake.pull_scripts.popleft() if self.fake.pull_scripts else Script()
        lines = [{"status": "pulling manifest"}]
        if name in self.fake.library:
            layer = {"status": "pulling 0a1b", "digest": "sha256:0a1b", "total": LAYER_BYTES}
            lines += [layer, layer | {"completed": LAYER_BYTES // 2}]
        else:
            script = Script(error="pull model manifest: file does not exist")
        self._stream(script, lines, lambda: self._install(name))

    def _api_create(self, body):
        self.fake.creates.append(body)
        script = self.fake.create_scripts.popleft() if self.fake.create_scripts else Script()
        if not set(body.get("files", {}).values()) <= set(self.fake.blobs):
            script = Script(error="blob not found")
        elif self.fake.mode == "0.30" and body.get("quantize"):
            script = Script(error="unsupported quantize type")
        elif self.fake.mode == "0.30" and any(
            self.fake.blobs[d][:4] != b"GGUF" for d in body["files"].values()
        ):
            script = Script(error="only GGUF files are supported")
        self._stream(script, [{"status": "converting model"}], lambda: self._install(body["model"]))

    def _install(self, name):
        if not self.fake.has(name):
            self.fake.models.append(name)
        return {"status": "success"}

    def _blob(self, digest, data):
        if self.command == "HEAD":
            return self._begin(200 if digest in self.fake.blobs else 404, {"Content-Length": "0"})
        if digest != f"sha256:{hashlib.sha256(data).hexdigest()}":
            return self._send({"error": "digest mismatch"}, 400)
        self.fake.blobs[digest] = data
        return self._begin(201, {"Content-Length": "0"})

    def _stream(self, script, lines, last):
        if script.status != 200:
            self._wait_for(script.hold)
            self._refuse(script)
            return
        self._begin(200, {"Content-Type": "application/x-ndjson", "Transfer-Encoding": "chunked"})
        for line in lines:
            self._chunk(line)
        self._wait_for(script.hold)
        if script.die:
            return
        if ending := {"error": script.error} if script.error else last():
            self._chunk(ending)
        self.wfile.write(b"0\r\n\r\n")

    def _paced(self, pieces, delay):
        for piece in pieces:
            self._watch_client(delay)
            yield piece

    def _wait_for(self, event):
        while event is not None and not event.is_set():
            self._watch_client(_POLL_SECONDS)

    def _watch_client(self, seconds):
        # The request has been read in full, so a readable socket means that it was closed.
        if select.select([self.connection], [], [], seconds)[0]:
            raise ConnectionResetError

    def _refuse(self, script):
        self._send(
            {"error": script.error or "scripted failure"}, 500 if script.status == 200 else script.status
        )

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in (headers | {"Connection": "close"}).items():
            self.send_header(name, value)
        self.end_headers()

    def _send(self, payload, status=200):
        data = json.dumps(payload).encode()
        self._begin(status, {"Content-Type": "application/json", "Content-Length": str(len(data))})
        self.wfile.write(data)

    def _chunk(self, payload):
        data = json.dumps(payload).encode() + b"\n"
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
