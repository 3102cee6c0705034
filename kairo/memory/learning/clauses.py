"""Cut a sentence where a new statement, question or request begins."""

import re
from dataclasses import dataclass

from kairo.memory.learning.language import Language
from kairo.memory.learning.speech import without_filler

_LOOKAHEAD = 160  # enough of what follows a comma to tell what it begins
_ASIDE = re.compile(r" ?\(([^()]{3,200})\)")
_BREAK = (
    r"(?: ?[,;:] | ?[—–] (?=\D)|—| -+ |[,;](?=[a-z])| ?\.\.+ ?)(?:<joiner> )*| (?:<joiner> )+| (?=<run_on>\b)"
)
_COMPARES = re.compile(r"\b(?:as|so) \w+ as $")
# What follows the bar would be untrue alone: "I've danced since | I was a kid", "I'm saving so | I can travel".
_HANGS_ON = re.compile(
    r"(?:'ve|\bhave|\bhas|'s been)\b[^,]* since \|(?:I|we) (?:was|were)\b| so \|(?:I|we) (?:can|could)\b(?!')"
)
_EMBEDS = re.compile(r"\b(?:how|why|what|whether)\b")
_UNSPACED_BREAK = r"[，,；;、]\s*"


@dataclass(frozen=True)
class Piece:
    text: str
    link: str = ""  # what stood between this piece and the one before: ", but "
    subject: str = ""  # the "I" or "we" that it shares with the piece before: "... and work nights"


def pieces(sentence: str, language: Language) -> list[Piece]:
    asides: list[Piece] = []

    def lift(found: re.Match[str]) -> str:
        if not language.opens("self", without_filler(found[1], language)):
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
    found: list[Piece] = []
    start, link, subject = 0, "", ""
    begins = _after_filler(sentence, start, language)
    # Whoever uses capitals and full stops does not run two statements together: "the help I got".
    punctuated = sentence[:1].isupper() and sentence.rstrip().endswith((".", "!"))
    for gap in language.regex(_BREAK if language.spaced else _UNSPACED_BREAK).finditer(sentence):
        if gap.start() <= begins:
            continue
        left = f"{subject} {sentence[begins : gap.start()]}".lstrip()
        if (gap[0] == " " and punctuated and _tells(left, language)) or _COMPARES.search(left + gap[0]):
            continue
        after = _after_filler(sentence, gap.end(), language)
        right = sentence[after : after + _LOOKAHEAD]
        if _tells(left, language) and _HANGS_ON.search(f"{left}{gap[0]}|{right}"):
            continue
        shared = _shared_subject(left, gap[0], right, language)
        if shared or _parts(left, gap[0], right, language):
            found.append(Piece(sentence[start : gap.start()], link, subject))
            start, link, subject, begins = gap.end(), gap[0], shared, after
    return [*found, Piece(sentence[start:], link, subject)]


def _tells(text: str, language: Language) -> bool:
    return not asks(text, language) and not language.finds("news", text)


def _after_filler(sentence: str, start: int, language: Language) -> int:
    ahead = sentence[start : start + _LOOKAHEAD]
    return start + len(ahead) - len(without_filler(ahead, language, trailers=False))


def _shared_subject(left: str, gap: str, right: str, language: Language) -> str:
    """The "I" of `left`, when `right` begins with another verb of it."""
    subject = re.match(r"(?:I|we)\b", left, re.IGNORECASE)
    shares = (
        subject
        and gap != " "
        and gap.strip(" ,") in ("", "and", "but")
        and language.opens("further_verb", right)
        and len(left.split()) > 2 - ("'" in left)
        and not language.finds("open_verb", left)
        and not _EMBEDS.search(left)
        and not re.match(r"\w+ (?:I|we)\b", right)
        and not asks(left, language)
        and not ("and" not in gap and asks(right, language))
    )
    return subject[0] if subject and shares else ""


def _parts(left: str, gap: str, right: str, language: Language) -> bool:
    """Whether `right` begins a clause of its own after `left`."""
    fronted = language.opens("fronted", left) is not None
    if not language.spaced:
        return not fronted or len(left) > 5
    if gap == " " and _is_bound(left, right, language):
        return False
    if (fronted or language.opens("unreal", left)) and language.finds("standing", f"{left}{gap}{right}"):
        return False  # "When you write code, use tabs"
    if asks(right, language):
        return not _continues(left, gap, right, language)
    if fronted and not asks(left, language) and not _is_whole(left, gap, language):
        return False
    if language.opens("standing", right):
        return not language.opens("subject", left) or gap.strip() not in ("and", "but")
    if language.regex(r"(?:(?:now|these days|<time>),? )?<subject>(?![\w'])").match(right):
        return not _only_lists(left, gap, right, language)
    if language.opens("unreal", right):
        return gap.strip() != "," or asks(left, language)
    return asks(left, language) and language.opens("afterthought", right) is not None


def _is_bound(left: str, right: str, language: Language) -> bool:
    """Whether words typed with no punctuation between them are one clause after all."""
    last = left[-50:]
    if right.startswith("who") and language.regex(r"\b(?:<female>|<male>|<person>|<pet>)$").search(last):
        return True
    if re.search(r"\bit(?:'s| is| was) [\w -]+$", last, re.IGNORECASE) and language.regex(
        r"I[\w' ]+ <preposition>(?:[,.]|$)"
    ).match(right):
        return True  # "It's pecans I'm allergic to"
    if not language.opens("self", right):
        return language.regex(r"\b(?:<binder>|<wh>(?: \w+){0,2})$").search(last) is not None
    if re.match(r"(?:because of|of|due to|thanks to|owing to) (?:my|our)\b", left, re.IGNORECASE):
        return True
    relative = language.regex(r"\b(?:<article>|this|every) (?:[\w-]+ ){0,2}[\w-]+$").search(
        last
    ) and re.match(
        r"I(?:'ve| have| am|'m) (?:ever|been|had|on(?=\W*$)|\w+ing|\w+ed)\b|I (?:just|have|need|work|live)\b",
        right,
    )
    return bool(relative or language.regex(r"\b(?:<binder>|<time>|<adverb>)$").search(last))


def _continues(left: str, gap: str, right: str, language: Language) -> bool:
    """Whether what looks like a question goes on with `left`: "my aunt, who sings, is a vet"."""
    if "," in gap and language.opens("relative_clause", right):
        return asks(left, language) or not (right.endswith("?") and right.startswith(("which", "where")))
    return (
        "," in left and "?" not in right and language.opens("aux", right) is not None and right.endswith(".")
    )


def _is_whole(left: str, gap: str, language: Language) -> bool:
    """Whether a piece with a fronted opening has had its main clause, as "Last week I moved" has."""
    if not language.finds("own", left):
        return False
    if "," in left or gap.strip() not in (",", ""):
        return True
    return language.finds("self", left) is not None and not language.opens("subordinate", left)


def _only_lists(left: str, gap: str, right: str, language: Language) -> bool:
    """Whether "and" or a comma only lists people or things: "my wife and I", "with my son and my dog"."""
    if gap == " " or gap.strip(" ,") not in ("", "and") or language.code != "en":
        return False
    if language.opens("possessive", right) and not re.match(r"\w+ \w+ and I\b", right):
        phrase = re.split(r"[,;?]| and | but | who | that ", right)[0]
        if not language.finds("finite", phrase):
            return True
    return "and" in gap and not language.finds("finite", left) and len(left.split()) <= 4
