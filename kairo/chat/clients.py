"""Answers chat clients, which keep a conversation themselves and send all of it each time."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from kairo.chat.conversations import Conversations
from kairo.chat.reasoning import without_reasoning
from kairo.chat.reply import Reply
from kairo.chat.resent import Exchange, Overlap, is_chore, overlap, quotes, unwrapped
from kairo.errors import InvalidInputError
from kairo.files.documents import Document, text_document
from kairo.inputs import checked_text, moment
from kairo.language.secrets import GAP, mask_secrets
from kairo.memory.records import Message, Role
from kairo.memory.store.messages import MAX_MESSAGE, MAX_STORED, MessageStore
from kairo.memory.store.sight import Sight, seeing
from kairo.storage.database import json_list, new_id

SYSTEM = "system"
# Far more than a prompt holds, and few enough to compare in milliseconds.
WINDOW = 100
CANDIDATES = 8
RECENT = 50
# An opening message that comes again this soon is a retry or a regeneration, and later a new chat.
SAME_OPENING = timedelta(minutes=30)

Turns = Sequence[tuple[str, str]]


@dataclass(frozen=True)
class _Place:
    conversation: str
    stored: list[Exchange]
    overlap: Overlap


class ClientChats:
    """Only the newest message is saved as the user's and learned from, and only once."""

    def __init__(self, conversations: Conversations, messages: MessageStore) -> None:
        self._conversations = conversations
        self._messages = messages
        self._bank = messages.bank
        self._guard = threading.Lock()

    def answer(self, turns: Turns, persona: str | None, *, off_record: bool = False) -> Reply:
        """`turns` are (role, text), with the roles system, user and assistant."""
        turns = [(role, without_reasoning(text) if role == Role.ASSISTANT else text) for role, text in turns]
        turns, lent = _without_documents(turns)
        with seeing(self._bank, Sight.around(self._bank, None)):
            return self._answer(turns, persona, lent, off_record)

    def _answer(self, turns: Turns, persona: str | None, lent: Sequence[Document], off_record: bool) -> Reply:
        spoken = [(role, text) for role, text in turns if role != SYSTEM and text.strip()]
        if off_record or self._is_chore(turns, spoken):
            return self._off_record(turns, persona, lent)
        if not spoken or spoken[-1][0] != Role.USER:
            raise InvalidInputError("The last message must be the user's, and must hold text.")
        checked_text(spoken[-1][1], MAX_MESSAGE)
        *earlier, newest = _exchanges(spoken)
        while True:
            with self._guard:
                place = self._place(earlier, newest.said)
                live = self._conversations.latest_reply(place.conversation) if place else None
                if live is None or live.done:
                    reply = self._send(place, earlier, spoken, persona, lent)
                    self._note(reply.conversation)
                    return reply
            live.wait()  # A client that asks two personas at once must get two whole answers.

    def _is_chore(self, turns: Turns, spoken: Turns) -> bool:
        last = spoken[-1][1] if spoken and spoken[-1][0] == Role.USER else ""
        instructions = [text for role, text in turns if role == SYSTEM]
        if turns and turns[-1][0] == SYSTEM and not last:
            return True
        if is_chore(last) or (len(spoken) == 1 and any(map(is_chore, instructions))):
            return True
        if len(spoken) != 1:
            return False
        whole = mask_secrets("\n".join([*instructions, last])[:MAX_STORED])
        for conversation in self._recent()[:3]:
            stored = self._stored(conversation)
            if any(quotes(whole, exchange) for exchange in stored[:1] + stored[-1:]):
                return True
        return False

    def _off_record(self, turns: Turns, persona: str | None, lent: Sequence[Document]) -> Reply:
        history = [(role, text) for role, text in turns if role != SYSTEM and text.strip()]
        asked = [text for role, text in turns if role == SYSTEM]
        if history and history[-1][0] == Role.USER:
            asked.append(history.pop()[1])
        text = "\n\n".join(asked)
        if len(text) > MAX_MESSAGE:
            keep = MAX_MESSAGE // 2 - 3
            text = f"{text[:keep]} […] {text[-keep:]}"
        return self._conversations.send_off_record(text, persona, history[-2 * WINDOW :], lent)

    def _place(self, earlier: Sequence[Exchange], newest: str) -> _Place | None:
        recent = self._recent()
        if not earlier:
            return next(filter(None, (self._opened_with(newest, known) for known in recent)), None)
        texts = [text for exchange in earlier[-4:] for text in (exchange.said, *exchange.replies)]
        holding = self._bank.db.column(
            "SELECT conversation FROM messages WHERE text IN (SELECT value FROM json_each(?))"
            " AND conversation NOT IN (SELECT id FROM conversations WHERE branch_of IS NOT NULL)"
            " GROUP BY conversation ORDER BY count(DISTINCT text) DESC, max(rowid) DESC LIMIT ?",
            *(json_list([*texts, newest]), CANDIDATES),
        )
        # The most recent ones too, for after forgetting has reworded what the client still holds.
        places = [
            _Place(conversation, stored, overlap(earlier, newest, stored))
            for conversation in dict.fromkeys([*holding, *recent[:CANDIDATES]])
            if (stored := self._stored(conversation))
        ]
        return max((p for p in places if _convincing(p, recent, len(earlier))), key=_strength, default=None)

    def _opened_with(self, text: str, conversation: str) -> _Place | None:
        asked = self._messages.select(
            "rowid IN (SELECT rowid FROM messages WHERE conversation = ? AND role = 'user' LIMIT 2)",
            conversation,
        )
        if len(asked) == 1 and asked[0].text == text and moment() - asked[0].at < SAME_OPENING:
            return _Place(conversation, [Exchange(text, id=asked[0].id)], Overlap(again=0))
        return None

    def _send(
        self,
        place: _Place | None,
        earlier: Sequence[Exchange],
        spoken: Turns,
        persona: str | None,
        lent: Sequence[Document],
    ) -> Reply:
        if place and place.overlap.again is not None:
            asked = place.stored[place.overlap.again]
            if GAP in asked.said:  # Saving a new reply would bring the forgotten words back.
                return self._off_record(spoken, persona, lent)
            message = None if asked is place.stored[-1] else asked.id
            return self._conversations.regenerate(place.conversation, persona, message, lent=lent)
        conversation = place.conversation if place else None
        unseen = list(earlier[place.overlap.known if place else 0 :])
        if place and any(left.replies for left in place.stored[place.overlap.anchor + 1 :]):
            # An edit starts a branch. Its past is our copy, because the client's may hold forgotten words.
            conversation, unseen = None, [*place.stored[: place.overlap.anchor + 1][-WINDOW:], *unseen]
        if unseen:
            conversation = conversation or new_id()
            self._keep_as_context(conversation, unseen)
        return self._conversations.send(spoken[-1][1], persona, conversation, lent=lent)

    def _keep_as_context(self, conversation: str, exchanges: Sequence[Exchange]) -> None:
        """These may be a preset's invented examples, so they are muted: neither recalled nor learned from."""
        with self._bank.db.transaction():
            for exchange in exchanges:
                for place, text in enumerate((exchange.said, *exchange.replies)):
                    role = Role.ASSISTANT if place else Role.USER
                    said = Message(text, conversation=conversation, role=role)
                    self._messages.mute(self._messages.add(said).id)

    def _stored(self, conversation: str) -> list[Exchange]:
        said = self._messages.in_conversation(conversation)
        return _paired((message.role, message.text, message.id) for message in said)[-4 * WINDOW :]

    def _recent(self) -> list[str]:
        """The conversations that clients have written to, the latest first."""
        return list(self._bank.preference("client_conversations", []))

    def _note(self, conversation: str | None) -> None:
        recent = self._recent()
        if conversation and recent[:1] != [conversation]:
            self._bank.set_preference(
                "client_conversations", [*dict.fromkeys([conversation, *recent])][:RECENT]
            )


