"""The word lists and patterns of each language in `data/languages`, and which language a text is in."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache

from kairo.errors import InvalidInputError
from kairo.files.toml import load_toml
from kairo.language.words import pairs, tokens
from kairo.paths import DATA_DIR

_REFERENCE = re.compile(r"(?<!\(\?P)<([a-z_]+)>")
_SCRIPTS = (("ja", "[\u3040-\u30ff]"), ("ko", "[\uac00-\ud7af]"), ("zh", "[\u3400-\u9fff]"))


class Language:
    """One file of `data/languages`. A list or pattern that the file leaves out matches nothing."""

    def __init__(self, code: str, table: Mapping[str, Mapping[str, str]]) -> None:
        self.code = code
        self.spaced = code not in dict(_SCRIPTS)
        self.spellings = table.get("spellings", {})
        self.example = table.get("example", {})
        self.synonyms = table.get("synonyms", {})
        self.contractions = table.get("contractions", {})
        self._words = {name: frozenset(text.split()) for name, text in table.get("words", {}).items()}
        self._patterns = table.get("patterns", {})
        self._compiled: dict[str, re.Pattern[str]] = {}

    def words(self, name: str) -> frozenset[str]:
        return self._words.get(name, frozenset())

    def regex(self, template: str) -> re.Pattern[str]:
        """Compile `template`, in which <name> stands for a list or pattern of this language."""
        if template not in self._compiled:
            try:
                self._compiled[template] = re.compile(self._expand(template), re.IGNORECASE)
            except re.error as error:
                raise InvalidInputError(
                    f"data/languages/{self.code}.toml has a bad pattern: {error}."
                ) from None
        return self._compiled[template]

    def opens(self, name: str, text: str) -> re.Match[str] | None:
        return self._whole(name).match(text)

    def finds(self, name: str, text: str, start: int = 0) -> re.Match[str] | None:
        return self._whole(name).search(text, start)

    def _whole(self, name: str) -> re.Pattern[str]:
        return self.regex(rf"(?<![\w'])<{name}>(?:(?![\w'])|(?<=\W))" if self.spaced else f"<{name}>")

    def _expand(self, template: str) -> str:
        return _REFERENCE.sub(lambda found: f"(?:{self._alternatives(found[1])})", template)

    def _alternatives(self, name: str) -> str:
        if name in self._patterns:
            return self._expand("|".join(self._patterns[name].strip().splitlines()))
        longest_first = sorted(self.words(name), key=lambda word: (-len(word), word))
        return "|".join(map(re.escape, longest_first)) or "(?!)"


@cache
def languages() -> dict[str, Language]:
    paths = sorted((DATA_DIR / "languages").glob("*.toml"))
    return {path.stem: Language(path.stem, load_toml(path)) for path in paths}


def english() -> Language:
    return languages()["en"]


UNKNOWN = Language("unknown", {})


def language_of(text: str, default: Language | None = None) -> Language:
    """The language with the most common words in `text`. A tie goes to `default`, then to English."""
    known = languages()
    words = spelt(text)
    scores = {language: _familiar(words, language) for language in known.values() if language.spaced}
    best = max([default or english(), english(), *scores], key=lambda language: scores.get(language, 0))
    unspaced = len(re.findall("|".join(dict(_SCRIPTS).values()), text))
    if unspaced > 2 * scores.get(best, 0) + 1 or (unspaced and not scores.get(best)):
        return next(known.get(code, UNKNOWN) for code, script in _SCRIPTS if re.search(script, text))
    if scores.get(best) or default:
        return best
    return UNKNOWN if sum(not word.isascii() for word in words) * 4 >= len(words) > 0 else best


def spelt(text: str) -> list[str]:
    """The words as a rule file lists them: in lower case, with their accents and apostrophes."""
    plain = unicodedata.normalize("NFKC", text).lower().replace("’", "'")
    return [word for token in tokens(plain, "'") for word in pairs(token[1] or "") or [token[0]]]


def familiarity(text: str, language: Language) -> int:
    """How many words of `text` are among the language's common ones."""
    return _familiar(spelt(text), language)


def _familiar(words: list[str], language: Language) -> int:
    lists = [language.words(name) for name in ("function", "negation", "chatter", "change", "past", "verb")]
    return sum(
        word in language.spellings
        or any(word in known or word.split("'")[0] + "'" in known for known in lists)
        for word in words
    )
