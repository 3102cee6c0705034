"""A text as the words that carry its meaning, so that two wordings can be compared."""

import re

from kairo.language.amounts import NUMBER_WORDS
from kairo.language.rules.books import Language, spelt
from kairo.language.words import stem, tokens


def content(text: str, language: Language) -> list[str]:
    """The stems of the words that are neither grammar nor negation, in order."""
    function, negation = language.words("function"), language.words("negation")
    said = (part for word in spelt(text) for part in language.spellings.get(word, word).lower().split())
    kept = (word.removesuffix("'s") for word in said if word not in function and word not in negation)
    return [str(NUMBER_WORDS.get(word) or stem(word, language.code)) for word in kept]


def substance(text: str, language: Language) -> list[str]:
    """The words that are left when grammar and chatter are taken away."""
    if not language.spaced:
        return spelt(language.regex("<chatter>|<function>").sub(" ", text))
    empty = [language.words(name) for name in ("function", "negation", "chatter")]
    return [word for word in spelt(text) if not any(word in words for words in empty)]


def as_sentence(text: str) -> str:
    """`text` with a capital letter and a full stop."""
    text = " ".join(text.split()).lstrip(" ,;:-–—，、").rstrip(" ,;:-–—.!?…，、。！？")
    first = text.split(" ", 1)[0]
    if first.islower():
        text = text[:1].upper() + text[1:]
    return text + ("。" if re.search("[\u3040-\u9fff]$", text) else ".")


def respelt(text: str, language: Language) -> str:
    """`text` with "im" and "dont" spelt properly, and no space before a comma."""
    text = re.sub(r" +(?=[,.!?](?: |$))", "", text.replace("’", "'"))
    for word in reversed(list(tokens(text, "'"))):
        before, after = text[: word.start()], text[word.end() :]
        if not (before.endswith(("/", "-")) or after.startswith(".e") or word[0] == "U"):
            text = before + language.spellings.get(word[0].lower(), word[0]) + after
    return text


def spelt_out(text: str, language: Language) -> list[str]:
    """The words of `text`, with contractions in full."""
    return [part for word in spelt(text) for part in language.contractions.get(word, word).split()]
