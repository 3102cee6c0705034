"""Accept the model's wording of a clause only when it says what the clause says, no more and no less."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from kairo.memory.learning.gate import Basis, Clause
from kairo.memory.learning.language import Language
from kairo.memory.learning.words import as_sentence, is_negative, spelt_out, substance


def checked(clauses: Sequence[Clause], rewrites: Sequence[str]) -> list[Clause]:
    """Each clause as its rewrites where those pass, and otherwise in the user's own words."""
    facts: dict[str, Clause] = {}
    for clause in clauses:
        backed = _distinct(
            [as_sentence(text) for text in rewrites if is_backed(text, clause)], clause.language
        )
        texts = backed if _covers(backed, clause) else [clause.text]
        for text in texts:
            facts.setdefault(text.casefold(), replace(clause, text=text))
    return list(facts.values())


def is_backed(fact: str, clause: Clause) -> bool:
    """Whether `fact` can be had from the clause by leaving words out and naming what "it" stands for."""
    language = clause.language
    if (
        clause.basis is Basis.INSTRUCTION
        or not language.spaced
        or len(fact) > len(clause.text + clause.context)
    ):
        return False
    said, written = spelt_out(clause.text, language), spelt_out(fact, language)
    borrowed = [word for word in written if word not in said and word not in language.words("glue")]
    lent = spelt_out(clause.context, language) if clause.context else []
    own = [word for word in _meaningful(written, language) if word in said]
    return (
        bool(own and substance(fact, language))
        and not re.search(r"[?？\n]|^\W", fact)
        and all(word in lent for word in borrowed)
        and (not borrowed or _names_referent(borrowed, fact, clause))
        and _in_order(own, said)
        and _qualifiers(written, language) == _qualifiers(said, language)
        and _negated(written, language) == _negated(said, language)
        and _roles_agree(written, said, language)
        and _subject_agrees(fact, own[0], clause)
    )


def _meaningful(words: list[str], language: Language) -> list[str]:
    return [word for word in words if word not in language.words("function")]


def _in_order(words: list[str], said: list[str]) -> bool:
    rest = iter(said)
    return all(word in rest for word in words)


def _names_referent(borrowed: list[str], fact: str, clause: Clause) -> bool:
    """Words from before the clause may only take the place of its "it", "she" or "there"."""
    language = clause.language
    return (
        len(borrowed) <= 4
        and not language.finds("anaphor", fact)
        and _in_order(_meaningful(borrowed, language), spelt_out(clause.context, language))
    )


def _qualifiers(words: list[str], language: Language) -> set[str]:
    """Words that may govern the whole clause, so that no part of it is true without them."""
    return {
        word for word in words if any(word in language.words(name) for name in ("change", "hedge", "tense"))
    }


def _negated(words: list[str], language: Language) -> list[tuple[str, ...]]:
    """Each negation, with all that follows it: "I don't eat meat or fish" holds only as a whole."""
    meaningful = _meaningful(words, language)
    return [tuple(meaningful[place:]) for place, word in enumerate(meaningful) if is_negative(word, language)]


def _roles_agree(written: list[str], said: list[str], language: Language) -> bool:
    """ "From Ghent" must not become "to Ghent"."""

    def governed(words: list[str]) -> set[tuple[str, str]]:
        bare = [word for word in words if word not in language.words("article")]
        return {(first, second) for first, second in pairwise(bare) if first in language.words("preposition")}

    before = governed(said)
    kept = {word for _, word in before} & set(written)
    return {pair for pair in governed(written) if pair[1] in said} <= before and kept <= {
        word for _, word in governed(written)
    }


def _subject_agrees(fact: str, first: str, clause: Clause) -> bool:
    """A fact stands alone, and what the clause says of someone else does not become the user's."""
    language = clause.language
    if language.opens("anaphor", fact):
        return False
    if not language.opens("self", fact):
        opening = spelt_out(fact, language)[:2]
        return opening == spelt_out(clause.text, language)[:2] or language.opens("own", fact) is not None
    lead = re.split(rf"(?<!\w){re.escape(first)}(?!\w)", clause.text, maxsplit=1, flags=re.IGNORECASE)[0]
    selves = list(language.regex(r"(?<![\w'])<self>(?![\w'])").finditer(lead))
    others = language.regex(r"\b(?:<female>|<male>|<person>|<pet>|<anaphor>|<possessive>|(?-i:[A-Z]\w+))\b")
    return bool(selves) and not others.search(lead, selves[-1].end())


def _distinct(facts: list[str], language: Language) -> list[str]:
    """One wording of each fact: the fullest, or the first among equals."""
    words = {fact: set(_meaningful(spelt_out(fact, language), language)) for fact in facts}
    kept: list[str] = []
    for fact in sorted(words, key=lambda fact: -len(words[fact])):
        if not words[fact] <= set().union(*(words[other] for other in kept)):
            kept.append(fact)
    return [fact for fact in words if fact in kept]


def _covers(facts: list[str], clause: Clause) -> bool:
    """Whether the facts keep all that the clause says, in no more parts than it has."""
    language = clause.language
    parts = language.regex(r"[,;:.] | (?:<joiner>|<relative>) ").split(clause.text)
    telling = [part for part in parts if substance(part, language) or language.finds("time", part)]
    needed = {word for part in telling for word in _meaningful(spelt_out(part, language), language)}
    dated = {bool(language.finds("time", fact)) for fact in facts}
    written = {word for fact in facts for word in spelt_out(fact, language)}
    return 0 < len(facts) <= len(telling) and needed <= written and len(dated) == 1
