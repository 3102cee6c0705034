"""How the user likes to be answered, and by whom."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from kairo.memory.records import StoredMessage
from kairo.memory.reflections.phrases import commonest, say, styles
from kairo.memory.reflections.reading import Reading
from kairo.memory.reflections.records import Insight, ReflectionKind, Voice

# These are judgements. Once is an occasion and twice a coincidence.
STYLE_EVIDENCE = 3
# Only the latest signs on an axis count, so that a change of taste wins after a few.
LATEST = 6
MAJORITY = 2 / 3
SHORT_WORDS, LONG_WORDS = 50, 100
PERSONA_CONVERSATIONS = 4
PERSONA_WINDOW = 20

_SHOWS = {
    "steps": re.compile(r"^\s*1[.)] .*^\s*2[.)] ", re.MULTILINE | re.DOTALL),
    "bullets": re.compile(r"^\s*[-*•] .*^\s*[-*•] ", re.MULTILINE | re.DOTALL),
    "examples": re.compile(r"\bfor (?:example|instance)\b|\be\.g\.|\bexample:", re.IGNORECASE),
}


def style_insights(readings: Sequence[Reading], rated: Sequence[StoredMessage]) -> Iterator[Insight]:
    signs = [(name, reading.message) for reading in readings for name in reading.requests]
    signs += _thumbs(rated, asked={name for name, _ in signs})
    by_axis = defaultdict(list)
    for name, message in sorted(signs, key=lambda sign: sign[1].at):
        by_axis[styles()[name].axis].append((name, message))
    for axis in by_axis.values():
        latest = axis[-LATEST:]
        name, count = Counter(name for name, _ in latest).most_common(1)[0]
        if count > 1 and count >= MAJORITY * len(latest):
            language = commonest(r.requests[name] for r in readings if name in r.requests)
            evidence = tuple(message for other, message in axis if other == name)
            yield Insight(ReflectionKind.STYLE, name, say(name, language), evidence, count >= STYLE_EVIDENCE)


def _thumbs(rated: Sequence[StoredMessage], asked: set[str]) -> list[tuple[str, StoredMessage]]:
    """A thumb is mostly about what a reply said. It speaks of style only beside a request or a contrast."""
    signs = []
    for reply in rated:
        length = len(reply.text.split())
        if not SHORT_WORDS < length < LONG_WORDS:
            signs.append(("shorter" if (length <= SHORT_WORDS) == (reply.rating > 0) else "longer", reply))
        if reply.rating > 0:
            signs += [(name, reply) for name, shows in _SHOWS.items() if shows.search(reply.text)]
    seen = {(name, reply.rating) for name, reply in signs}
    backed = asked | {name for name, rating in seen if (name, -rating) in seen}
    if sum(name == "shorter" and reply.rating < 0 for name, reply in signs) > 1:
        backed.add("shorter")
    for name, shows in _SHOWS.items():
        disliked = [bool(shows.search(reply.text)) for reply in rated if reply.rating < 0]
        if len(disliked) > 1 and not any(disliked):
            backed.add(name)
    return [sign for sign in signs if sign[0] in backed and sign[0] in styles()]


def persona_insights(
    readings: Sequence[Reading], rated: Sequence[StoredMessage], voices: Iterable[Voice]
) -> Iterator[Insight]:
    """Each recent conversation is a vote for the persona that it ended with, and so is each thumb."""
    known = {voice.id: voice for voice in voices}
    last = {r.message.conversation: r for r in readings if r.message.persona in known}
    recent = {r.message.conversation: r for r in list(last.values())[-PERSONA_WINDOW:]}
    thumbs = [reply for reply in rated if reply.conversation in recent and reply.persona in known]
    votes = Counter(str(reading.message.persona) for reading in recent.values())
    for reply in thumbs:
        votes[str(reply.persona)] += reply.rating
    for persona, count in (+votes).most_common(1):
        liked = [reply for reply in thumbs if reply.persona == persona and reply.rating > 0]
        chosen = [reading for reading in recent.values() if reading.message.persona == persona]
        # Staying with the persona that one was given is no choice.
        tried_others = any(r.message.persona in known.keys() - {persona} for r in readings)
        is_a_choice = not known[persona].default or tried_others or len(liked) > 1
        if is_a_choice and count > 1 and count >= MAJORITY * (+votes).total():
            text = say("persona", commonest(reading.language for reading in chosen), known[persona].name)
            evidence = sorted([reading.message for reading in chosen] + liked, key=lambda message: message.at)
            yield Insight(
                ReflectionKind.PERSONA, persona, text, tuple(evidence), count >= PERSONA_CONVERSATIONS
            )
