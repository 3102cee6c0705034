"""What ChatGPT, Claude and Open WebUI have remembered about the user. Each statement becomes a memory as it is."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any

from kairo.language.dates.written import export_time
from kairo.language.sentences import sentences
from kairo.transfer.readers.mem0 import first_person
from kairo.transfer.records import Chat, Said

Record = Mapping[str, Any]

_HEADING = re.compile(r"\s*(?:#+ .*|\*{1,2}[^*]+\*{1,2}:?|_[^_]+_|-{3,}|```)\s*")
# ChatGPT writes its own commands to the same tool.
_FORGETS = re.compile(r"\s*forget\b", re.IGNORECASE)


def read_remembered(record: Record) -> Chat | None:
    """From a record of Claude's memories.json, or a memory row of Open WebUI. None for anything else."""
    if "conversations_memory" in record or "project_memories" in record:
        projects = record.get("project_memories")
        # What holds of one project is no fact about the user, so it is only kept to be searched.
        of_projects = [
            Said(text, learn=False)
            for text in _texts(projects.values() if isinstance(projects, dict) else ())
        ]
        return _chat("Claude", [*_facts(_texts([record.get("conversations_memory")]), None), *of_projects])
    if isinstance(record.get("content"), str) and "role" not in record and "memory" not in record:
        at = export_time(record.get("updated_at")) or export_time(record.get("created_at"))
        return _chat(
            "Open WebUI", [Said(record["content"], at=at, fact=first_person(record["content"].strip()))]
        )
    return None


def in_chatgpt_chat(record: Record) -> Chat | None:
    """What one conversation has written to ChatGPT's memory, and the profile that it was given."""
    said: list[Said] = []
    for node in _object(record, "mapping").values():
        message = _object(node, "message")
        content, at = (
            _object(message, "content"),
            export_time(message.get("create_time") or record.get("create_time")),
        )
        if message.get("recipient") == "bio":
            parts = content.get("parts")
            texts = _texts([*(parts if isinstance(parts, list) else ()), content.get("text")])
            said += _facts((text for text in texts if not _FORGETS.match(text) and not _is_json(text)), at)
        elif content.get("content_type") == "user_editable_context":
            own = _object(_object(message, "metadata"), "user_context_message_data")
            typed = [own.get("about_user_message"), own.get("about_model_message")]
            wrapped = _texts([content.get("user_profile"), content.get("user_instructions")])
            said += _facts(_texts(typed) or map(_unfenced, wrapped), None)
    return _chat("ChatGPT", said) if said and record.get("is_do_not_remember") is not True else None


def _chat(source: str, said: list[Said]) -> Chat:
    return Chat(source, "memories", f"Memories from {source}", tuple(said), loose=True)


def _facts(texts: Iterable[str], at: datetime | None) -> Iterator[Said]:
    for text in texts:
        prose = "\n".join(line for line in text.splitlines() if not _HEADING.fullmatch(line))
        yield from (Said(sentence, at=at, fact=first_person(sentence)) for sentence in sentences(prose))


def _unfenced(text: str) -> str:
    """ChatGPT puts the user's words in a fence, after a preamble of its own."""
    _, fence, rest = text.partition("```")
    return rest.rpartition("```")[0] or rest if fence else text


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False


def _texts(values: Iterable[object]) -> list[str]:
    return [value for value in values if isinstance(value, str) and value.strip()]


def _object(record: object, key: str) -> Record:
    value = record.get(key) if isinstance(record, Mapping) else None
    return value if isinstance(value, dict) else {}
