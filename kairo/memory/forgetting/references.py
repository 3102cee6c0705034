"""Which memories a phrase such as "my number" or "that I keep bees" names."""

from collections.abc import Sequence

from kairo.language.people import USER
from kairo.language.rules.books import Language, english
from kairo.language.rules.words import content, substance
from kairo.language.sentences import clause_spans
from kairo.language.words import content_words, stem, stems, words
from kairo.memory.records import Memory
from kairo.memory.store.slots import attributes

# "The old stuff I told you about Jo" names Jo.
_POINTING = frozenset(
    """stuff thing things bit part fact info information detail details everything said say told tell mentioned
    know memory memories note notes old previous current earlier ever""".split()  # noqa: SIM905
)
# A longer phrase may word a memory a little differently.
LEAST_SHARE = 0.6


def telling_words(phrase: str) -> str:
    """Without those that only point, as "the thing" does."""
    return " ".join(word for word in content_words(phrase) if word not in _POINTING)


def named_by(phrase: str, language: Language, memories: Sequence[Memory]) -> list[Memory]:
    """By the closest way of naming that fits any. Whole words only: "my car" does not name "I care"."""
    if language is not english():
        stemmed = set(content(" ".join(substance(phrase, language)), language))
        return [m for m in memories if stemmed and stemmed <= set(content(m.text, language))]
    telling = telling_words(phrase)
    wanted = _nouns(telling)
    if not wanted:
        return []

    def having(keys: set[str]) -> list[Memory]:
        return [m for m in memories if m.slot.attribute in keys and m.slot.subject == USER]

    labels = {key: _nouns(attribute.label) for key, attribute in attributes().items()}
    labelled = having({key for key in labels if wanted == labels[key]}) or having(
        {key for key in labels if wanted <= labels[key]}
    )
    worded = [memory for memory in memories if wanted <= _nouns(memory.text)]
    if labelled:
        # "My number" is the phone's, and not "my locker number".
        return [m for m in memories if m in labelled or f" my {telling} " in f" {' '.join(words(m.text))} "]
    asked_as = having(
        {key for key, attribute in attributes().items() if wanted <= _nouns(attribute.asked_as)}
    )
    loosely = stems(telling)
    close = [m for m in memories if len(loosely & stems(m.text)) >= max(2, LEAST_SHARE * len(loosely))]
    several = [phrase[start:end] for start, end in clause_spans(phrase, (0, len(phrase)))]
    each = [m for part in several for m in named_by(part, language, memories)] if len(several) > 1 else []
    return worded or asked_as or each or close


def _nouns(text: str) -> set[str]:
    """Its content words. Only plurals are evened out: "my parking" is not "the park"."""
    return {word if word.endswith(("ing", "ed")) else stem(word) for word in content_words(text)}
