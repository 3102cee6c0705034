"""The scripted server, speaking OpenAI's protocol as llama.cpp, vLLM and LM Studio do."""

import itertools
import json

from tests.fake_ollama import FakeOllama, Handler


class FakeOpenAI(FakeOllama):
    def __init__(self, models=("scripted",), owner="llamacpp"):
        super().__init__(models)
        self.handler = _Handler
        self.owner = owner
        self.window = 8192
        self.reasoning_field = "reasoning_content"  # None leaves the reasoning in the answer


class _Handler(Handler):
    def _v1_models(self, body):
        told = {"max_model_len": self.fake.window} if self.fake.owner == "vllm" else {}
        self._send({"data": [{"id": name, "owned_by": self.fake.owner, **told} for name in self.fake.models]})

    def _props(self, body):
        told = {"default_generation_settings": {"n_ctx": self.fake.window}}
        self._send(*((told, 200) if self.fake.owner == "llamacpp" else ({}, 404)))

    def _api_v0_models(self, body):
        told = {
            "data": [{"id": name, "loaded_context_length": self.fake.window} for name in self.fake.models]
        }
        self._send(*((told, 200) if self.fake.owner == "organization_owner" else ({}, 404)))

    def _v1_chat_completions(self, body):
        def event(reason=None, **delta):
            choice = {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": reason}
            return {"id": "1", "object": "chat.completion.chunk", "model": body["model"], "choices": [choice]}

        self.fake.chats.append(body)
        script, field = self.fake._script_for(body), self.fake.reasoning_field
        thoughts, pieces, reason = self._output(script, body.get("max_tokens"), aloud=field is None)
        events = itertools.chain(
            (event(**{field: thought}) for thought in thoughts), (event(content=piece) for piece in pieces)
        )
        timings = {"prompt_n": 100, "prompt_ms": 100_000 / (self.fake.speed or 50)}
        self._stream(script, events, lambda: event(reason) | {"timings": timings} if reason else None)

    def _send(self, payload, status=200):
        super()._send({"error": {"message": payload["error"]}} if "error" in payload else payload, status)

    def _chunk(self, payload):
        payload = {"error": {"message": payload["error"]}} if "error" in payload else payload
        data = f"data: {json.dumps(payload)}\n\n".encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
