"""Pick the clauses in which the user asserts something worth keeping. No model is involved."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

from kairo.memory.erasing import GAP
from kairo.memory.learning.clauses import Piece, asks, pieces
from kairo.memory.learning.language import UNKNOWN, Language
from kairo.memory.learning.mentions import mentions, roles
from kairo.memory.learning.speech import STAND_IN, Sentence, own_speech, without_filler
from kairo.memory.learning.subjects import with_place, with_referent, with_subject
from kairo.memory.learning.words import as_sentence, substance
from kairo.memory.secrets import MASK

# Only the two ends of a longer message are read: what lies between them was pasted, not typed.
MAX_READ = 20_000
MAX_CLAUSE = 400  # characters; anything longer is not one fact
_MAX_JOINED = 200
_CONTEXT = 300  # how far back "she" or "it" may point, in characters
_CODE = re.compile(
    r"[{}]|==|=>|\w\(\)|\w_\w+ ?=|;$|^(?:def|import|SELECT|Traceback)\b|\w(?:Error|Exception)\b|</\w"
)
_GREETS = re.compile(r"\w+(?: \w+)?, [A-Z][a-z]+")  # a greeting and a name
_PARTICULAR = ("change", "time", "female", "male", "person", "pet", "household")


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
    """The asserted clauses and the doubtful ones. `earlier` is the user's last message, for "he" and "she"."""
    if len(text) > MAX_READ:
        head, tail = text[: MAX_READ // 2], text[-MAX_READ // 2 :]
        text = f"{head.rpartition('. ')[0]}.\n{tail.partition('. ')[2]}"
    speech = own_speech(text)
    reader = _Reader(earlier)
    for sentence in speech.sentences:
        reader.read(sentence)
    found: dict[str, Clause] = {}
    for clause in reader.clauses:
        whole = as_sentence(speech.restore(clause.text))
        beside_secret = MASK in text and clause.language.finds("credential", whole)
        if len(whole) <= MAX_CLAUSE and MASK not in whole and GAP not in whole and not beside_secret:
            restored = replace(clause, text=whole, context=speech.restore(clause.context))
            found.setdefault(whole.casefold(), restored)
    return list(found.values())


def asks_something(text: str) -> bool:
    """Whether a message holds a question or a request, and so needs a reply of its own."""
    return any(
        _is_question(plain, piece, sentence.language) and not _is_instruction(plain, sentence.language)
        for sentence in own_speech(text).sentences
        for piece in pieces(sentence.text, sentence.language)
        if (plain := without_filler(piece.text, sentence.language))
    )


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
            if text := f"{piece.subject} {without_filler(piece.text, language)}".strip():
                self._follows_claim = not _CODE.search(text) and self._take(text, piece, language)
            self._before = f"{self._before}{piece.link or ' '}{piece.text}"[-_CONTEXT:]

    def _take(self, text: str, piece: Piece, language: Language) -> bool:
        """Add the clauses of one piece, and tell whether the piece was itself a claim."""
        if language.opens("forget", text):
            return False
        if _is_instruction(text, language):
            wish = language.regex(r"^(?:<polite> )+").sub("", text)
            self.clauses.append(Clause(wish, Basis.INSTRUCTION, language))
            return False
        if _is_question(text, piece, language):
            self._mention(mentions(text) if language.code == "en" else [], language)
            return False
        text = language.regex(r"^<cause> (?=<subject>\b[^,]*$)").sub("", text.rstrip(" .!?…。！？"))
        if language.code == "en":
            text = self._completed(text, language)
        if not text or language.opens("modal", text) or language.opens("addressed", text):
            return False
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

    def _completed(self, text: str, language: Language) -> str:
        """An English statement with its "as a nurse" set apart, and its "she" or "there" named."""
        role = re.match(r"(?:speaking )?(?:as|being) [^,]+?(?=$|,| I\b)", text, re.IGNORECASE)
        if role and not re.search(r" (?:is|was|has|makes)\b", role[0]) and (facts := roles(role[0])):
            self._mention(facts, language)
            text = text[role.end() :].lstrip(", ")
        before = self._before if language.finds("own", self._before) else f"{self._earlier} {self._before}"
        return with_referent(text, before) or with_place(text, self._before) or text

    def _joins_previous(self, text: str, piece: Piece, language: Language) -> bool:
        """Add "but I sold it" to the claim before it, which it cannot be read without and may undo."""
        words = set(substance(text, language))
        changes = language.finds("change", text) is not None
        contrasts = changes or language.finds("contrast", piece.link + piece.text[:12]) is not None
        turns = changes or language.finds("negation", text) is not None
        only_turns = turns and contrasts and not words - language.words("change")
        anaphor = language.finds("anaphor", text)
        before = set(substance(text[: anaphor.start()], language)) if anaphor else set()
        leans = anaphor is not None and len(before - language.words("adverb")) <= 1
        last = self.clauses[-1]
        if piece.link.strip():
            joined = f"{last.text}{piece.link}{text.removeprefix(f'{piece.subject} ')}"
        else:
            joined = f"{last.text}. {as_sentence(text)[:-1]}"
        if not (only_turns or (leans and words and len(joined) <= _MAX_JOINED)):
            return False
        personal = last.basis in (Basis.DOUBTFUL, Basis.IMPERSONAL) and language.finds("own", text)
        self.clauses[-1] = replace(last, text=joined, basis=Basis.STATED if personal else last.basis)
        return True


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
        if unreal is None or language.opens("general_truth", before):
            yield piece  # "I get migraines if I skip lunch" holds as a whole
        elif not supposing:
            yield Piece(before + "?", piece.link)


def _is_instruction(text: str, language: Language) -> bool:
    standing = language.finds("standing", text)
    if not standing or language.finds("once", text):
        return False
    rest = (text[: standing.start()] + text[standing.end() :]).strip(" ,")
    resolves = language.opens("lasting", standing[0]) and language.opens("subject", rest)
    inquires = language.opens("question", text) and not language.opens("polite", text)
    return not inquires and not (resolves and not language.finds("addressed", rest))


def _is_question(text: str, piece: Piece, language: Language) -> bool:
    if asks(text, language):
        return True
    if not piece.text.rstrip(" !)").endswith(("?", "？")):
        return False
    # "Any ideas, since I'm vegan?" and "Did I tell you I moved?" end in a statement; "I live in Rome?" does not.
    introduced = bool(piece.link) or language.finds("news", piece.text) is not None
    return not (introduced and language.opens("own", text))


def _statement(text: str, language: Language) -> Clause | None:
    words = substance(text, language)
    own = language.finds("own", text)
    if not words and not (own and (STAND_IN.search(text) or language.opens("plain_fact", text))):
        return None
    if language.code == "en" and not language.opens("subject", text) and (whole := with_subject(text)):
        return Clause(whole, Basis.CLIPPED, language)
    if own or language.opens("durable", text):
        return Clause(text, Basis.STATED, language)
    if language.finds("reaction", text) or _GREETS.fullmatch(text):
        return None
    if len(words) < (3 if language is UNKNOWN else 2):
        return Clause(text, Basis.DOUBTFUL, language) if len(text.split()) > 1 else None
    particular = re.search(r"\d", text) or any(language.finds(name, text) for name in _PARTICULAR)
    return Clause(text, Basis.IMPERSONAL if particular or language is UNKNOWN else Basis.DOUBTFUL, language)
