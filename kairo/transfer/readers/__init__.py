"""From a file of another program, or of notes, to conversations. What a file is shows in its content."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

from kairo.errors import InvalidInputError
from kairo.files import workbooks
from kairo.files.decoding import decode
from kairo.files.json_stream import JsonStream, opening_text
from kairo.files.pdf import read_pdf
from kairo.files.sources import Part, naming, read_whole
from kairo.transfer.readers.assistants import read_chat
from kairo.transfer.readers.mem0 import read_mem0
from kairo.transfer.readers.notes import read_notes
from kairo.transfer.readers.remembered import in_chatgpt_chat, read_remembered
from kairo.transfer.readers.tables import read_table
from kairo.transfer.records import Chat, Choices, Said

MAX_NOTES_BYTES = 70_000_000  # one file of notes, which is read whole
MAX_MEM0_ROWS = 1_000_000  # which are held together, to tell who speaks in them
NOTES_PER_CONVERSATION = 200

_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
_MARKUP_STARTS = ("<!doctype", "<html", "<?xml", "{\\rtf")
_LISTS = ("conversations", "chats", "results", "memories", "data")
_MEM0_FIELDS = (
    *("memory", "role", "attributed_to", "metadata", "user_id", "agent_id", "actor_id", "run_id"),
    *("created_at", "updated_at", "expiration_date"),
)


def read_chats(part: Part, choices: Choices, now: datetime) -> Iterator[Chat]:
    with naming(part.name):
        chats = _from_json(part, choices, now) if is_json(part) else _from_notes(part, choices)
        for chat in chats:
            chat = replace(chat, at=chat.at or part.modified)
            if not chat.loose:
                yield chat
                continue
            # A conversation is opened and summarised whole, so thousands of notes make several.
            for number, start in enumerate(range(0, len(chat.said), NOTES_PER_CONVERSATION), 1):
                title = f"{chat.title} ({number})" if start else chat.title
                said = chat.said[start : start + NOTES_PER_CONVERSATION]
                yield replace(chat, id=f"{chat.id} {number}", title=title, said=said)


def is_json(part: Part) -> bool:
    if part.suffix in (".pdf", *workbooks.SUFFIXES):
        return False
    with naming(part.name), part.open() as file:
        return part.suffix in (".json", ".jsonl") or bool(_JSON_START.match(opening_text(file)[0]))


def _from_json(part: Part, choices: Choices, now: datetime) -> Iterator[Chat]:
    memories, recognised = [], False
    held: dict[str, tuple[Chat, list[Said]]] = {}
    with part.open() as file:
        for number, record in enumerate(_records(JsonStream(file)), 1):
            fields = record if isinstance(record, dict) else {}
            try:
                chat = read_chat(fields)
            except InvalidInputError as error:
                raise InvalidInputError(f"Conversation {number:,} is broken. {error}") from error
            if chat:
                yield from filter(None, [chat, in_chatgpt_chat(fields)])
            elif remembered := read_remembered(fields):
                held.setdefault(remembered.source, (remembered, []))[1].extend(remembered.said)
            elif "memory" in fields:
                memories.append({key: fields[key] for key in _MEM0_FIELDS if key in fields})
                if len(memories) > MAX_MEM0_ROWS:
                    raise InvalidInputError(f"It has more memories than the limit of {MAX_MEM0_ROWS:,}.")
            elif record is None or record == {}:
                continue
            elif recognised:
                raise InvalidInputError(f"Item {number:,} is neither a conversation nor a memory.")
            elif part.optional:
                return
            else:
                raise InvalidInputError(
                    "This JSON is not an export from ChatGPT, Claude, Open WebUI, mem0 or KAIRO."
                )
            recognised = True
    yield from (replace(chat, said=tuple(said)) for chat, said in held.values())
    yield from read_mem0(memories, choices, now)


def _records(stream: JsonStream) -> Iterator[Any]:
    """The items of a list, of a list in a wrapping object, or of JSON Lines; or one bare object."""
    while stream.next != "end":
        if stream.next == "start_array":
            yield from stream.elements()
        elif stream.next == "start_map":
            record, wraps = {}, False
            for key in stream.keys():  # noqa: SIM118
                if key in _LISTS and stream.next == "start_array":
                    wraps = True
                    yield from stream.elements()
                else:
                    record[key] = stream.value()
            if not wraps:
                yield record
        else:
            yield stream.value()


def _from_notes(part: Part, choices: Choices) -> Iterator[Chat]:
    data, name = read_whole(part, MAX_NOTES_BYTES), PurePosixPath(part.name).stem
    if part.suffix in (".csv", ".tsv", *workbooks.SUFFIXES):
        title, notes = None, read_table(data, choices)
    else:
        text = read_pdf(data) if part.suffix == ".pdf" else decode(data)
        if text.lstrip()[:20].lower().startswith(_MARKUP_STARTS):
            raise InvalidInputError(
                "HTML, XML and RTF cannot be imported. Use the export's JSON file, or save it as plain text."
            )
        title, notes = read_notes(text, name, choices)
    yield Chat("notes", part.name, title or name, tuple(notes), loose=True)
