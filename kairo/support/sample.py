"""The demo's cases. Invented messages go through the real desk; only the model's words are scripted."""

from datetime import datetime, timedelta
from typing import Protocol

from kairo.chat.briefing import Turn
from kairo.chat.personas import Personas
from kairo.memory.records import Message, Role
from kairo.memory.store.messages import MessageStore
from kairo.storage.database import new_id
from kairo.support.facade import Support

# Each conversation: how many days ago, then what the user and the model say in turn.
_CONVERSATIONS = (
    (
        40,
        ("My internet keeps cutting out in the evenings.", "I am sorry, that sounds annoying."),
        ("Nope, same.", "I am sorry to hear that."),
        ("That did the trick, thanks!", ""),
    ),
    (24, ("My bill is wrong. Invoice 4471 is for €89 instead of €59.", "I am sorry about the wrong bill.")),
    (17, ("The bill is still wrong.", "I understand, and I am sorry.")),
    (9, ("It's wrong again. This is getting annoying.", "I am sorry for the trouble.")),
    (3, ("Still €89 on that bill. I am really fed up with this.", "I understand your frustration.")),
    (
        1,
        (
            "My printer leaves streaks on every page. I already replaced the ink.",
            "Try running the head cleaning cycle from the printer's maintenance menu.",
        ),
    ),
)


class _User(Protocol):
    @property
    def support(self) -> Support: ...

    messages: MessageStore
    personas: Personas


def fill(user: _User, now: datetime) -> None:
    persona = user.personas.get("support")
    for days, *exchanges in _CONVERSATIONS:
        conversation = new_id()
        for number, (said, words) in enumerate(exchanges):
            at = now - timedelta(days=days) + timedelta(minutes=5 * number)
            history = tuple(user.messages.in_conversation(conversation))
            message = user.messages.add(Message(said, at=at, conversation=conversation), persona=persona.id)
            user.messages.mark_learned(message.id)
            briefing = user.support.advise(Turn(message, history, persona, ()))
            checked = "".join(briefing.screen(iter([words]))) if briefing.screen else ""
            reply = briefing.answer or f"{briefing.opening}\n\n{checked}".strip()
            answer = Message(reply, at=at, conversation=conversation, role=Role.ASSISTANT)
            user.messages.add(answer, persona=persona.id)
