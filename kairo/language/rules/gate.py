"""Pick the clauses in which the user asserts something, in a language that has a rule file."""

import re
from collections.abc import Iterator
from dataclasses import replace

from kairo.language.clauses import Basis, Clause
from kairo.language.labels import Act
from kairo.language.rules.books import UNKNOWN, Language, english
from kairo.language.rules.pieces import Piece, asks, pieces
from kairo.language.rules.speech import STAND_IN, own_speech, without_filler
from kairo.language.rules.words import as_sentence, substance

_CODE = re.compile(
    r"[{}]|==|=>|\w\(\)|\w_\w+ ?=|;$|^(?:def|import|SELECT|Traceback)\b|\w(?:Error|Exception)\b|</\w"
)
_GREETS = re.compile(r"\w+(?: \w+)?, [A-Z][a-z]+")  # a greeting and a name
_PARTICULAR = ("change", "time", "household")


def find_clauses(text: str) -> list[Clause]:
    speech = own_speech(text)
    found: list[Clause] = []
    for sentence in speech.sentences:
        language, follows_claim = sentence.language, False
        if language is english():
            continue
        for piece in _real(pieces(sentence.text, language), language):
            plain = without_filler(piece.text, language)
            if follows_claim and _turns(plain, piece, language):
                found[-1] = replace(found[-1], text=f"{found[-1].text}{piece.link}{plain}")
            elif clause := _claim(plain, piece, language):
                found.append(clause)
                follows_claim = True
            else:
                follows_claim = False
    return [replace(clause, text=as_sentence(speech.restore(clause.text))) for clause in found]


def asks_something(text: str) -> bool:
    """Whether a message holds a question or a request, and so needs a reply of its own."""
    return any(
        _is_question(plain, piece, sentence.language)
        and not _is_instruction(plain, sentence.language)
        and not sentence.language.opens("remember", plain)
        for sentence in own_speech(text).sentences
        for piece in pieces(sentence.text, sentence.language)
        if (plain := without_filler(piece.text, sentence.language))
    )


def _claim(text: str, piece: Piece, language: Language) -> Clause | None:
    if not text or _CODE.search(text) or language.opens("forget", text):
        return None
    if _is_instruction(text, language):
        return Clause(text, Basis.INSTRUCTION, language, act=Act.RULE)
    if _is_question(text, piece, language):
        return None
    text = language.regex(r"^<cause> (?=<subject>\b[^,]*$)").sub("", text.rstrip(" .!?…。！？"))
    words, own = substance(text, language), language.finds("own", text)
    if own and (words or STAND_IN.search(text)):
        return Clause(text, Basis.STATED, language, act=_act(text, language))
    if len(words) < (3 if language is UNKNOWN else 2) or _GREETS.fullmatch(text):
        return None
    if (
        language is UNKNOWN
        or re.search(r"\d", text)
        or any(language.finds(name, text) for name in _PARTICULAR)
    ):
        return Clause(text, Basis.IMPERSONAL, language, act=_act(text, language))
    return None


def _act(text: str, language: Language) -> Act:
    past, planned = language.finds("happened", text), language.finds("planned", text)
    if language.finds("since", text) or (language.finds("habit", text) and not past):
        return Act.FACT
    if planned and not (past and past.start() < planned.start()):
        return Act.PLAN
    return Act.EVENT if past or language.finds("time", text) else Act.FACT


def _turns(text: str, piece: Piece, language: Language) -> bool:
    """Whether a piece such as "aber nicht mehr" cannot be read without the claim before it, and may undo it."""
    changes = language.finds("change", text) is not None
    contrasts = changes or language.finds("contrast", piece.link + piece.text[:12]) is not None
    turns = changes or language.finds("negation", text) is not None
    return turns and contrasts and not set(substance(text, language)) - language.words("change")


def _real(found: list[Piece], language: Language) -> Iterator[Piece]:
    """The pieces of a sentence that no "if" governs."""
    supposing = False
    for piece in found:
        text = without_filler(piece.text, language)
        if supposing and not language.finds("contrast", piece.link):
            continue
        unreal = None if _is_instruction(text, language) else language.finds("unreal", text)
        before = text[: unreal.start()] if unreal else ""
        supposing = unreal is not None and not (before and asks(text, language))
        if unreal is None:
            yield piece
        elif not supposing:
            yield Piece(before + "?", piece.link)


def _is_instruction(text: str, language: Language) -> bool:
    standing = language.finds("standing", text)
    if not standing or language.opens("question", text):
        return False
    # "Ab jetzt gehe ich zu Fuß" is a resolution, not an instruction.
    rest = (text[: standing.start()] + text[standing.end() :]).strip(" ,")
    return not (language.opens("lasting", standing[0]) and language.opens("subject", rest))


def _is_question(text: str, piece: Piece, language: Language) -> bool:
    if asks(text, language):
        return True
    # A question may end in a statement: "Hast du Ideen, denn ich bin vegan?"
    marked = piece.text.rstrip(" !)").endswith(("?", "？"))
    return marked and not (piece.link and language.opens("own", text))
