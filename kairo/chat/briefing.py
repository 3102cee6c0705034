"""How a feature takes part in a turn without the turn knowing about it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from kairo.chat.personas import Persona
from kairo.files.documents import Document
from kairo.memory.records import Recalled, StoredMessage


@dataclass(frozen=True)
class Turn:
    message: StoredMessage  # already saved; off the record it is not, and has no id or conversation
    history: tuple[StoredMessage, ...]  # what came before it in the conversation
    persona: Persona
    recalled: tuple[Recalled, ...]  # what recall found for this message
    again: bool = False  # Retry or Regenerate: advisers may have seen this message before
    replacing: bool = False  # It has a whole reply, which is better than one that an outage cuts short.
    lent: tuple[Document, ...] = ()  # files that come with it and are not stored


@dataclass(frozen=True)
class Briefing:
    """What an adviser wants for this reply. Text in `answer`, `opening` and `closing` is shown as it is."""

    context: str = ""  # ends the system message, so a change makes the model read the history again
    answer: str | None = None  # the whole reply, without the model and without asking later advisers
    opening: str = ""  # before the model's words
    closing: str = ""  # after them
    screen: Callable[[Iterator[str]], Iterator[str]] | None = None  # as a rule, a `Screen`
    fallback: str | None = None  # stands in for the model's words when Ollama cannot be reached
    max_tokens: int | None = None
    withheld: frozenset[str] = frozenset()  # memories and messages that the model is not given
    doubted: frozenset[str] = frozenset()  # those that it is given, but never one alone as the answer
    reminder: str = ""  # follows the user's message, where a small model heeds it most
    lead: str = ""  # stands before the user's message, unless memory plainly answers that
    decisive: bool = False  # the lead stands there even then
    notes: tuple[Recalled, ...] = ()  # what the reminder or the lead rests on
    afterword: Callable[[str], str] | None = None  # a closing that depends on the model's words


# Called once for each reply, in the reply's thread. It must not call the chat model.
Adviser = Callable[[Turn], Briefing | None]
