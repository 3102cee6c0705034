"""`user.conversations`: sending messages, and the conversations they make."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

from kairo.chat.branches import Branches
from kairo.chat.personas import Persona, Personas
from kairo.chat.reasoning import Reasonings
from kairo.chat.reply import Reply, WritableReply
from kairo.chat.searching import Found, search
from kairo.chat.turn import TurnWriter
from kairo.errors import InvalidInputError, NotFoundError
from kairo.files.documents import Document
from kairo.inputs import checked_text
from kairo.language.secrets import mask_secrets
from kairo.memory.recall.results import Results
from kairo.memory.records import Conversation, Message, Recalled, Role, Source, StoredMessage
from kairo.memory.store.messages import MAX_LABEL, MAX_MESSAGE, MessageStore
from kairo.memory.store.sight import home_of, project_of
from kairo.models.chat import ChatModel
from kairo.storage.jobs import Priority


class Conversations:
    def __init__(
        self,
        messages: MessageStore,
        personas: Personas,
        results: Results,
        writer: TurnWriter,
        model: ChatModel,
        on_focus: Callable[[Callable[[], None]], None],
        withdraw: Callable[[StoredMessage], None] = lambda _: None,
    ) -> None:
        """`on_focus` is handed a way to warm the conversation that the user is in.

        `withdraw` takes back what a message has taught or set up.
        """
        self._branches = Branches(messages, withdraw)
        self._messages = messages
        self._personas = personas
        self._results = results
        self._writer = writer
        self._model = model
        self._on_focus = on_focus
        self._bank = messages.bank
        self._replies: dict[str, Reply] = {}
        self._guard = threading.RLock()

    def send(
        self,
        text: str,
        persona: str | None = None,
        conversation: str | None = None,
        at: datetime | None = None,
        *,
        attach: Callable[[StoredMessage], None] | None = None,
        lent: Sequence[Document] = (),
    ) -> Reply:
        """`attach` is called in the transaction that saves the message. `lent` files serve this reply only."""
        text = mask_secrets(checked_text(text, MAX_MESSAGE))  # now, since it may run the reader
        chosen = self._persona(persona)
        with self._guard:
            if conversation is not None:
                self._messages.conversation(conversation)
            self._check(conversation, chosen)
            if conversation is not None:
                self.stop(conversation)
            with self._bank.db.transaction():
                self._personas.choose(chosen.id)
                said = Message(text, at=at, conversation=conversation)
                message = self._messages.add(said, persona=chosen.id)
                self._bank.jobs.add("learn", message.id, Priority.LIVE)
                if attach:
                    attach(message)
            return self._answer(message, chosen, (), again=False, lent=lent)

    def edit(self, message_id: str, text: str, persona: str | None = None) -> Reply:
        """Send a message again in other words. What it and all after it have taught is withdrawn."""
        old = self._message(message_id)
        if old.role is not Role.USER or old.speaker:
            raise InvalidInputError("Only your own messages can be edited.")
        if self.is_at_a_desk(old.conversation):
            raise InvalidInputError(
                "A chat with the support desk or the mediator cannot be edited. Correct it in a new message."
            )
        return self.send(text, persona, old.conversation, attach=partial(self._cut, old.id))

    def earlier_versions(self, message_id: str) -> list[list[StoredMessage]]:
        """For an edited message: each earlier wording with what followed it, the oldest first."""
        return self._branches.before(self._message(message_id).id)

    def search(self, text: str, limit: int = 20) -> list[Found]:
        """In every message and title, but for those of sealed projects. Inside one, only in its own."""
        return search(self._messages, checked_text(text, MAX_LABEL, "search"), limit)

    def is_at_a_desk(self, conversation: str) -> bool:
        """Whether the support desk or the mediator has a part in it, and so may keep its words."""
        desks = {persona.id for persona in self._personas.all() if persona.role != "chat"}
        return any(said.persona in desks for said in self._messages.in_conversation(conversation))

    def send_off_record(
        self,
        text: str,
        persona: str | None = None,
        history: Sequence[tuple[str, str]] = (),
        lent: Sequence[Document] = (),
    ) -> Reply:
        """Nothing is recalled or stored, so the caller keeps the `history`, as (role, text)."""
        text = checked_text(text, MAX_MESSAGE)
        if any(role not in (Role.USER, Role.ASSISTANT) for role, _ in history):
            raise InvalidInputError("Each turn of the history has the role user or assistant.")
        chosen = self._persona(persona)
        reply = WritableReply(None, chosen.id, None)
        self._start(partial(self._writer.write_off_record, reply, text, tuple(history), chosen, lent))
        return reply

    @property
    def off_record(self) -> bool:
        """The app's switch. It is stored, so that it outlasts a reload. `send` does not look at it."""
        return self._bank.off_record

    def set_off_record(self, on: bool) -> None:
        self._bank.set_off_record(on)

    def regenerate(
        self,
        conversation: str,
        persona: str | None = None,
        message: str | None = None,
        *,
        lent: Sequence[Document] = (),
    ) -> Reply:
        """Answer the last message again, replacing its reply. An earlier `message` gets one more reply."""
        chosen = self._persona(persona)
        with self._guard:
            self._check(conversation, chosen)
            self.stop(conversation)
            messages = self.messages(conversation)
            asked = [i for i, said in enumerate(messages) if said.role == Role.USER]
            for earlier in (messages[i] for i in asked[:-1]):
                if earlier.id == message:
                    return self._answer(earlier, chosen, (), again=True, lent=lent)
            if not asked or message not in (None, messages[asked[-1]].id):
                raise InvalidInputError("This conversation has no such message to answer.")
            last, *replies = messages[asked[-1] :]
            return self._answer(last, chosen, replies, again=True, lent=lent)

    def latest_reply(self, conversation: str) -> Reply | None:
        """The reply that this process is writing, or its last one if that has an error or a warning."""
        return self._replies.get(conversation)

    def stop(self, conversation: str | None = None) -> None:
        """Stop the reply in one conversation, or in all."""
        for key, reply in list(self._replies.items()):
            if conversation in (None, key):
                reply.stop()

    def focus(self, conversation: str | None, persona: str | None = None) -> None:
        """Say where the next message will go, so that the model can read ahead."""
        chosen = self._persona(persona)
        self._on_focus(lambda: self._writer.warm(conversation, chosen))

    def all(self, limit: int | None = None, search: str = "") -> list[Conversation]:
        return self._messages.conversations(limit, search)

    def get(self, conversation: str) -> Conversation:
        return self._messages.conversation(conversation)

    def messages(self, conversation: str) -> list[StoredMessage]:
        self._messages.conversation(conversation)
        return self._messages.in_conversation(conversation)

    def given_to(self, reply_id: str) -> list[Recalled]:
        """What a saved reply was given, as it reads now."""
        rows = self._bank.db.rows("SELECT * FROM reply_context WHERE reply = ? ORDER BY rowid", reply_id)
        found_by = {row["record"]: tuple(row["found_by"].split(",")) for row in rows}
        results = self._results.of_records([(Source(row["source"]), row["record"], 0) for row in rows])
        return [replace(result.recalled, found_by=found_by[result.recalled.id]) for result in results]

    def reasoning(self, reply_id: str) -> str:
        """What the model thought before a recent reply of this process, if it is one that reasons."""
        return Reasonings(self._bank).of(reply_id)

    def rate(self, reply_id: str, rating: int) -> None:
        self._messages.rate(reply_id, rating)

    def rename(self, conversation: str, title: str) -> None:
        self._messages.rename(conversation, title)

    def delete(self, conversation: str) -> None:
        """Remove the messages from disk. The memories that they taught stay."""
        self.stop(conversation)
        self._replies.pop(conversation, None)
        with self._bank.deleting("conversations", [self._messages.conversation(conversation).id]):
            self._messages.delete_conversation(conversation)

    def _persona(self, name: str | None) -> Persona:
        return self._personas.current if name is None else self._personas.get(name)

    def _message(self, message_id: str) -> StoredMessage:
        if message := self._messages.get(message_id):
            return message
        raise NotFoundError(f"There is no message {message_id!r}.")

    def _check(self, conversation: str | None, persona: Persona) -> None:
        if conversation and self._branches.is_branch(conversation):
            raise InvalidInputError(
                "This is an earlier version of a chat. It can be read, but not continued."
            )
        if persona.role != "chat" and (
            project_of(self._bank, conversation) if conversation else home_of(self._bank)
        ):
            raise InvalidInputError(
                f"{persona.name} works outside projects. Leave the project, or choose another persona."
            )

    def _cut(self, old_id: str, new: StoredMessage) -> None:
        old = self._messages.get(old_id)
        if old is None or old.conversation != new.conversation:
            raise InvalidInputError("That message has been edited or deleted meanwhile.")
        self._branches.cut(old, new)

    def _answer(
        self,
        message: StoredMessage,
        persona: Persona,
        replaces: Sequence[StoredMessage],
        *,
        again: bool,
        lent: Sequence[Document],
    ) -> Reply:
        reply = WritableReply(message.conversation, persona.id, message.id)
        self._replies = {key: r for key, r in self._replies.items() if not r.done or r.error or r.warning}
        self._replies[message.conversation] = reply
        self._start(partial(self._writer.write, reply, message, persona, replaces, again=again, lent=lent))
        self.focus(message.conversation, persona.id)
        return reply

    def _start(self, write: Callable[[], None]) -> None:
        self._model.begin_reply()
        threading.Thread(target=write, name="kairo-reply", daemon=True).start()
