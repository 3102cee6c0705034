"""Whether a text denies something, by its words alone. Of a user's claim, the reader's `not` says it better."""

from kairo.language.rules.books import Language, english
from kairo.language.rules.words import respelt
from kairo.language.sentences import clause_spans
from kairo.language.words import stems


def is_negative(text: str, language: Language | None = None) -> bool:
    language = language or english()
    return language.finds("negation", respelt(text, language)) is not None


def denied(text: str) -> frozenset[str]:
    """The stems between each negation, or "used to", and the end of its clause."""
    text, denial = respelt(text, english()), english().regex(r"\b(?:<negation>|used to)\b(.*)")
    found = (denial.search(text, *clause) for clause in clause_spans(text, (0, len(text))))
    return stems(" ".join(match[1] for match in found if match))
