"""Pick the clauses in which the user asserts something worth keeping. No model is involved."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

from kairo.memory.learning.clauses import Piece, asks, pieces
from kairo.memory.learning.language import UNKNOWN, Language
from kairo.memory.learning.mentions import mentions, roles
from kairo.memory.learning.speech import STAND_IN, Sentence, own_speech, without_filler
from kairo.memory.learning.subjects import with_referent, with_subject
from kairo.memory.learning.words import as_sentence, substance
from kairo.memory.secrets import MASK

# Only the two ends of a longer message are read: what lies between them was pasted, not typed.
MAX_READ = 20_000
MAX_CLAUSE = 400  # characters; anything longer is not one fact
_CONTEXT = 300  # how far back "she" or "it" may point, in characters
_CODE = re.compile(
    r"[{}]|==|=>|\w\(\)|\w_\w+ ?=|;$|^\s*(?:def|import|SELECT|Traceback)\b|\w(?:Error|Exception):|</\w"
)


class Basis(StrEnum):
    """Why a clause counts as the user's claim."""

    STATED = "stated"  # "I keep bees."
    CLIPPED = "clipped"  # "moved house last week"
    MENTIONED = "mentioned"  # "... for my six-year-old son?"
    INSTRUCTION = "instruction"  # "Always answer in metric."
    COMMANDED = "commanded"  # "Remember that ..."
    IMPERSONAL = "impersonal"  # "Rent went up to 760."
    DOUBTFUL = "doubtful"  # a statement with no sign that it concerns the user


@dataclass(frozen=True)
class Clause:
    """One claim in the user's own words, tidied into a sentence that can stand as a memory."""

    text: str
    basis: Basis
    language: Language
    context: str = ""  # the words before it, when it holds an "it" or "there" that points back to them


def asserted_clauses(text: str) -> list[Clause]:
    """The facts, preferences, events, plans and standing instructions in a message."""
    return [clause for clause in candidate_clauses(text) if clause.basis is not Basis.DOUBTFUL]


def candidate_clauses(text: str, earlier: str = "") -> list[Clause]:
    """The asserted clauses and the doubtful ones. `earlier` is the user's previous message, for "he" and "she"."""
    if len(text) > MAX_READ:
        text = f"{text[: MAX_READ // 2].rpartition(' ')[0]}?\n{text[-MAX_READ // 2 :].partition('. ')[2]}"
    speech = own_speech(text)
    reader = _Reader(earlier)
    for sentence in speech.sentences:
        reader.read(sentence)
    found: dict[str, Clause] = {}
    for clause in reader.clauses:
        whole = as_sentence(speech.restore(clause.text))
        if len(whole) <= MAX_CLAUSE and MASK not in whole:
            found.setdefault(
                whole.casefold(), replace(clause, text=whole, context=speech.restore(clause.context))
            )
    return list(found.values())


class _Reader:
    """Reads a message piece by piece, since a piece may lean on those before it."""

    def __init__(self, earlier: str) -> None:
        self.clauses: list[Clause] = []
        self._earlier = earlier[-_CONTEXT:]
        self._before = ""
        self._follows_claim = False

    def read(self, sentence: Sentence) -> None:
        language = sentence.language
        for piece in _real(pieces(sentence.text, language), language):
            text = without_filler(piece.text, language)
            count = len(self.clauses)
            claimed = bool(text) and not _CODE.search(text) and self._take(text, piece, sentence)
            self._follows_claim = claimed or (self._follows_claim and not text and count == len(self.clauses))
            self._before = f"{self._before}{piece.link or ' '}{piece.text}"[-_CONTEXT:]

    def _take(self, text: str, piece: Piece, sentence: Sentence) -> bool:
        """Add the clauses of one piece, and tell whether the piece was itself a claim."""
        language = sentence.language
        is_english = language.code == "en"
        if _is_instruction(text, language):
            self.clauses.append(Clause(_as_instruction(text, language), Basis.INSTRUCTION, language))
            return False
        if _is_question(text, piece, sentence):
            self._mention(mentions(text) if is_english else [], language)
            return False
        text = text.rstrip(" .!?…。！")
        text = language.regex(r"^<cause> (?=<subject>\b)").sub("", text)
        if is_english and (
            role := re.match(r"(?:speaking )?(?:as|being) [^,]+?(?=$|,| I\b)", text, re.IGNORECASE)
        ):
            self._mention(facts := roles(role[0]), language)
            text = text[role.end() :].lstrip(", ") if facts else text
        if not text or language.finds("modal", text) or language.opens("addressed", text):
            return False
        if is_english:
            text = with_referent(text, self._before) or with_referent(text, self._earlier) or text
            text = self._with_carried_subject(text, piece, language)
        if self._follows_claim and self._joins_previous(text, piece, language):
            return True
        if clause := _statement(text, language):
            leans = language.finds("anaphor", text) is not None
            self.clauses.append(replace(clause, context=self._before.strip()) if leans else clause)
        return clause is not None

    def _mention(self, facts: list[str], language: Language) -> None:
        self.clauses += [
            Clause(fact, Basis.MENTIONED, language) for fact in facts if substance(fact, language)
        ]

    def _with_carried_subject(self, text: str, piece: Piece, language: Language) -> str:
        """The second half of "I live in Leeds and work nights"."""
        verb = language.regex(r"(?:<adverb> |don't |can't |no longer )*(?:<verb>|<past>|am) ").match(text)
        if not (verb and piece.link):
            return text
        subjects = re.findall(r"\b(?:I|we)\b", self._before, re.IGNORECASE)
        return f"{subjects[-1]} {text}" if subjects else text

    def _joins_previous(self, text: str, piece: Piece, language: Language) -> bool:
        """Add "but I sold it" to the claim before it, which it cannot be read without and may undo."""
        words = set(substance(text, language))
        turns = bool(language.finds("negation", text) or language.finds("change", text))
        only_turns = turns and not words - language.words("change")
        anaphor = language.finds("anaphor", text)
        leans = anaphor is not None and len(substance(text[: anaphor.start()], language)) <= 1
        contrast = language.finds("contrast", piece.link + piece.text[:12]) or language.finds("change", text)
        if not ((only_turns and contrast) or (leans and words)):
            return False
        last = self.clauses[-1]
        joined = f"{last.text}{piece.link if piece.link.strip() else '. '}{text if piece.link.strip() else as_sentence(text)[:-1]}"
        if len(joined) > MAX_CLAUSE // 2 and not only_turns:
            return False
        personal = last.basis in (Basis.DOUBTFUL, Basis.IMPERSONAL) and language.finds("own", text)
        self.clauses[-1] = replace(last, text=joined, basis=Basis.STATED if personal else last.basis)
        return True


