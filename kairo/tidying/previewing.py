"""The steps of a plan that still apply, and how they are put to the user."""

from collections.abc import Mapping, Sequence

from kairo.language.display import shorten
from kairo.language.people import USER
from kairo.memory.records import Memory, Slot, StoredMessage
from kairo.memory.store.memories import MemoryStore
from kairo.memory.store.messages import MessageStore
from kairo.memory.store.slots import attributes
from kairo.tidying.records import Action, Item, Preview, Step
from kairo.tidying.standing import Standing

QUOTED = 160  # characters


class Previewer:
    def __init__(self, memories: MemoryStore, messages: MessageStore, standing: Standing) -> None:
        self._memories = memories
        self._messages = messages
        self._standing = standing

    def preview(self, plan_id: str, steps: Sequence[Step]) -> Preview:
        """Without the steps whose memories have changed since they were judged, or whose message has gone."""
        ids = {memory_id for step in steps for memory_id in step.stamps}
        stamps = self._standing.stamps(ids)
        memories = {memory.id: memory for memory in self._memories.get_many(ids)}
        messages = {m.id: m for m in self._messages.get_many({s.message for s in steps if s.message})}
        by_id = {step.id: step for step in steps}
        items = []
        for step in steps:
            message = messages.get(step.message or "")
            if not step.stamps.items() <= stamps.items() or (step.message and not message):
                continue
            if step.claim and message and not message.muted:
                items.append(_addition(step, step.claim.text, message))
            elif memory := memories.get(step.subject):
                reason = _reason(step, memories, by_id.get(step.needs or ""))
                source = shorten(message.text, QUOTED) if message else ""
                items.append(
                    Item(
                        step.id,
                        step.action,
                        memory.text,
                        reason,
                        memory.said_at,
                        memory.id,
                        source,
                        step.needs,
                    )
                )
        items.sort(key=lambda item: (list(Action).index(item.action), item.said_at))
        return Preview(plan_id, Preview(plan_id, items).chosen(set()))


def _addition(step: Step, text: str, message: StoredMessage) -> Item:
    reason = "It takes the place of a fragment." if step.stamps else "It was said, and not remembered."
    return Item(step.id, Action.ADD, text, reason, message.at, source=shorten(message.text, QUOTED))


def _reason(step: Step, memories: Mapping[str, Memory], needed: Step | None) -> str:
    if step.action is Action.REFILE:
        return f"It belongs under {_heading(step.slot)}, not {_heading(memories[step.subject].slot)}."
    if step.action is Action.ARCHIVE:
        if needed and needed.claim:
            return f"It makes no sense alone. “{shorten(needed.claim.text, QUOTED)}” takes its place."
        return "Its message does not state it as a fact."
    winner = next(shorten(memories[each].text, QUOTED) for each in step.stamps if each != step.subject)
    if needed:
        return f"It was replaced by “{winner}”, and comes back once the junk after it is archived."
    ending = "You will be asked which holds." if step.asks else "That does not rule it out."
    return f"It was replaced, unasked, by “{winner}” {ending}"


def _heading(slot: Slot | None) -> str:
    attribute = attributes().get((slot and slot.attribute) or "")
    if slot is None or attribute is None:
        return "other memories"
    notes = ["someone else's"] * (slot.subject != USER) + ["denied"] * (slot.polarity < 0)
    return f"“{attribute.label}”" + (f" ({', '.join(notes)})" if notes else "")
