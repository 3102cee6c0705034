"""How a topic stands: what was decided, what is coming and what is open."""

from kairo.language.context import without_context
from kairo.language.display import day, quoted
from kairo.language.words import words
from kairo.memory.answers.inquiry import Inquiry
from kairo.memory.answers.records import Worked, listed
from kairo.memory.records import Memory, Recalled
from kairo.memory.subjects import Subject, state_of

RELEVANCE = -6.0
ONE_ANSWER = 3.0  # the extractor's margin
MAX_NOTES = 4
MAX_LISTED = 3  # of each part


def standing(inquiry: Inquiry, subjects: list[Subject]) -> Worked | None:
    # "Which one did we pick?" asks for one decision, and "where are we with" for all.
    if (
        any(inquiry.extract(q.text).margin > ONE_ANSWER for q in inquiry.quotes[:3])
        and inquiry.words[0] != "where"
    ):
        return None
    named = [each for each in subjects if set(inquiry.words) & set(words(each.name))]
    memories = [m for subject in named for m in subject.memories if m.id not in inquiry.hidden]
    memories += [quote.memory for quote in inquiry.quotes if quote.memory and quote.relevance > RELEVANCE]
    if len({memory.id for memory in memories}) < 2:
        return None
    state = state_of(memories, inquiry.now)
    parts: dict[str, tuple[Memory, ...]] = {
        "Decided": state.decided,
        "Coming up": tuple(each.memory for each in state.coming),
        "Still open": state.open,
        "Latest": (*state.happened, *state.holds),
    }
    lines = [
        f"{title}: " + " ".join(quoted(without_context(memory.text)) for memory in part[:MAX_LISTED])
        for title, part in parts.items()
        if part
    ]
    chosen = [
        memory for rank in range(MAX_LISTED) for part in parts.values() for memory in part[rank : rank + 1]
    ]
    notes = [Recalled.of(memory, "entity") for memory in chosen[:MAX_NOTES]]
    last = day(max(memory.confirmed_at for memory in memories))
    return Worked(
        tuple(sorted(notes, key=lambda note: note.at)),
        working=f"It last came up on {last}.\n\n{listed(lines)}",
    )
