"""The Ollama prompt template that matches a Hugging Face model's chat format.

Hugging Face templates are Jinja and Ollama's are Go, so the format is recognised by its markers.
A wrong template gives fluent nonsense, which is why an unknown one is refused.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class ChatFormat:
    name: str
    markers: tuple[str, ...]
    template: str
    stop: tuple[str, ...]


def _turns(turn: str, opening: str) -> str:
    body = turn.replace("ROLE", "{{ .Role }}").replace("TEXT", "{{ .Content }}")
    return "{{- range .Messages }}" + body + "{{ end }}" + opening


_CHATML = _turns("<|im_start|>ROLE\nTEXT<|im_end|>\n", "<|im_start|>assistant\n")
_CHATML_STOP = ("<|im_end|>", "<|im_start|>")
# An empty thought is how these models are told not to think aloud.
_NO_THOUGHT = "<think>\n\n</think>\n"
_SMOLLM3 = (
    "<|im_start|>system\n## Metadata\n\nReasoning Mode: /no_think\n\n## Custom Instructions\n\n"
    "{{ .System }}\n\n{{ range .Messages }}"
    '{{ if eq .Role "user" }}<|im_start|>user\n{{ .Content }}<|im_end|>\n'
    '{{ else if eq .Role "assistant" }}<|im_start|>assistant\n' + _NO_THOUGHT + "{{ .Content }}<|im_end|>\n"
    "{{ end }}{{ end }}<|im_start|>assistant\n" + _NO_THOUGHT
)

# The first match wins, so a format stands before any whose markers it also holds.
_FORMATS = (
    ChatFormat(
        "Phi-4",
        ("<|im_start|>", "<|im_sep|>"),
        _turns("<|im_start|>ROLE<|im_sep|>TEXT<|im_end|>", "<|im_start|>assistant<|im_sep|>"),
        _CHATML_STOP,
    ),
    ChatFormat("ChatML", ("<|im_start|>", "Reasoning Mode: "), _SMOLLM3, _CHATML_STOP),
    ChatFormat("ChatML", ("<|im_start|>", "enable_thinking"), f"{_CHATML}{_NO_THOUGHT}\n", _CHATML_STOP),
    ChatFormat("ChatML", ("<|im_start|>", "<|im_end|>"), _CHATML, _CHATML_STOP),
    ChatFormat(
        "Llama 3",
        ("<|start_header_id|>", "<|eot_id|>"),
        _turns(
            "<|start_header_id|>ROLE<|end_header_id|>\n\nTEXT<|eot_id|>",
            "<|start_header_id|>assistant<|end_header_id|>\n\n",
        ),
        ("<|eot_id|>", "<|start_header_id|>"),
    ),
    # Gemma has no system role, so the system message becomes a user turn.
    ChatFormat(
        "Gemma",
        ("<start_of_turn>", "<end_of_turn>"),
        _turns(
            '<start_of_turn>{{ if eq .Role "assistant" }}model{{ else }}user{{ end }}\nTEXT<end_of_turn>\n',
            "<start_of_turn>model\n",
        ),
        ("<end_of_turn>",),
    ),
    ChatFormat(
        "Phi-3",
        ("<|user|>", "<|assistant|>", "<|end|>"),
        _turns("<|ROLE|>\nTEXT<|end|>\n", "<|assistant|>\n"),
        ("<|end|>", "<|user|>"),
    ),
)

KNOWN = ", ".join(sorted({known.name for known in _FORMATS}))


def format_of(jinja: str) -> ChatFormat | None:
    return next((known for known in _FORMATS if all(marker in jinja for marker in known.markers)), None)
