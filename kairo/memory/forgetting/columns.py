"""What the rest of KAIRO needs of forgetting: how to say where text is kept, and what has been forgotten."""

from collections.abc import Callable
from dataclasses import dataclass

from kairo.inputs import checked_text
from kairo.language.secrets import mask_secrets
from kairo.memory.records import Message
from kairo.memory.store.messages import MAX_LABEL, MAX_STORED
from kairo.storage.bank import Bank


@dataclass(frozen=True)
class TextColumns:
    """The columns of one table that can hold a user's words, or a model's words about them.

    Forgetting replaces what repeats a forgotten memory with `GAP`, so a value never becomes empty or
    NULL. All of it happens in one transaction, `changed` included.
    """

    table: str
    label: str  # what one row is called in the preview: "debate", "case"
    plain: tuple[str, ...] = ()
    json: tuple[str, ...] = ()  # every string value in the document is treated like a plain column
    # Delete a row that repeats the memory instead of rewording it. A row is also deleted when its new
    # text would break a UNIQUE constraint.
    drop: bool = False
    key: str = "id"  # the column whose value is passed to `changed`
    changed: Callable[[str], None] | None = None  # re-index or re-derive; the row is gone if it was dropped
    where: str = "1"  # an SQL condition, for a table in which only some rows hold words


def was_forgotten(bank: Bank, message: Message) -> bool:
    """Whether this message was stored once and has lost words since. Only one with a `ref` can be recognised."""
    ref, conversation = (
        checked_text(str(label), MAX_LABEL, what) if label is not None and str(label).strip() else None
        for what, label in (("ref", message.ref), ("conversation", message.conversation))
    )
    lengths = bank.db.column(
        "SELECT length FROM forgotten WHERE ref = ? AND conversation = coalesce(?, conversation)",
        *(ref, conversation),
    )
    return bool(lengths) and len(mask_secrets(checked_text(message.text, MAX_STORED))) in lengths


def forgettings(bank: Bank) -> int:
    """Grows with each forgetting. Work that read text before it grew must not write that text back."""
    return int(bank.db.value("SELECT coalesce(max(rowid), 0) FROM forgotten"))
