"""Checking text on its way in, and cutting it into sentences, passages and search words."""

import re
import unicodedata
from datetime import datetime

from kairo.errors import InvalidInputError

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_UNSPACED_RUN = re.compile(f"([{_UNSPACED}]+)")
_WORD = re.compile(rf"[{_UNSPACED}]+|(?:(?![{_UNSPACED}])[^\W_]|[\u0900-\u0963\u0966-\u0dff])+")
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i", "’": "'"})
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\bDr\.)(?<!\bMr\.)(?<!\bMs\.)(?<!\bMrs\.)(?<!\bSt\.)\s+|(?<=[。！？])|\n+"
)
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")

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


def checked_text(text: str, limit: int, what: str = "message") -> str:
    """The text, trimmed and fit to store, or an error that names the limit."""
    if not isinstance(text, str):
        raise InvalidInputError(f"The {what} must be text, not {type(text).__name__}.")
    text = text.strip()
    if len(text) > limit:
        raise InvalidInputError(f"The {what} has {len(text):,} characters; the limit is {limit:,}.")
    text = _UNSTORABLE.sub("\ufffd", text)
    if not text.strip("\u200b\ufeff"):
        raise InvalidInputError(f"The {what} is empty.")
    return text


def moment(at: datetime | None = None) -> datetime:
    """`at` with a zone: a naive time is local, and None is now."""
    if at is not None and not isinstance(at, datetime):
        raise InvalidInputError(f"A time must be a datetime, not {type(at).__name__}.")
    return at if at and at.utcoffset() is not None else (at or datetime.now()).astimezone()  # noqa: DTZ005


def fold(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", plain).translate(_PLAIN_LETTERS)


def words(text: str) -> list[str]:
    """Folded words. Scripts written without spaces give each character and each pair."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    found: list[str] = []
    for word in _WORD.findall(fold(text)):
        if _UNSPACED_RUN.match(word):
            found += [*word, *(word[i : i + 2] for i in range(len(word) - 1))]
        else:
            found.append(word)
    return found


def content_words(text: str) -> list[str]:
    """The distinct words that carry meaning, in order."""
    return [word for word in dict.fromkeys(words(text)) if word not in STOP_WORDS]


def sentences(text: str) -> list[str]:
    return [part for sentence in _SENTENCE_END.split(text) if (part := sentence.strip())]


def passages(text: str, size: int) -> list[str]:
    """Pieces of at most `size` characters, cut between sentences where that is possible."""
    if len(text) <= size:
        return [text]
    pieces = [""]
    for sentence in sentences(text):
        start = 0
        while start < len(sentence):
            end = start + size
            if end < len(sentence) and (space := sentence.rfind(" ", start, end)) > start:
                end = space
            part, start = sentence[start:end].strip(), end
            if len(pieces[-1]) + len(part) < size:
                pieces[-1] = f"{pieces[-1]} {part}".lstrip()
            else:
                pieces.append(part)
    return [piece for piece in pieces if piece]


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters, cut at a word."""
    line = " ".join(text[: limit * 4].split())
    if len(line) <= limit:
        return line
    cut = line[: limit - 1]
    return (cut.rpartition(" ")[0] if " " in cut[limit // 2 :] else cut).rstrip(" ,;:") + "…"


def day(at: datetime) -> str:
    return f"{at.day} {at:%B %Y}"