def _without_documents(turns: Turns) -> tuple[Turns, list[Document]]:
    """And the documents that came with the newest message, in it or in a system message."""
    read = [(role, *(unwrapped(text) if role != Role.ASSISTANT else (text, []))) for role, text in turns]
    sent = [
        each for n, (role, _, own) in enumerate(read, 1) if role == SYSTEM or n == len(read) for each in own
    ]
    texts: dict[str, list[str]] = {}
    for name, text in sent:
        texts.setdefault(name, []).append(text.strip())
    # The client has cut its excerpts, so their lines are not the file's.
    lent = [
        replace(whole, passages=tuple(replace(passage, place="") for passage in whole.passages))
        for name, parts in texts.items()
        if any(parts) and (whole := text_document("\n\n".join(parts), name))
    ]
    return [(role, "" if role == SYSTEM and own else text) for role, text, own in read], lent


def _exchanges(spoken: Turns) -> list[Exchange]:
    """The last of them, worded as they would be stored."""
    turns = [(role, text) for role, text in spoken[-2 * WINDOW :] if text.strip().strip("\u200b\ufeff")]
    return _paired((role, mask_secrets(checked_text(text, MAX_STORED)), "") for role, text in turns)


def _paired(turns: Iterable[tuple[str, str, str]]) -> list[Exchange]:
    """From (role, text, id). A greeting before the first message is left out."""
    exchanges: list[Exchange] = []
    for role, text, message_id in turns:
        if role == Role.USER:
            exchanges.append(Exchange(text, id=message_id))
        elif exchanges:
            exchanges[-1] = replace(exchanges[-1], replies=(*exchanges[-1].replies, text))
    return exchanges


def _convincing(place: _Place, recent: Sequence[str], sent: int) -> bool:
    found, is_recent = place.overlap, place.conversation in recent
    start = place.stored[: found.anchor + 1]
    # Nothing is left to compare. Losing a stranger's context is better than saving forgotten words again.
    if is_recent and len(start) == found.known == sent and all(GAP in exchange.said for exchange in start):
        return True
    # Of a long history that is new to us, an "ok" and a "thanks" will be found somewhere.
    if not found.known or 2 * (found.messages + found.replies) < found.known:
        return False
    at_the_end = is_recent and found.anchor == len(place.stored) - 1
    return bool(found.replies) or found.messages > 1 or found.distinctive or at_the_end


def _strength(place: _Place) -> tuple[int, bool]:
    found = place.overlap
    return found.messages + found.replies, found.anchor == len(place.stored) - 1
