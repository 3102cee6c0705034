"""A loopback stand-in for the Hugging Face routes that an import uses."""

import hashlib
import json
import threading
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.setup.tiny_model import CONFIG, TENSORS, TOKENIZER, safetensors

CHATML = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>{% endfor %}"
WEIGHTS = safetensors(TENSORS)


def model_files(template=CHATML, **config):
    return {
        "README.md": b"About the model",
        "config.json": json.dumps(CONFIG | config).encode(),
        "model.safetensors": WEIGHTS,
        "pytorch_model.bin": b"the same weights again",
        "tokenizer.json": json.dumps(TOKENIZER).encode(),
        "tokenizer_config.json": json.dumps({"chat_template": template}).encode(),
    }


class FakeHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos = {}
        self.served = []  # (file name, first byte)
        self.cuts = deque()  # for each next request for weights, the bytes sent before the connection drops
        self.honours_ranges = True
        self.garbles = False
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *exc):
        self.shutdown()
        self.server_close()

    def weight_requests(self):
        return [start for name, start in self.served if name.endswith(".safetensors")]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        hub, parts = self.server, self.path.partition("?")[0].strip("/").split("/")
        is_listing = parts[0] == "api"
        files = hub.repos.get("/".join(parts[2:4] if is_listing else parts[:2]))
        if files is None:
            return self._send(404, b"{}")
        if is_listing and "tree" not in parts:
            return self._send(200, json.dumps({"id": "/".join(parts[2:4])}).encode())
        if is_listing:
            return self._send(200, json.dumps([_entry(*file) for file in files.items()]).encode())
        name, data, cut = parts[-1], files[parts[-1]], None
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if hub.honours_ranges else 0
        hub.served.append((name, start))
        if name.endswith(".safetensors"):
            data = data[::-1] if hub.garbles else data
            cut = hub.cuts.popleft() if hub.cuts else None
        return self._send(206 if start else 200, data[start:], cut)

    def _send(self, status, data, cut=None):
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(data[:cut])


def _entry(name, data):
    sha256 = hashlib.sha256(data).hexdigest()
    entry = {"type": "file", "path": name, "size": len(data), "oid": sha256[:40]}
    if name.endswith((".safetensors", ".gguf")):
        entry["lfs"] = {"oid": sha256, "size": len(data), "pointerSize": 134}
    return entry
