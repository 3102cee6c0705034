import json
import zipfile

import pytest

from tests.helpers import stored
from tests.transfer.samples import bring, chatgpt, claude, node

CLAUDE = [
    {
        "conversations_memory": "**Work context**\n\nThe user works as a luthier. Prefers short answers.",
        "project_memories": {"p1": "The shed needs a roof."},
        "account_uuid": "a1",
    }
]


def with_node(**fields):
    chat = chatgpt()
    chat["mapping"]["x"] = node("0", **fields)
    return [chat]


def test_claudes_export_as_a_folder_of_zips_with_a_manifest(alex, tmp_path):
    (folder := tmp_path / "export").mkdir()
    (folder / "manifest.json").write_text(json.dumps({"data_files": [{"filename": "conversations-000.zip"}]}))
    second = claude([("user", "I own a kayak.")]) | {"uuid": "other"}
    held = {
        "conversations-000.zip": ("conversations.json", [claude()]),
        "conversations-001.zip": ("conversations.json", [second]),
        "memories-000.zip": ("memories.json", CLAUDE),
        "light_metadata-000.zip": ("users.json", [{"full_name": "Alex"}]),
    }
    for name, (inner, records) in held.items():
        with zipfile.ZipFile(folder / name, "w") as archive:
            archive.writestr(inner, json.dumps(records))
    assert alex.transfer.import_file(folder).memories == 2
    assert alex.conversations.search("bees") and alex.conversations.search("kayak")


@pytest.mark.parametrize(
    ("records", "origin", "memories"),
    [
        (CLAUDE, "Claude", ["I work as a luthier.", "I prefer short answers."]),
        (
            with_node(role="assistant", text="User has two hives.", recipient="bio"),
            "ChatGPT",
            ["I have two hives."],
        ),
        (with_node(role="assistant", text="Forget that the user has hives.", recipient="bio"), "", []),
        (
            with_node(
                role="user",
                text="",
                content={
                    "content_type": "user_editable_context",
                    "user_profile": "Shown to you:\n```I teach maths.```",
                },
            ),
            "ChatGPT",
            ["I teach maths."],
        ),
        ([{"id": "1", "content": "User likes tea", "created_at": 1741944600}], "Open WebUI", ["I like tea"]),
        ([{"memory": "Recommended a kayak", "user_id": "alex", "attributed_to": "assistant"}], "", []),
    ],
)
def test_what_another_assistant_remembered_is_marked_as_imported_once(alex, records, origin, memories):
    bring(alex, records)
    bring(alex, records)
    assert stored(alex) == memories and {memory.origin for memory in alex.memory.all()} <= {origin}
    assert alex.messages.select()
