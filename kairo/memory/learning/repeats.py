"""Whether a fact only says again what a memory already holds.

Cosines cannot decide this: "Flat 21" and "Flat 22", or "in the morning" and "in the evening", are
closer to each other than most true paraphrases. So every word that carries meaning has to agree.
"""

from kairo.memory.learning.gate import Basis
from kairo.memory.learning.kinds import Fact
from kairo.memory.learning.language import Language
from kairo.memory.learning.words import spelt_out, stem
from kairo.memory.records import Kind, Memory, Status


def repeats(fact: Fact, memory: Memory, speaker: str | None) -> bool:
    if memory.status is not Status.ACTIVE or memory.speaker != speaker or not _same_occasion(fact, memory):
        return False
    language = fact.clause.language
    new, old = _gist(fact.clause.text, language), _gist(memory.text, language)
    if new == old:
        return True
    # "I have a dog" is in "I have a dog called Rex", but "I have a cat" is not in "I have a cat allergy".
    rest = old[len(new) :]
    qualified = any(language.finds(name, memory.text) for name in ("negation", "change", "hedge", "anaphor"))
    return (
        len(new) > 2
        and old[: len(new)] == new
        and rest[0] in language.words("elaboration")
        and memory.kind is fact.kind
        and not qualified
    )


def is_implied(fact: Fact, memory: Memory) -> bool:
    """Whether a passing "my dog" adds nothing to a memory that already speaks of that dog."""
    language = fact.clause.language
    said = {
        stem(word) for word in spelt_out(fact.clause.text, language) if word not in language.words("function")
    }
    return (
        fact.clause.basis is Basis.MENTIONED
        and memory.status is Status.ACTIVE
        and said <= {stem(word) for word in spelt_out(memory.text, language)}
        and not any(language.finds(name, memory.text) for name in ("negation", "change"))
    )


def _same_occasion(fact: Fact, memory: Memory) -> bool:
    """ "I ran today" on two days is two runs."""
    if fact.happened_at and memory.happened_at:
        return fact.happened_at.date() == memory.happened_at.date()
    return (
        fact.kind is not Kind.EPISODIC
        or not fact.clause.language.finds("time", fact.clause.text)
        or not memory.happened_at
    )


def _gist(text: str, language: Language) -> list[str]:
    """The words that must agree, with each phrase in its usual form."""
    plain = " ".join(spelt_out(text, language))
    for usual, others in language.synonyms.items():
        plain = language.regex(rf"\b(?:{others})\b").sub(usual, plain)
    idle = language.words("article") | language.words("emphasis")
    # Only numbers are evened out: "lived" is not "live", and "cats" is not "cat".
    return [
        stem(word) if word in language.words("number") else word for word in plain.split() if word not in idle
    ]
