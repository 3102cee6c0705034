"""A text as the words that carry its meaning, so that two wordings can be compared."""

import re
import unicodedata

from kairo.language.rules.books import UNSPACED, WORD, Language

_UNSPACED = re.compile(f"[{UNSPACED}]")
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ied|ing|ed|es|(?<!s)s|e|y)$")
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
_DIGITS = {word: str(value) for value, word in enumerate(_NUMBER_WORDS.split())}


def tokens(text: str) -> list[str]:
    """Lower-case words. Scripts without spaces give overlapping pairs of characters."""
    found: list[str] = []
    for word in WORD.findall(unicodedata.normalize("NFKC", text).lower().replace("’", "'")):
        if _UNSPACED.match(word):
            found += [word[start : start + 2] for start in range(max(1, len(word) - 1))]
        else:
            found.append(word)
    return found


def stem(word: str) -> str:
    word = word.removesuffix("'s")
    if word in _DIGITS or not word.isalpha():
        return _DIGITS.get(word, word)
    return re.sub(r"(?<=\w\w)(\w)\1$", r"\1", _ENDING.sub("", word))


def content(text: str, language: Language) -> list[str]:
    """The stems of the words that are neither grammar nor negation, in order."""
    function, negation = language.words("function"), language.words("negation")
    spelt = (part for word in tokens(text) for part in language.spellings.get(word, word).lower().split())
    return [stem(word) for word in spelt if word not in function and word not in negation]


def substance(text: str, language: Language) -> list[str]:
    """The words that are left when grammar and chatter are taken away."""
    if not language.spaced:
        return tokens(language.regex("<chatter>|<function>").sub(" ", text))
    empty = [language.words(name) for name in ("function", "negation", "chatter")]
    return [word for word in tokens(text) if not any(word in words for words in empty)]


def is_negative(text: str, language: Language) -> bool:
    return language.finds("negation", text.replace("’", "'")) is not None


def as_sentence(text: str) -> str:
    """`text` with a capital letter and a full stop."""
    text = " ".join(text.split()).lstrip(" ,;:-–—，、").rstrip(" ,;:-–—.!?…，、。！？")
    first = text.split(" ", 1)[0]
    if first.islower():
        text = text[:1].upper() + text[1:]
    return text + ("。" if re.search("[\u3040-\u9fff]$", text) else ".")


def respelt(text: str, language: Language) -> str:
    """`text` with "im" and "dont" spelt properly, and no space before a comma."""

    def respell(word: re.Match[str]) -> str:
        inside = text[word.end() : word.end() + 2] == ".e" or text[word.start() - 1 : word.start()] in (
            "/",
            "-",
        )
        return word[0] if inside or word[0] == "U" else language.spellings.get(word[0].lower(), word[0])

    text = re.sub(r" +(?=[,.!?](?: |$))", "", text.replace("’", "'"))
    return WORD.sub(respell, text)


def spelt_out(text: str, language: Language) -> list[str]:
    """The words of `text`, with contractions in full."""
    return [part for word in tokens(text) for part in language.contractions.get(word, word).split()]
