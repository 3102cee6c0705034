"""The words of a message that could name a subject."""

from dataclasses import dataclass
from itertools import pairwise

from kairo.language.lexicon import is_empty, is_everyday, is_listed
from kairo.language.prose import prose_of
from kairo.language.rules.books import Language, language_of
from kairo.language.secrets import GAP, MASK
from kairo.language.words import fold, stem, tokens, words

# A verb or a quality follows these.
_BEFORE_NO_NOUN = "i we you to be am is are was were so too very really feel feels looks seems".split()  # noqa: SIM905
_CONTRACTIONS = ("t", "nt", "s", "re", "ve", "ll", "d")


@dataclass(frozen=True)
class Mention:
    spelling: str
    is_noun: bool  # it stands where a noun would
    following: str  # the next word, if that is uncommon too


def meaning_of(text: str, language: Language | None = None) -> frozenset[str]:
    """The stems of the words that are neither grammar nor part of asking."""
    language = language or language_of(text)
    return frozenset(stem(word) for word in words(_prose(text)) if _has_meaning(word, language))


def mentions_in(text: str) -> dict[str, Mention]:
    """The uncommon words, by stem."""
    language, text = language_of(text), _prose(text)
    said = list(tokens(text, "'’")) if language.spaced else []
    uncommon = [_uncommon(token[0], language) for token in said]
    gaps = [text[one.end() : other.start()].strip(" ") for one, other in pairwise(said)]
    found: dict[str, Mention] = {}
    for i, word in enumerate(uncommon):
        inside = i > 0 and not set(".!?\n").intersection(gaps[i - 1])
        before = fold(said[i - 1][0]).partition("'")[0]
        is_noun = inside and (word[:1].isupper() or not (gaps[i - 1] or before in _BEFORE_NO_NOUN))
        key = stem(fold(word))
        if word and (key not in found or (is_noun and not found[key].is_noun)):
            found[key] = Mention(word, is_noun, uncommon[i + 1] if gaps[i : i + 1] == [""] else "")
    return found


def _prose(text: str) -> str:
    """Without code, addresses and holes."""
    text = prose_of(text)
    for part in (GAP, MASK, *(part for part in text.split() if "://" in part or "@" in part)):
        text = text.replace(part, ".")
    return text


def _has_meaning(word: str, language: Language) -> bool:
    return len(word) > 2 and not is_empty(word, language) and not is_listed("asking", word)


def _uncommon(token: str, language: Language) -> str:
    """The word without its "l'" or "'s", or nothing if it is an everyday one."""
    spelling = max(token.replace("’", "'").split("'"), key=len)
    word = fold(spelling)
    common = (
        is_everyday(word, language) or word.endswith(("ally", "ely", "tly")) or _is_contracted(word, language)
    )
    return spelling if word.isalpha() and _has_meaning(word, language) and not common else ""


def _is_contracted(word: str, language: Language) -> bool:
    """As in "couldnt", "thats" and "youre", typed without the apostrophe."""
    return word == "wont" or any(is_empty(word.removesuffix(end), language) for end in _CONTRACTIONS)