def _real(found: list[Piece], language: Language) -> Iterator[Piece]:
    """The pieces of a sentence that no "if" governs."""
    supposing = False
    for piece in found:
        text = without_filler(piece.text, language)
        if supposing and language.finds("contrast", piece.link):
            supposing = False
        unreal = language.finds("unreal", text)
        if unreal and not supposing and not _is_instruction(text, language):
            before = text[: unreal.start()]
            if before and asks(text, language):
                yield Piece(before + "?", piece.link)
            elif (
                language.regex(r"I(?: <adverb>)* (?:<verb>|feel|can't)\b").match(before)
                and len(before.split()) > 2
            ):
                yield piece  # "I get migraines if I skip lunch" holds as a whole
            supposing = True
        elif not supposing:
            yield piece


def _is_instruction(text: str, language: Language) -> bool:
    standing = language.finds("standing", text)
    if not standing or language.finds("once", text) or MASK in text:
        return False
    rest = (text[: standing.start()] + text[standing.end() :]).strip(" ,")
    about_self = language.opens("subject", rest) and not re.search(r"\byour?\b", rest, re.IGNORECASE)
    inquires = language.opens("question", text) and not re.match(
        r"(?:can|could|would|will) you", text, re.IGNORECASE
    )
    return not inquires and not (about_self and language.opens("lasting", standing[0]))


def _as_instruction(text: str, language: Language) -> str:
    return language.regex(r"^(?:(?:can|could|would|will) you |please )+").sub("", text)


def _is_question(text: str, piece: Piece, sentence: Sentence) -> bool:
    language = sentence.language
    if asks(text, language):
        return True
    if not piece.text.rstrip(" !)").endswith(("?", "？")):
        return False
    # "Any ideas, since I'm vegan?" and "Did I tell you I moved?" end in a statement. "I live in Rome?" does not.
    introduced = bool(piece.link.strip(" ,")) or "," in piece.link or piece.link == " "
    introduced |= (
        language.regex(r"(?:did|have) (?:I|you)|can you believe").search(piece.text[: -len(text)]) is not None
    )
    return not (introduced and language.opens("subject", text))


def _statement(text: str, language: Language) -> Clause | None:
    words = substance(text, language)
    if not words and not (STAND_IN.search(text) and language.finds("own", text)):
        return None
    if language.code == "en" and not language.opens("subject", text) and (whole := with_subject(text)):
        return Clause(whole, Basis.CLIPPED, language)
    if language.finds("own", text):
        return Clause(text, Basis.STATED, language)
    if language is UNKNOWN:
        return Clause(text, Basis.IMPERSONAL, language) if len(words) >= 3 else None
    if len(words) < 2 and not re.search(r"\d", text):
        return None
    particular = re.search(r"\d", text) or any(
        language.finds(name, text)
        for name in ("change", "time", "female", "male", "person", "pet", "household")
    )
    return Clause(text, Basis.IMPERSONAL if particular and len(words) > 1 else Basis.DOUBTFUL, language)
