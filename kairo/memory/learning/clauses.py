"""Cut a sentence where a new statement, question or request begins."""

import re
from dataclasses import dataclass

from kairo.memory.learning.language import Language
from kairo.memory.learning.speech import without_filler

_LOOKAHEAD = 160  # enough of what follows a comma to tell what it begins
_ASIDE = re.compile(r" ?\(([^()]{3,200})\)")
_BREAK = r"(?:(?: ?[,;:] | ?[—–] ?| -+ |[,;](?=[a-z])| ?\.\.+ ?)(?:<joiner> )*| (?:<joiner> )+)"
_UNSPACED_BREAK = r"[，,；;、]\s*"
# People who type without punctuation still start a new clause with one of these.
_RUN_ON = (
    r" (?=(?:what|how|where|which|why)(?:'s| (?:\w+ ){0,2}?(?:should|can|could|do|does|would|is|are) (?:I|you|we|a|the|some)\b)"
    r"|(?:can|could|would|do) you\b|(?:should|can|do) I\b|is (?:it|that|there)\b|(?:give|tell|help) me\b"
    r"|(?:got )?any (?:\w+ )?(?:ideas?|tips?|advice|suggestions?|recommendations?|recs)\b|(?:btw|anyway|also) (?:I|my)\b"
    r"|I'm\b|I've\b|I (?:am|have|need|live|work|just|don't|can't)\b)"
)
# Words after which "I" goes on with the same clause.
_BINDER = (
    r"\b(?:<aux>|<preposition>|<joiner>|<adverb>|<time>|that|if|unless|whether|when|whenever|while|where|what|how|why|which|who"
    r"|think|thinks|thought|know|knows|say|says|said|saying|me|him|her|them|you|like|guess|hope|feel|sure|glad|mean|means"
    r"|wish|than|once|maybe|reckon|believe|realised|realized|remember|out|days|time|all|everything|something|only|or|I|have|got"
    r"|(?:the|a|an|this|every) (?:[\w-]+ )?[\w-]+(?= I(?:'ve| have| am|'m) (?:ever|been|\w+ing|\w+ed)\b))$"
)


@dataclass(frozen=True)
class Piece:
    text: str
    link: str = ""  # what stood between this piece and the one before: ", but "


def pieces(sentence: str, language: Language) -> list[Piece]:
    asides: list[Piece] = []

    def lift(found: re.Match[str]) -> str:
        if not language.opens("subject", without_filler(found[1], language)):
            return found[0]
        asides.extend(_cut(found[1], language))
        return ""

    main = _cut(_ASIDE.sub(lift, sentence), language)
    return main + asides


def asks(text: str, language: Language) -> bool:
    """Whether `text` begins as a question or a request does."""
    look = language.opens if language.spaced else language.finds
    return bool(text.startswith("¿") or look("question", text) or look("request", text))


def _cut(sentence: str, language: Language) -> list[Piece]:
    breaks = _BREAK if language.spaced else _UNSPACED_BREAK
    if language.code == "en":
        breaks += f"|{_RUN_ON}"
    found: list[Piece] = []
    start, link = 0, ""
    for gap in language.regex(breaks).finditer(sentence):
        left = without_filler(sentence[start : gap.start()], language)
        right = without_filler(sentence[gap.end() : gap.end() + _LOOKAHEAD], language)
        if gap[0] == " " and _runs_on(left, sentence[gap.start() :], language):
            continue
        if left and _parts(left, gap[0], right, language):
            found.append(Piece(sentence[start : gap.start()], link))
            start, link = gap.end(), gap[0]
    return [*found, Piece(sentence[start:], link)]


def _runs_on(left: str, rest: str, language: Language) -> bool:
    last = left[-40:]
    if (
        re.search(r"\b(?:what|how|where|which|why|when)(?: \w+){0,2}$", last, re.IGNORECASE)
        and rest[1] != "I"
    ):
        return True
    bound = language.regex(_BINDER.replace("(?= I", "(?=\n I").replace("))$", "))(?=\n)")).search(
        f"{last}\n{rest[:30]}"
    )
    return bound is not None and (rest[1] == "I" or not language.finds("time", bound[0]))


def _parts(left: str, gap: str, right: str, language: Language) -> bool:
    """Whether `right` begins a clause of its own after `left`."""
    if not language.spaced:
        return not language.opens("fronted", left) or len(left) > 5
    if language.finds("standing", f"{left}{gap}{right}") and language.opens("fronted", left):
        return False  # "When you write code, use tabs"
    if asks(right, language):
        relative = re.match(r"(?:who|which|where)\b(?! (?:\w+ ){0,2}(?:I|you|we)\b)", right) and "," in gap
        return not relative or (
            right.endswith("?") and not asks(left, language) and right.startswith(("which", "where"))
        )
    if language.opens("fronted", left) and not asks(left, language) and not _is_whole(left, gap, language):
        return False
    if language.opens("standing", right) and not language.opens("subject", left):
        return True
    if language.opens("standing", right) and gap.strip() not in ("and", "but"):
        return True
    if language.opens("subject", right) or language.regex(r"(?:now|these days|<time>) <subject>\b").match(
        right
    ):
        return not _shares_verb(left, gap, right, language)
    if language.opens("unreal", right):
        return gap.strip() != "," or asks(left, language)
    if asks(left, language):
        return language.code == "en" and re.match(r"(?:as|being) an? ", right) is not None
    continues = language.regex(r"(?:<adverb> |don't |can't |no longer )*(?:<verb>|<past>|am) \S").match(right)
    return bool(
        continues
        and gap.strip(" ,") in ("", "and", "but")
        and re.match(r"(?:I|we)\b", left, re.IGNORECASE)
        and len(left.split()) > 2
        and not language.regex(r"\b(?:to|can|can't|don't|didn't|never|will|I'll) <verb>\b").search(left)
        and not language.regex(
            r"\S+ (?:<aux>|and)\b|(?:work|drink|play|run|walk|travel|love|sleep) <preposition>\b(?! \w)"
        ).match(right)
    )


def _is_whole(left: str, gap: str, language: Language) -> bool:
    """Whether a piece with a fronted opening has had its main clause: "Last week I moved, and ...\""""
    subordinate = language.regex(
        r"(?:when|whenever|while|once|ever since|since|after|before|until) <subject>\b"
    )
    return language.finds("own", left) is not None and (
        "," in left
        or (gap.strip() != "," and gap != " ")
        or not (subordinate.match(left) or " I" not in f" {left}")
    )


def _shares_verb(left: str, gap: str, right: str, language: Language) -> bool:
    """Whether "and" or a comma only lists people or things: "my wife and I", "with my son and my dog"."""
    if gap.strip(" ,") not in ("", "and") or language.code != "en" or gap == " ":
        return False
    verb = language.regex(r"\b(?:<aux>|<past>|<verb>s?|\w{3,}ed|turns|starts)\b|'(?:s|m|re|ve)\b")
    if re.match(r"(?:my|our) ", right, re.IGNORECASE):
        noun_phrase = re.split(r"[,;?]| and | but | who ", right)[0]
        if not verb.search(noun_phrase) and not language.regex(r"\w+ \w+(?: \w+)? \w{3,}s \w").match(
            noun_phrase
        ):
            return True
    return "and" in gap and not verb.search(left) and len(left.split()) <= 4
