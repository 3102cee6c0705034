"""Which of a file's speakers is the user. A message of the user's own has no speaker."""

from collections.abc import Collection

from kairo.errors import InvalidInputError
from kairo.transfer.records import Choices

_SELF = frozenset({"me", "i", "myself", "user", "human", "self"})


def own_names(speakers: Collection[str], choices: Choices) -> set[str]:
    """The user is whoever is called "me", and whoever has the chosen name or else the user's own."""
    me = choices.me
    wanted = _SELF | {(me or choices.user).strip().casefold()}
    own = {speaker for speaker in speakers if speaker.casefold() in wanted}
    if me and speakers and not own:
        raise InvalidInputError(f"Nobody here is called {me!r}. It has: {', '.join(sorted(speakers)[:10])}.")
    return own
