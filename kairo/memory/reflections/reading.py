"""What one message of the user's offers as evidence."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from kairo.language.lexicon import is_empty, is_everyday, is_listed
from kairo.language.rules.books import Language, language_of
from kairo.language.secrets import GAP, MASK
from kairo.language.sentences import sentences
from kairo.language.wording import stem
from kairo.language.words import fold
from kairo.memory.records import StoredMessage
from kairo.memory.reflections.phrases import EDGE, matches, styles

_TOKEN = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?|\S")
_NOT_PROSE = re.compile(rf"```.*?(?:```|\Z)|\S+://\S+|\S+@\S+|{re.escape(GAP)}|{re.escape(MASK)}", re.DOTALL)
_BEFORE_A_QUALITY = frozenset(
    [
        "is",
        "are",
        "was",
        "were",
        "am",
        "be",
        "so",
        "too",
        "very",
        "really",
        "feel",
        "feels",
        "looks",
        "seems",
        "to",
        "i",
        "we",
        "you",
    ]
)


@dataclass(frozen=True)
class Mention:
    spelling: str
    is_noun: bool  # it stands where a noun would
    following: str = ""  # the next word, if that is uncommon too


@dataclass(frozen=True)
class Reading:
    message: StoredMessage
    language: str
    requests: Mapping[str, str]  # the styles that it asks for, each with the language of the request
    mentions: Mapping[str, Mention]  # its uncommon words, by stem
    stems: frozenset[str]  # all of its words that carry meaning
    opening: str  # the sentence that leaves something open, if one does
    closes: bool


def requests_in(text: str) -> dict[str, str]:
    """The styles that a text asks for. "Shorter, not longer" asks for one; two opposites ask for neither."""
    found = matches(text, styles())
    if "prose" not in found and "steps" in found:
        found.pop("bullets", None)
    axes = [styles()[name].axis for name in found]
    return {name: code for name, code in found.items() if axes.count(styles()[name].axis) == 1}


def read(message: StoredMessage) -> Reading:
    text = _NOT_PROSE.sub(" . ", message.text[: 2 * EDGE])
    language = language_of(text)
    cues = matches(text, ("opens", "closes"))
    opening = (
        next((s for s in sentences(message.text[: 2 * EDGE]) if matches(s, ["opens"])), "")
        if "opens" in cues
        else ""
    )
    requests = requests_in(message.text)
    return Reading(
        message,
        next((code for code in requests.values() if code != "en"), language.code),
        requests,
        _mentions(text, language) if language.spaced else {},
        meaning_of(text, language),
        opening,
        "closes" in cues and not opening,
    )


def meaning_of(text: str, language: Language) -> frozenset[str]:
    found = (_bare(token) for token in _TOKEN.findall(text))
    return frozenset(
        stem(word)
        for word in found
        if len(word) > 2 and not is_empty(word, language) and not is_listed("asking", word)
    )


def _mentions(text: str, language: Language) -> dict[str, Mention]:
    tokens = [".", *_TOKEN.findall(text), "."]
    uncommon = [_is_uncommon(_bare(token), language) for token in tokens]
    found: dict[str, Mention] = {}
    for i, token in enumerate(tokens):
        if not uncommon[i]:
            continue
        before, key = _bare(tokens[i - 1]), stem(_bare(token))
        opens_sentence = before in ".!?"
        is_noun = (token[0].isupper() and not opens_sentence) or (
            before.isalpha() and before not in _BEFORE_A_QUALITY
        )
        if key not in found or (is_noun and not found[key].is_noun):
            spelling = re.sub(r"['’]s$", "", token)
            found[key] = Mention(spelling, is_noun, tokens[i + 1] if uncommon[i + 1] else "")
    return found


def _is_uncommon(word: str, language: Language) -> bool:
    if len(word) < 3 or not word.isalpha() or is_empty(word, language):
        return False
    return not (
        is_everyday(word, language) or is_listed("asking", word) or word.endswith(("ally", "ely", "tly"))
    )


def _bare(token: str) -> str:
    word = fold(token)
    return word.rpartition("'")[2] if word[1:2] == "'" and word[0] in "ldj" else word.partition("'")[0]
