"""What the user keeps talking about, and what they have left open."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import timedelta

from kairo.language.display import shorten
from kairo.language.rules.books import language_of
from kairo.language.secrets import GAP
from kairo.memory.records import Memory
from kairo.memory.reflections.phrases import commonest, say
from kairo.memory.reflections.reading import Reading, meaning_of
from kairo.memory.reflections.records import Insight, ReflectionKind, reflection_id

# These are judgements, chosen so that the list stays short enough to read.
TOPIC_CONVERSATIONS = 3
MAX_TOPICS = 5
SAME_TOPIC = 0.7  # the share of a word's conversations that another topic covers already
MAX_THREADS = 5
THREAD_LIFE = timedelta(days=45)
THREAD_LENGTH = 160


def topic_insights(readings: Sequence[Reading], judged: Collection[str]) -> Iterator[Insight]:
    """`judged` are the ids that have a verdict. They go first, so that no synonym takes their place."""
    by_word: dict[str, dict[str, Reading]] = defaultdict(dict)
    for reading in readings:
        for word in reading.mentions:
            by_word[word][reading.message.conversation] = reading

    def is_judged(word: str) -> bool:
        return reflection_id(ReflectionKind.TOPIC, word) in judged

    def standing(word: str) -> tuple[bool, int, int]:
        return (
            is_judged(word),
            len(by_word[word]),
            sum(r.mentions[word].is_noun for r in by_word[word].values()),
        )

    frequent = [word for word, found in by_word.items() if len(found) >= TOPIC_CONVERSATIONS]
    covered: list[set[str]] = []
    room = MAX_TOPICS
    for word in sorted(frequent, key=standing, reverse=True):
        found = by_word[word]
        _, count, as_noun = standing(word)
        if not room:
            return
        if 2 * as_noun < count or any(len(other & found.keys()) >= SAME_TOPIC * count for other in covered):
            continue
        covered.append(set(found))
        room -= not is_judged(word)
        said = sorted(found.values(), key=lambda reading: reading.message.at)
        text = say("topic", commonest(reading.language for reading in said), _name(word, said))
        yield Insight(ReflectionKind.TOPIC, word, text, tuple(reading.message for reading in said))


def _name(word: str, said: Sequence[Reading]) -> str:
    """As the user spells it, with the next word if that is always the same: "sourdough starter"."""
    mentions = [reading.mentions[word] for reading in said if reading.mentions[word].is_noun]
    spelling = Counter(mention.spelling for mention in mentions).most_common(1)[0][0]
    following = {reading.mentions[word].following.lower() for reading in said}
    return f"{spelling} {mentions[0].following}".strip() if len(following) == 1 else spelling


def thread_insights(readings: Sequence[Reading], plans: Sequence[Memory]) -> list[Insight]:
    """A thread opens with a plan or an unsettled matter, and lasts until a message on that subject closes it."""
    planned: Mapping[str, Memory] = {plan.sources[0]: plan for plan in plans if plan.sources}
    threads: list[Insight] = []
    taken: set[str] = set()
    for i, first in enumerate(readings):
        plan = planned.get(first.message.id)
        opening = first.opening or (plan.text if plan else "")
        if not opening or GAP in opening or first.message.id in taken:
            continue
        subject = meaning_of(opening, language_of(opening))
        related = [first, *(later for later in readings[i + 1 :] if _is_about(later, subject))]
        closed_at = next((n for n, reading in enumerate(related) if n and reading.closes), None)
        taken |= {reading.message.id for reading in related[:closed_at]}
        touched = max(related[-1].message.at, (plan and plan.happened_at) or first.message.at)
        if closed_at is None and readings[-1].message.at - touched < THREAD_LIFE:
            text = say("thread", first.language, shorten(opening, THREAD_LENGTH))
            evidence = tuple(reading.message for reading in related)
            threads.append(Insight(ReflectionKind.THREAD, first.message.id, text, evidence, len(related) > 1))
    threads.sort(key=lambda thread: (thread.established, thread.evidence[-1].at), reverse=True)
    return threads[:MAX_THREADS]


def _is_about(reading: Reading, subject: frozenset[str]) -> bool:
    shared = subject & reading.stems
    return len(shared) >= min(2, len(subject)) > 0 or not shared.isdisjoint(reading.mentions)
