"""A model's tokenizer.json, as llama.cpp wants it."""

import json
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from kairo.models.conversion.architecture import Architecture

if TYPE_CHECKING:
    from gguf import GGUFWriter

_BYTE = re.compile(r"<0x[0-9A-F]{2}>")


@dataclass(frozen=True)
class Vocabulary:
    tokenizer: dict[str, Any]  # tokenizer.json
    settings: dict[str, Any]  # tokenizer_config.json
    chat_template: str

    def describe(self, writer: "GGUFWriter", architecture: Architecture) -> None:
        from gguf import TokenType

        model, added = self.tokenizer["model"], self.tokenizer.get("added_tokens") or []
        ids: dict[str, int] = model["vocab"] | {token["content"]: token["id"] for token in added}
        in_bytes = bool(model.get("byte_fallback"))

        # The embedding is often padded to a round size, and each of its rows needs a token.
        tokens = [f"[PAD{number}]" for number in range(architecture.vocab_size)]
        kinds = [TokenType.UNUSED] * len(tokens)
        for text, number in ids.items():
            tokens[number] = text
            kinds[number] = TokenType.BYTE if in_bytes and _BYTE.fullmatch(text) else TokenType.NORMAL
        for token in added:
            kinds[token["id"]] = TokenType.CONTROL if token.get("special") else TokenType.USER_DEFINED
        writer.add_token_list(tokens)
        writer.add_token_types(kinds)

        merges = [pair.split(" ") if isinstance(pair, str) else pair for pair in model.get("merges") or []]
        if in_bytes:
            # SentencePiece joins the pair with the highest score first, where BPE takes the earliest merge.
            ranks = {"".join(pair): rank for rank, pair in reversed(list(enumerate(merges)))}
            writer.add_tokenizer_model("llama")
            writer.add_token_scores([-float(ranks.get(text, len(merges))) for text in tokens])
        else:
            writer.add_tokenizer_model("gpt2")
            writer.add_tokenizer_pre(self._splitter(architecture))
            writer.add_token_merges([" ".join(pair) for pair in merges])

        ends = architecture.eos_token_id
        for role, configured, add in (
            ("bos", architecture.bos_token_id, writer.add_bos_token_id),
            ("eos", ends[0] if isinstance(ends, list) else ends, writer.add_eos_token_id),
            ("unk", None, writer.add_unk_token_id),
        ):
            if (special := ids.get(self._special(role), configured)) is not None:
                add(special)
        writer.add_add_bos_token(self._begins_with_bos())
        writer.add_chat_template(self.chat_template)

    def _special(self, role: str) -> str:
        named = self.settings.get(f"{role}_token") or ""
        return str(named["content"] if isinstance(named, dict) else named)

    def _begins_with_bos(self) -> bool:
        after = self.tokenizer.get("post_processor") or {}
        templates = [step["single"] for step in after.get("processors", [after]) if step.get("single")]
        return bool(self.settings.get("add_bos_token", any("SpecialToken" in t[0] for t in templates)))

    def _splitter(self, architecture: Architecture) -> str:
        """llama.cpp's name for the way in which text is cut into words before the merges."""
        rules = json.dumps(self.tokenizer.get("pre_tokenizer"))
        if architecture.name == "smollm3":
            return "smaug-bpe"
        if "{N}{1,3}" in rules:
            return "llama-bpe"
        if "Split" in rules:
            return "default"
        return "smollm" if "Digits" in rules else "gpt-2"
