"""How a feature says where it keeps text, so that forgetting reaches it."""

from collections.abc import Callable
from dataclasses import dataclass

# What stands where forgotten words were.
GAP = "[forgotten]"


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
