"""Cut a sentence where a new statement, question or request begins."""

from dataclasses import dataclass

from kairo.language.rules.books import Language
from kairo.language.rules.speech import without_filler

_LOOKAHEAD = 160  # enough of what follows a comma to tell what it begins
_BREAK = r"(?: ?[,;:] | ?[—–] (?=\D)|—| -+ |[,;](?=[a-z])| ?\.\.+ ?)(?:<joiner> )*| (?:<joiner> )+"
_UNSPACED_BREAK = r"[，,；;、]\s*"


@dataclass(frozen=True)
class Piece:
    text: str
    link: str = ""  # what stood between this piece and the one before: ", aber "


def pieces(sentence: str, language: Language) -> list[Piece]:
    found: list[Piece] = []
    start, link = 0, ""
    begins = _after_filler(sentence, start, language)
    for gap in language.regex(_BREAK if language.spaced else _UNSPACED_BREAK).finditer(sentence):
        if gap.start() <= begins:
            continue
        after = _after_filler(sentence, gap.end(), language)
        if _parts(sentence[begins : gap.start()], gap[0], sentence[after : after + _LOOKAHEAD], language):
            found.append(Piece(sentence[start : gap.start()], link))
            start, link, begins = gap.end(), gap[0], after
    return [*found, Piece(sentence[start:], link)]


def asks(text: str, language: Language) -> bool:
    """Whether `text` begins as a question or a request does."""
    look = language.opens if language.spaced else language.finds
    return bool(text.startswith("¿") or look("question", text) or look("request", text))


def _after_filler(sentence: str, start: int, language: Language) -> int:
    ahead = sentence[start : start + _LOOKAHEAD]
    return start + len(ahead) - len(without_filler(ahead, language, trailers=False))


def _parts(left: str, gap: str, right: str, language: Language) -> bool:
    """Whether `right` begins a clause of its own after `left`."""
    if not language.spaced:
        return not language.opens("fronted", left) or len(left) > 5
    if language.opens("unreal", left) and language.finds("standing", f"{left}{gap}{right}"):
        return False  # "Wenn du Code schreibst, benutze immer Tabs"
    if asks(right, language) or language.opens("standing", right):
        return True
    if language.regex(r"(?:<time>,? )?<subject>(?![\w'])").match(right):
        return True
    return language.opens("unreal", right) is not None and (gap.strip() != "," or asks(left, language))
