"""How the user likes to be answered, and by whom."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from kairo.memory.records import StoredMessage
from kairo.memory.reflections.phrases import commonest, say, styles
from kairo.memory.reflections.records import Insight, ReflectionKind, Voice
from kairo.memory.reflections.signs import Signs

# These are judgements. Once is an occasion and twice a coincidence.
STYLE_EVIDENCE = 3
# Only the latest signs on an axis count, so that a change of taste wins after a few.
LATEST = 6
MAJORITY = 2 / 3
SHORT_WORDS, LONG_WORDS = 50, 100
PERSONA_CONVERSATIONS = 4
PERSONA_WINDOW = 20

# What a reply holds when it is in a style.
_SHOWS = {
    "steps": ("\n2. ", "\n2) "),
    "bullets": ("\n- ", "\n* ", "\n• "),
    "examples": ("for example", "for instance", "e.g.", "example:"),
}


def style_insights(history: Sequence[Signs], rated: Sequence[StoredMessage]) -> Iterator[Insight]:
    signs = [(name, each.message) for each in history for name in each.labels.requests]
    signs += _thumbs(rated, asked={name for name, _ in signs})
    by_axis = defaultdict(list)
    for name, message in sorted(signs, key=lambda sign: sign[1].at):
        by_axis[styles()[name].axis].append((name, message))
    for axis in by_axis.values():
        latest = axis[-LATEST:]
        name, count = Counter(name for name, _ in latest).most_common(1)[0]
        if count > 1 and count >= MAJORITY * len(latest):
            language = commonest(s.labels.requests[name] for s in history if name in s.labels.requests)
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
            signs += [(name, reply) for name in _shown(reply)]
    seen = {(name, reply.rating) for name, reply in signs}
    backed = asked | {name for name, rating in seen if (name, -rating) in seen}
    if sum(name == "shorter" and reply.rating < 0 for name, reply in signs) > 1:
        backed.add("shorter")
    if len(disliked := [_shown(reply) for reply in rated if reply.rating < 0]) > 1:
        backed |= set(_SHOWS).difference(*disliked)
    return [sign for sign in signs if sign[0] in backed and sign[0] in styles()]


def _shown(reply: StoredMessage) -> list[str]:
    return [name for name, marks in _SHOWS.items() if any(mark in reply.text.lower() for mark in marks)]


def persona_insights(
    history: Sequence[Signs], rated: Sequence[StoredMessage], voices: Iterable[Voice]
) -> Iterator[Insight]:
    """Each recent conversation is a vote for the persona that it ended with, and so is each thumb."""
    known = {voice.id: voice for voice in voices}
    last = {s.message.conversation: s for s in history if s.message.persona in known}
    recent = dict(list(last.items())[-PERSONA_WINDOW:])
    thumbs = [reply for reply in rated if reply.conversation in recent and reply.persona in known]
    votes = Counter(str(signs.message.persona) for signs in recent.values())
    for reply in thumbs:
        votes[str(reply.persona)] += reply.rating
    for persona, count in (+votes).most_common(1):
        liked = [reply for reply in thumbs if reply.persona == persona and reply.rating > 0]
        chosen = [signs for signs in recent.values() if signs.message.persona == persona]
        # Staying with the persona that one was given is no choice.
        others = [s.message.at for s in history if s.message.persona in known.keys() - {persona}]
        came_back = bool(others) and sum(signs.message.at > min(others) for signs in chosen) > 1
        is_a_choice = not known[persona].default or came_back or len(liked) > 1
        if is_a_choice and count > 1 and count >= MAJORITY * (+votes).total():
            text = say("persona", commonest(signs.language for signs in chosen), known[persona].name)
            evidence = sorted([signs.message for signs in chosen] + liked, key=lambda message: message.at)
            yield Insight(
                ReflectionKind.PERSONA, persona, text, tuple(evidence), count >= PERSONA_CONVERSATIONS
            )
