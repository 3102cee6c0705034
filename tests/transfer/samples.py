"""Small invented exports in the shapes that the real ones have."""

import io
import json
import zipfile
from datetime import UTC, datetime

from kairo.files.sources import open_parts
from kairo.transfer.readers import read_chats
from kairo.transfer.records import Choices

START = datetime(2025, 3, 14, 9, 30, tzinfo=UTC)
TURNS = [("user", "I keep bees on Zoë's roof."), ("assistant", "How many hives?\nOne is plenty.")]


def node(parent, role, text, second=0, **fields):
    message = {
        "author": {"role": role},
        "create_time": START.timestamp() + second,
        "content": {"content_type": "text", "parts": [text]},
        "recipient": "all",
    }
    return {"parent": parent, "message": message | fields}


def chatgpt(turns=TURNS, name="c1", **fields):
    mapping = {"0": {"parent": None, "message": None}}
    for n, (role, text) in enumerate(turns):
        mapping[str(n + 1)] = node(str(n), role, text, n)
    return {"id": name, "title": "Bees", "mapping": mapping, "current_node": str(len(turns))} | fields


def claude(turns=TURNS):
    messages = [
        {
            "uuid": f"m{n}",
            "sender": "human" if role == "user" else role,
            "created_at": f"2025-03-14T09:30:{n:02}Z",
            "text": text,
            "content": [{"type": "text", "text": text}],
        }
        for n, (role, text) in enumerate(turns)
    ]
    return {"uuid": "c1", "name": "Bees", "chat_messages": messages}


def open_webui(turns=TURNS):
    ids = [None, *(f"{n:036}" for n in range(len(turns)))]
    messages = {
        ids[n + 1]: {"parentId": ids[n], "role": role, "content": text, "timestamp": START.timestamp() + n}
        for n, (role, text) in enumerate(turns)
    }
    return {"id": "", "title": "Bees", "history": {"messages": messages, "currentId": ids[-1]}}


def mem0(turns=TURNS):
    rows = [
        {"memory": text, "role": role, "user_id": "u_7", "created_at": f"2025-03-14T09:30:{n:02}+00:00"}
        for n, (role, text) in enumerate(turns)
    ]
    return {"results": rows}


def saved(content):
    if isinstance(content, bytes):
        return content
    return (
        content if isinstance(content, str) else json.dumps(content, indent=1, ensure_ascii=False)
    ).encode()


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, saved(content))
    return buffer.getvalue()


def read(content, name="export.json", **choices):
    with open_parts(io.BytesIO(saved(content)), name) as (_, parts):
        chats = [chat for part in parts for chat in read_chats(part, Choices("alex", **choices), START)]
    return [said for chat in chats for said in chat.said]


def turns(content, name="export.json", **choices):
    return [(said.role, said.text) for said in read(content, name, **choices)]


def texts(content, name, **choices):
    return [said.text for said in read(content, name, **choices)]


def bring(user, content, name="export.json", **options):
    return user.transfer.import_file(io.BytesIO(saved(content)), name, **{"embed": False} | options)


def exported(user, **options):
    user.transfer.export(buffer := io.BytesIO(), **options)
    return buffer.getvalue()


def tables(user):
    """Every row of the bank that is not derived, read without the export's help."""
    db = user.bank.db
    names = db.column("SELECT name FROM sqlite_master WHERE type = 'table'")
    return {
        name: [tuple(row)[name == "jobs" :] for row in db.rows(f"SELECT * FROM {name}")]
        for name in names
        if not name.startswith(("search_", "local_", "sqlite_"))
    }


def indexed(user):
    return sorted(map(tuple, user.bank.db.rows("SELECT source, record, text FROM search_items")))
