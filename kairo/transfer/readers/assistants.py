"""One conversation of a ChatGPT, Claude or Open WebUI export, as the user last saw it."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from kairo.errors import InvalidInputError
from kairo.language.dates.written import export_time
from kairo.memory.records import Role
from kairo.transfer.readers.speakers import keyword, role_of
from kairo.transfer.records import Chat, Said, fingerprint

Record = Mapping[str, Any]

_TEXT_BLOCKS = ("", "text", "audio_transcription", "voice_note")
# ChatGPT marks citations, widgets and linked names with characters from the private use area.
_CHATGPT_MARK = re.compile("\ue200([^\ue200\ue201]*)\ue201|【[^【】†]{1,30}†[^【】]{0,200}】|[\ue200-\ue206]")
_REASONING = re.compile(
    r"""<(details)\b[^<>]{0,40}\btype=["'](?:reasoning|tool_calls|code_interpreter)["']"""
    r"|<(details)>\s{0,4}<summary>(?:thought|thinking)|<(think|thinking|antthinking|reasoning)>",
    re.IGNORECASE,
)


def read_chat(record: Record) -> Chat | None:
    """None when the record has the shape of none of the three."""
    if "mapping" in record:
        return _chatgpt(record)
    if "chat_messages" in record:
        return _claude(record)
    if isinstance(record.get("chat"), dict) or "history" in record or "messages" in record:
        return _open_webui(record)
    return None


def label(value: object) -> str | None:
    """An id or a name, which some exports write as a number."""
    return (str(value).strip() or None) if type(value) in (str, int) else None


def _chatgpt(record: Record) -> Chat:
    nodes = _shaped(record, "mapping", dict)
    said = []
    for key in _branch(nodes, record.get("current_node"), "parent"):
        message = _shaped(nodes[key] or {}, "message", dict)
        role = role_of(_shaped(message, "author", dict).get("role"))
        content = _shaped(message, "content", dict)
        hidden = _shaped(message, "metadata", dict).get("is_visually_hidden_from_conversation") is True
        to_tool = message.get("recipient") not in (None, "", "all") or message.get("channel") == "analysis"
        if (
            role
            and not hidden
            and not to_tool
            and keyword(content.get("content_type")) in ("", "text", "multimodal_text")
        ):
            text = _CHATGPT_MARK.sub(_marked_name, _text(content.get("parts")))
            at = export_time(message.get("create_time"))
            said.append(Said(text, role, at, key, learn=record.get("is_do_not_remember") is not True))
    identity = record.get("conversation_id") or record.get("id")
    return _chat("ChatGPT", identity, record.get("title"), record.get("create_time"), said)


def _claude(record: Record) -> Chat:
    said = []
    messages = list(_objects(_shaped(record, "chat_messages", list)))
    nodes = {key: message for message in messages if (key := label(message.get("uuid")))}
    # Newer exports hold every edit and retry. A reply without a parent shows that the links are incomplete.
    roots = [message for message in messages if label(message.get("parent_message_uuid")) not in nodes]
    if len(nodes) == len(messages) and all(role_of(root.get("sender")) is Role.USER for root in roots):
        path = _branch(nodes, record.get("current_leaf_message_uuid"), "parent_message_uuid")
        messages = (
            [nodes[key] for key in path] if all(m.get("parent_message_uuid") for m in roots[1:]) else messages
        )
    for message in messages:
        if role := role_of(message.get("sender")):
            blocks = message.get("content")
            # `text` repeats the blocks, thinking included, so it counts only where they hold nothing else.
            has_other = isinstance(blocks, list) and any(
                isinstance(block, dict) and keyword(block.get("type")) not in _TEXT_BLOCKS for block in blocks
            )
            text = _text(blocks) or (
                "" if has_other and role is Role.ASSISTANT else _text(message.get("text"))
            )
            at = export_time(message.get("created_at"))
            said.append(Said(_spoken(text, role), role, at, label(message.get("uuid"))))
    return _chat("Claude", record.get("uuid"), record.get("name"), record.get("created_at"), said)


