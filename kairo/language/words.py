"""A text as words that can be searched and compared."""

import re
import unicodedata

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_UNSPACED_RUN = re.compile(f"([{_UNSPACED}]+)")
_WORD = re.compile(rf"[{_UNSPACED}]+|(?:(?![{_UNSPACED}])[^\W_]|[\u0900-\u0963\u0966-\u0dff])+")
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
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
