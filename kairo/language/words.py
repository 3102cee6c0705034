"""A text as words that can be searched and compared."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

import snowballstemmer

from kairo.paths import DATA_DIR

# Scripts whose words cannot be found by spaces alone.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f"
)
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f"
_LETTERS = rf"(?:[^\W_{UNSPACED}]|[{_MARKS}\u0900-\u0963\u0966-\u0dff])+"
_WHOLE = r"[A-Za-z0-9][A-Za-z0-9._+-]{0,63}@[A-Za-z0-9.-]{1,80}[A-Za-z]|\d+(?:[.,:]\d+)+"
_WORD = re.compile(f"([{UNSPACED}]+)|{_LETTERS}")
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_ACCENTS = re.compile(f"[{_MARKS}]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i", "’": "'"})

STOP_WORDS = frozenset(
    """a about after again all also am an and any anything are aren as at be because been before being both but by
    can could couldn d did didn do does doesn doing don during each ever for from had has have haven having he her
    here hers him his how i if in into is isn it its just ll m me might mine more most much must my myself no nor not
    now of off on once only or other our ours out over own re s she should so some something such t than that the
    their theirs them then there these they this those to too until up us ve very was wasn we were what whats when
    where which while who whom whose why will with would you your yours
    der die das den dem ein eine einen und ist ich mein meine meinen wo wie wer bin habe du nicht mit auf zu von
    le la les un une et est je mon ma mes que qui quel quelle ou de des el los las una es yo mi mis cual donde
    o os meu minha eu em en y e il di che ik mijn het een wat waar""".split()  # noqa: SIM905
)
# A search still looks for these, but two texts have nothing in common for sharing one.
FUNCTION_WORDS = STOP_WORDS | frozenset(
    """above absolutely actually ago almost already although always another anymore around away back completely
    currently definitely down either else even every finally honestly instead last lately mostly near neither never
    next nowadays officially often onto please pretty quite rather really recently shall since sometimes still though
    through till today tomorrow tonight totally under usually whenever without yesterday yet
    im ive cant cannot dont doesnt didnt isnt wasnt hasn hadn weren shouldn wouldn""".split()  # noqa: SIM905
)
MAX_WORD = 40  # letters; anything longer is a code, and has no forms
_SNOWBALL = {
    **{"de": "german", "en": "english", "es": "spanish", "fr": "french", "it": "italian", "nl": "dutch"},
    **{"pl": "polish", "pt": "portuguese", "ru": "russian", "sv": "swedish"},
}


def fold(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", plain).translate(_PLAIN_LETTERS)


def tokens(text: str, joined_by: str = "") -> Iterator[re.Match[str]]:
    """Words as they are written, with their places. An address, "3.5" and a run of an unspaced script stay whole.

    So do words with one of the characters `joined_by` inside, such as an apostrophe.
    """
    joined = f"(?:[{re.escape(joined_by)}]{_LETTERS})*" if joined_by else ""
    return re.finditer(f"{_WHOLE}|{_WORD.pattern}{joined}", text)


def words(text: str) -> list[str]:
    """Folded words, as the keyword index stores them. Unspaced scripts give each character and each pair."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    found: list[str] = []
    for word in _WORD.finditer(fold(text)):
        found += [*word[1], *pairs(word[1])] if word[1] else [word[0]]
    return found


def pairs(run: str) -> list[str]:
    """Without a dictionary, each pair of characters has to stand for a word of an unspaced script."""
    return [run[start : start + 2] for start in range(len(run) - 1)]


def content_words(text: str) -> list[str]:
    """The distinct words that carry meaning, in order."""
    return [word for word in dict.fromkeys(words(text)) if word not in STOP_WORDS]


@lru_cache(maxsize=50_000)
def stem(word: str, language: str = "en") -> str:
    """A key that the forms of one lower-case word share. It need not be a word itself, and is never stored."""
    if language not in _SNOWBALL or len(word) > MAX_WORD:
        return word
    # A stemmer keeps state while it works, so threads cannot share one.
    key: str = snowballstemmer.stemmer(_SNOWBALL[language]).stemWord(word)
    return _irregular().get(key, key) if language == "en" else key


def stems(text: str) -> frozenset[str]:
    """The stems of the words that carry meaning."""
    return frozenset(stem(word) for word in words(text) if word not in FUNCTION_WORDS)


@cache
def word_forms() -> list[list[str]]:
    """The groups of data/word_forms.txt: "buy" and "bought", "mother" and "mum"."""
    lines = (DATA_DIR / "word_forms.txt").read_text(encoding="utf-8-sig").splitlines()
    return [group for line in lines if (group := line.partition("#")[0].split())]


@cache
def _irregular() -> dict[str, str]:
    groups = map(snowballstemmer.stemmer("english").stemWords, word_forms())
    return {key: group[0] for group in groups for key in group}
