"""The steps of a plan that still apply, and how they are put to the user."""

from collections.abc import Mapping, Sequence

from kairo.language.display import shorten
from kairo.language.people import USER
from kairo.memory.records import Memory, Slot
from kairo.memory.store.slots import attribute_of
from kairo.tidying.records import Action, Item, Preview, Step
from kairo.tidying.standing import Standing

QUOTED = 160  # characters


def preview_of(plan_id: str, steps: Sequence[Step], standing: Standing) -> Preview:
    """Without the steps whose memories have changed since they were judged, or whose message has gone."""
    ids = {memory_id for step in steps for memory_id in step.stamps}
    stamps = standing.stamps(ids)
    held = {memory.id: memory for memory in standing.memories.get_many(ids)}
    said = {m.id: m for m in standing.messages.get_many({s.message for s in steps if s.message})}
    by_id = {step.id: step for step in steps}
    items = []
    for step in steps:
        message = said.get(step.message or "")
        if not step.stamps.items() <= stamps.items() or (step.message and not message):
            continue
        source = shorten(message.text, QUOTED) if message else ""
        if step.claim and message and not message.muted:
            reason = (
                "It takes the place of a fragment." if step.stamps else "It was said, and not remembered."
            )
            items.append(Item(step.id, Action.ADD, step.claim.text, reason, message.at, source=source))
        elif memory := held.get(step.subject):
            reason = _reason(step, held, by_id.get(step.needs or ""))
            items.append(
                Item(step.id, step.action, memory.text, reason, memory.said_at, memory.id, source, step.needs)
            )
    items.sort(key=lambda item: (list(Action).index(item.action), item.said_at))
    return Preview(plan_id, Preview(plan_id, items).chosen(set()))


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
    if slot is None or not (attribute := attribute_of(slot)):
        return "other memories"
    notes = ["someone else's"] * (slot.subject != USER) + ["denied"] * (slot.polarity < 0)
    return f"“{attribute.label}”" + (f" ({', '.join(notes)})" if notes else "")
