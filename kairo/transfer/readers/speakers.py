"""Who speaks in a file. A message of the user's own has no speaker."""

import unicodedata
from collections.abc import Collection

from kairo.errors import InvalidInputError
from kairo.memory.records import Role
from kairo.transfer.records import Choices

_SELF = frozenset({"me", "i", "myself", "user", "human", "self"})
_ASSISTANTS = frozenset({"assistant", "bot", "model", "chatgpt", "kairo"})


def keyword(value: object) -> str:
    """A name or a fixed word, however it was typed."""
    return (
        unicodedata.normalize("NFKC", value[:200]).casefold().strip(" .:\t\n")
        if isinstance(value, str)
        else ""
    )


def role_of(value: object) -> Role | None:
    """None for a system prompt, a tool, and whatever else is not part of the talk."""
    word = keyword(value)
    return Role.USER if word in _SELF else Role.ASSISTANT if word in _ASSISTANTS else None


def own_names(speakers: Collection[str], choices: Choices) -> set[str]:
    """The user is whoever is called "me", and whoever has the chosen name or else the user's own."""
    me = choices.me
    wanted = _SELF | {keyword(me or choices.user)}
    own = {speaker for speaker in speakers if keyword(speaker) in wanted}
    if me and speakers and not own:
        raise InvalidInputError(f"Nobody here is called {me!r}. It has: {', '.join(sorted(speakers)[:10])}.")
    return own