def _open_webui(record: Record) -> Chat:
    chat = _shaped(record, "chat", dict) or record
    history = _shaped(chat, "history", dict)
    messages: list[Record]
    if nodes := _shaped(history, "messages", dict):
        messages = [
            {**(nodes[key] or {}), "id": key} for key in _branch(nodes, history.get("currentId"), "parentId")
        ]
    else:
        messages = list(_objects(_shaped(chat, "messages", list)))
    said = []
    for message in messages:
        if role := role_of(message.get("role")):
            text = _spoken(_text(message.get("content")), role)
            said.append(Said(text, role, export_time(message.get("timestamp")), label(message.get("id"))))
    # A bare chat has no id, so its first message's must serve for the wrapped form as well.
    first = said[0].id if said else None
    identity = first if first and len(first) >= 32 else record.get("id") or chat.get("id")
    started = record.get("created_at") or chat.get("timestamp")
    return _chat("Open WebUI", identity, record.get("title") or chat.get("title"), started, said)


def _chat(source: str, identity: object, title: object, started: object, said: list[Said]) -> Chat:
    at = export_time(started)
    first = [(message.id, str(message.at and message.at.timestamp()), message.text) for message in said[:1]]
    return Chat(
        source, label(identity) or fingerprint(label(title), first), label(title) or "", tuple(said), at
    )


def _branch(nodes: Record, current: object, parent_key: str) -> list[str]:
    """The keys from the root to the message last shown. Edited and regenerated branches are left behind."""
    parents = {
        key: label(node.get(parent_key)) for key, node in zip(nodes, _objects(nodes.values()), strict=True)
    }
    key = label(current)
    if key not in nodes:
        if not any(parent in nodes for parent in parents.values()):
            return list(nodes)
        inner = set(parents.values())
        leaves = [key for key in nodes if key not in inner] or list(nodes)
        key = max(reversed(leaves), key=lambda leaf: _written(nodes[leaf] or {}))
    path: dict[str, None] = {}
    while key is not None and key in nodes:
        if key in path:
            raise InvalidInputError("Its messages form a loop.")
        path[key] = None
        key = parents[key]
    return list(reversed(path))


def _written(node: Record) -> float:
    at = export_time(
        _shaped(node, "message", dict).get("create_time") or node.get("timestamp") or node.get("created_at")
    )
    return at.timestamp() if at else 0


def _text(content: object) -> str:
    if isinstance(content, dict):
        is_text = keyword(content.get("type", content.get("content_type"))) in _TEXT_BLOCKS
        return _text(content.get("text")) if is_text else ""
    if isinstance(content, list):
        return "\n\n".join(filter(None, map(_text, content)))
    return label(content) or ""


def _spoken(text: str, role: Role) -> str:
    """A reply without its reasoning and its tool calls."""
    if role is Role.USER:
        return text
    kept, start = [], 0
    while found := _REASONING.search(text, start):
        kept.append(text[start : found.start()])
        closing = re.compile(f"</{found[found.lastindex or 0]}>", re.IGNORECASE).search(text, found.end())
        if closing is None and "".join(kept).strip():  # A reply that only speaks of the tag.
            kept.append(text[found.start() :])
        start = closing.end() if closing else len(text)
    return "".join([*kept, text[start:]]).strip()


def _marked_name(mark: re.Match[str]) -> str:
    kind, _, details = (mark[1] or "").partition("\ue202")
    try:
        return str(json.loads(details[:2000])[1]) if kind == "entity" else ""
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""


def _shaped(record: Record, key: str, shape: type) -> Any:
    value = record.get(key) or shape()
    if not isinstance(value, shape):
        raise InvalidInputError(f'"{key}" should be {"a list" if shape is list else "an object"}.')
    return value


def _objects(values: Iterable[object]) -> Iterable[Record]:
    for value in values:
        if not isinstance(value, dict | None):
            raise InvalidInputError("A message should be an object.")
        yield value or {}
