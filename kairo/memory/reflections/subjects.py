"""What the user keeps talking about, and what they have left open."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import timedelta

from kairo.language.display import shorten
from kairo.language.secrets import GAP
from kairo.language.words import fold, stem
from kairo.memory.recall.synonyms import forms
from kairo.memory.records import Memory
from kairo.memory.reflections.mentions import meaning_of
from kairo.memory.reflections.phrases import commonest, say
from kairo.memory.reflections.records import Insight, ReflectionKind, reflection_id
from kairo.memory.reflections.signs import Signs

# These are judgements, chosen so that the list stays short enough to read.
TOPIC_CONVERSATIONS = 3
MAX_TOPICS = 5
SAME_TOPIC = 0.7  # the share of a word's conversations that another topic covers already
MAX_THREADS = 5
THREAD_LIFE = timedelta(days=45)
THREAD_LENGTH = 160

_ENDINGS = ("", "s", "es", "ies", "y", "e", "ing")


def topic_insights(history: Sequence[Signs], judged: Collection[str]) -> Iterator[Insight]:
    """`judged` are the ids that have a verdict. They go first, so that no synonym takes their place."""
    by_word: dict[str, dict[str, Signs]] = defaultdict(dict)
    for signs in history:
        for word in signs.mentions:
            by_word[word][signs.message.conversation] = signs
    said = {
        word: list(found.values()) for word, found in by_word.items() if len(found) >= TOPIC_CONVERSATIONS
    }
    spelt = {word: [fold(signs.mentions[word].spelling) for signs in said[word]] for word in said}
    judged_as = {word: _judged_key(set(spelt[word]), judged) for word in said}
    nouns = {word: sum(signs.mentions[word].is_noun for signs in said[word]) for word in said}

    covered: dict[str, set[str]] = {}  # each topic's conversations
    room = MAX_TOPICS
    for word in sorted(said, key=lambda w: (bool(judged_as[w]), len(said[w]), nouns[w]), reverse=True):
        key, count = judged_as[word] or spelt[word][0], len(said[word])
        known = any(len(other & by_word[word].keys()) >= SAME_TOPIC * count for other in covered.values())
        if room and 2 * nouns[word] >= count and key not in covered and not known:
            covered[key] = set(by_word[word])
            room -= not judged_as[word]
            text = say("topic", commonest(signs.language for signs in said[word]), _name(word, said[word]))
            evidence = sorted((signs.message for signs in said[word]), key=lambda message: message.at)
            yield Insight(ReflectionKind.TOPIC, key, text, tuple(evidence))


def _judged_key(spellings: Iterable[str], judged: Collection[str]) -> str:
    """The key under which a topic has a verdict, if it has one.

    A verdict outlives its words, as a hash of its key. A key is one form of the word, or in format 1 the form's
    start ("bik", "ches"), so all of those are tried. No id depends on the stemmer.
    """
    for form in sorted({form for spelling in spellings for form in forms(spelling)}):
        for key in (form[:cut] + ending for cut in range(len(form), 1, -1) for ending in _ENDINGS):
            whole = [start + ending for start in (key, key + key[-1]) for ending in ("", "e", "s")]
            whole.append(f"{key[:-1]}ies")
            if reflection_id(ReflectionKind.TOPIC, key) in judged and stem(form) in map(stem, whole):
                return key
    return ""


def _name(word: str, said: Sequence[Signs]) -> str:
    """As the user spells it, with the next word if that is always the same: "sourdough starter"."""
    mentions = [signs.mentions[word] for signs in said if signs.mentions[word].is_noun]
    spelling = Counter(mention.spelling for mention in mentions).most_common(1)[0][0]
    following = {signs.mentions[word].following.lower() for signs in said}
    return f"{spelling} {mentions[0].following}".strip() if len(following) == 1 else spelling


def thread_insights(
    history: Sequence[Signs], plans: Sequence[Memory], judged: Collection[str]
) -> list[Insight]:
    """A thread opens with a plan or an unsettled matter, and lasts until a message on that subject closes it.

    One that has a verdict keeps it, whichever of its messages the reader now takes for the opening.
    """
    planned = {plan.sources[0]: plan for plan in plans if plan.sources}
    keys = {s.message.id for s in history if reflection_id(ReflectionKind.THREAD, s.message.id) in judged}
    threads: list[Insight] = []
    taken: set[str] = set()
    for i, first in enumerate(history):
        message, plan = first.message, planned.get(first.message.id)
        opening = first.opening or (plan.text if plan else message.text if message.id in keys else "")
        if not opening or GAP in opening or message.id in taken:
            continue
        subject = meaning_of(opening)
        related = [first, *(later for later in history[i + 1 :] if _is_about(later, subject))]
        closed_at = next((n for n, each in enumerate(related) if n and _closes(each, subject)), 0)
        evidence = tuple(signs.message for signs in related[: closed_at or None])
        taken |= {each.id for each in evidence}
        touched = max(evidence[-1].at, (plan and plan.happened_at) or message.at)
        if not closed_at and history[-1].message.at - touched < THREAD_LIFE:
            key = next((each.id for each in evidence if each.id in keys), message.id)
            text = say("thread", first.language, shorten(opening, THREAD_LENGTH))
            threads.append(Insight(ReflectionKind.THREAD, key, text, evidence, len(evidence) > 1))
    threads.sort(key=lambda thread: (thread.established, thread.evidence[-1].at), reverse=True)
    return threads[:MAX_THREADS]


def _closes(signs: Signs, subject: frozenset[str]) -> bool:
    return signs.labels.closes and subject.isdisjoint(meaning_of(signs.opening))


def _is_about(signs: Signs, subject: frozenset[str]) -> bool:
    shared = subject & signs.stems
    return len(shared) >= min(2, len(subject)) > 0 or not shared.isdisjoint(signs.mentions)
