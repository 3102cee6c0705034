"""Whether a fact only says again what a memory already holds.

Cosines cannot decide this: "Flat 21" and "Flat 22", or "in the morning" and "in the evening", are
closer to each other than most true paraphrases. So every word that carries meaning has to agree.
"""

import re

from kairo.language.amounts import NUMBER_WORDS
from kairo.language.clauses import Clause
from kairo.language.labels import Trait
from kairo.language.rules.books import Language
from kairo.language.rules.words import content, spelt_out
from kairo.memory.learning.kinds import Fact
from kairo.memory.records import Memory, Status
from kairo.memory.store.slots import attribute_of

# What tells €900 from $900, -5 from 5 and C++ from C.
_SIGNS = re.compile(r"[$¢-¥\u20a0-\u20bf%°<>+#]|(?<!\w)[-−](?=\d)|(?<=\b[A-Z])-(?!\w)")


def repeats(fact: Fact, memory: Memory, speaker: str | None) -> bool:
    if memory.status is not Status.ACTIVE or memory.speaker != speaker or not _same_occasion(fact, memory):
        return False
    text, language = fact.clause.text, fact.clause.language
    if set(signs(text)) - set(signs(memory.text)):
        return False
    new, old = _gist(text, language), _gist(memory.text, language)
    if new == old:
        return signs(text) == signs(memory.text)
    if _is_qualified(memory.text, language) or _is_qualified(text, language):
        return False
    # "I have a dog" is in "I have a dog called Rex", but "I have a cat" is not in "I have a cat allergy".
    begins = len(new) > 2 and old[: len(new)] == new and old[len(new)] in language.words("elaboration")
    return (begins and memory.kind is fact.kind) or _same_value(fact, memory)


def signs(text: str) -> list[str]:
    return _SIGNS.findall(text)


def is_implied(clause: Clause, memory: Memory) -> bool:
    """Whether a passing "my dog" adds nothing to a memory that already speaks of that dog."""
    language = clause.language
    return (
        Trait.PART in clause.traits
        and memory.status is Status.ACTIVE
        and set(content(clause.text, language)) <= set(content(memory.text, language))
        and not _is_qualified(memory.text, language)
    )


def _same_value(fact: Fact, memory: Memory) -> bool:
    """ "My name is Bea" says no more than "I'm Bea"."""
    attribute, language = attribute_of(fact.slot), fact.clause.language
    if not attribute.single or not fact.slot.value or fact.slot != memory.slot:
        return False
    held = content(f"{memory.text} {attribute.asked_as}", language)
    return set(content(fact.clause.text, language)) <= set(held)


def _is_qualified(text: str, language: Language) -> bool:
    return any(language.finds(name, text) for name in ("negation", "change", "hedge"))


def _same_occasion(fact: Fact, memory: Memory) -> bool:
    """ "I ran today" on two days is two runs."""
    new, old = fact.happened_at, memory.happened_at
    return not (new and old) or new.date() == old.date()


def _gist(text: str, language: Language) -> list[str]:
    """The words that must agree, with each phrase in its usual form."""
    plain = " ".join(spelt_out(text, language))
    for usual, others in language.synonyms.items():
        plain = language.regex(rf"\b(?:{others})\b").sub(usual, plain)
    idle = language.words("article") | language.words("emphasis")
    # Only numbers are evened out: "lived" is not "live", and "cats" is not "cat".
    return [str(NUMBER_WORDS.get(word, word)) for word in plain.split() if word not in idle]
