"""Analyse a message once, for everything that needs to know what it says."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from kairo.language.clauses import LEANING, MAX_CLAUSE, Basis, Clause, Request, with_subjects
from kairo.language.constraints import with_constraints
from kairo.language.context import question_in, sentence_around, setting_of, words_before
from kairo.language.details import with_details
from kairo.language.findings import LIKELY, question_findings
from kairo.language.labels import BORROWED, CLAIMS, REQUESTS, Act, Flag, Trait
from kairo.language.labels.questions import Cue
from kairo.language.names import find_entities
from kairo.language.people import FIRST_PERSON, PERSONAL_PRONOUNS
from kairo.language.prose import Stretch, blanked, prose_of, set_aside
from kairo.language.reader import read
from kairo.language.rules import gate, requests
from kairo.language.rules.books import Language, english, familiarity, language_of
from kairo.language.rules.words import as_sentence, respelt
from kairo.language.secrets import GAP, MASK
from kairo.language.sentences import sentences
from kairo.language.spans import Span, find_spans
from kairo.language.windows import tokenise
from kairo.language.words import content_words, words

# The least chance for a claim, and for one that is kept only if it clashes with a memory or was asked for.
# Chosen on the validation split: see `python -m training.reader.validate`.
KEEP = 0.4
DOUBT = 0.25
PLAINLY_FORGET = 0.8
SURE = {Flag.YES: 0.8}  # A yes can erase.

_LOOSE_ENDS = re.compile(
    r"^(?:and|but|so|also|pls|plz),? +|^(?:since|as|because) (?=i['’]?m [^,]*$)|,? +(?:and|but|so|because|cos)$",
    re.IGNORECASE,
)
_PIECE = re.compile(r"(?:(?!, | and | but ).)+(?:, | and | but )?", re.DOTALL)
# A rule file takes too much of a task's text for fact. So the reader has to agree in a longer message, and with
# a statement in which the user does not speak of themself.
MAX_RULED = 200  # bytes


@dataclass(frozen=True)
class Analysis:
    text: str
    language: Language
    clauses: tuple[Clause, ...]  # the doubtful ones too
    requests: tuple[Request, ...]
    flags: frozenset[Flag]
    borrowed: tuple[Stretch, ...]  # code, quotations, and pasted, drafted or fictional words
    playing: bool  # whether a role-play goes on after this message
    remarks: tuple[str, ...] = ()  # the user's statements that are no claim, such as what they had for lunch
    jokes: tuple[Stretch, ...] = ()

    @property
    def asserted(self) -> list[Clause]:
        return [clause for clause in self.clauses if clause.basis is not Basis.DOUBTFUL]

    @cached_property
    def own_sentences(self) -> list[str]:
        """The sentences in which the user speaks for themself."""
        return sentences(blanked(self.text, self.borrowed, "\n"))

    @cached_property
    def names(self) -> tuple[str, ...]:
        return find_entities("\n".join(self.own_sentences))

    def request(self, act: Act) -> Request | None:
        return next((request for request in self.requests if request.act is act), None)


@lru_cache(maxsize=512)
def analyse(text: str, before: str = "", playing: bool = False) -> Analysis:
    """`before` is the assistant's turn before it, and `playing` whether a role-play is going on.

    It runs a model, so call it outside a transaction.
    """
    blocks, prose = set_aside(text), prose_of(text)
    reading = read(prose, before, playing)
    spans = _within_pasted(find_spans(prose, reading))
    flags = {flag for flag, chance in reading.flags.items() if chance >= SURE.get(flag, LIKELY)}
    borrowed = (*blocks, *((s.start, s.end) for s in spans if s.act in BORROWED and s.chance >= LIKELY))
    own = blanked(text, borrowed, "\n")

    language = _language(prose)
    remarks: tuple[str, ...] = ()
    if language is english():
        asked = list(_requests(spans, own))
        spans = spans if playing or blocks else with_constraints(spans, text, KEEP)
        claims = [each for span in _claims(spans) for each in _beside_holes(span, own)]
        clauses = [_clause(span, own, before) for span in with_details(claims, own, KEEP)]
        remarks = () if playing else _remarks(own, spans, Flag.ASK in flags)
    else:
        asked, clauses, flags = _by_rules(prose.replace("¶", "\n"), spans, flags)
    if remember := next((request for request in asked if request.act is Act.REMEMBER), None):
        clauses = _commanded(clauses, remember, language)
    playing = (playing and Flag.STOP not in flags) or (not playing and Flag.PLAY in flags)
    jokes = tuple((span.start, span.end) for span in spans if span.act is Act.JOKE and span.chance >= LIKELY)
    kept = _storable(with_subjects(clauses))
    return Analysis(
        text,
        language,
        kept,
        tuple(asked),
        frozenset(flags),
        borrowed,
        playing,
        remarks,
        jokes,
    )


def asserted_clauses(text: str) -> list[Clause]:
    """The facts, preferences, events, plans and standing instructions in a message."""
    return analyse(text).asserted


@lru_cache(maxsize=1024)
def read_statement(text: str) -> Clause:
    """The labels of a text that is known to be a claim, such as a memory. It runs a model, too."""
    claims = [span for span in find_spans(text, read(text)) if span.act in CLAIMS]
    if not any(claim.attribute for claim in claims):
        claims = with_constraints(claims, text, DOUBT)
    clause = Clause(text, Basis.STATED, language_of(text))
    if not claims:
        return clause
    return _labelled(
        clause, max(claims, key=lambda span: (span.attribute is not None, span.end - span.start))
    )


def _within_pasted(spans: list[Span]) -> list[Span]:
    """A pasted text does not break off for one claim of the user's."""
    for place in range(1, len(spans) - 1):
        before, span, after = spans[place - 1 : place + 2]
        if span.act in CLAIMS and all(s.act is Act.PASTED and s.chance >= 0.8 for s in (before, after)):
            spans[place] = replace(span, act=Act.PASTED, chance=before.chance)
    return spans


def _language(text: str) -> Language:
    language = language_of(text[:2000])
    if language is english() or not text.isascii() or familiarity(text[:2000], language) > 1:
        return language
    # One foreign word may be a name, as in "ben turns 5". English words are seldom cut into pieces.
    tokens = tokenise(text[:2000]).tokens
    continuing = sum(len(token) > 1 and token.isalpha() for token in tokens)
    return english() if 4 * continuing < len(tokens) else language


def _claims(spans: Iterable[Span]) -> list[Span]:
    return [span for span in spans if span.act in CLAIMS and span.chance >= DOUBT]


def _beside_holes(span: Span, own: str) -> list[Span]:
    """The claim, or if it names a secret, the claims that stand beside that."""
    if MASK not in own[span.start : span.end]:
        return [span]
    holes = [piece.span() for piece in _PIECE.finditer(own, span.start, span.end) if MASK in piece[0]]
    rest = blanked(own[: span.end], [(0, span.start), *holes], "")
    return _claims(find_spans(rest, read(rest)))


def _clause(span: Span, own: str, before: str) -> Clause:
    # Without a turn before it, there is nothing that it could answer.
    traits = span.traits if before else span.traits - {Trait.ANSWER}
    said = _LOOSE_ENDS.sub("", own[span.start : span.end])
    if (opening := next(iter(words(said)), "")) in PERSONAL_PRONOUNS:
        span = replace(span, who=span.who or opening)
        traits |= set() if Trait.ANSWER in traits else {Trait.BACK}
    if len(words(said)) == 1 and traits.isdisjoint(LEANING):
        traits |= {Trait.PART}  # One word does not make sense alone.
    basis, context = Basis.INSTRUCTION if span.act is Act.RULE else Basis.STATED, ""
    if Trait.ANSWER in traits:
        basis, context = Basis.CLIPPED, question_in(before)
    elif Trait.BACK in traits:
        basis, context = Basis.CLIPPED, words_before(own, span.start)
    elif Trait.PART in traits:
        basis, context = Basis.MENTIONED, sentence_around(own, span.start, span.end)
    text = as_sentence(respelt(said, english()))
    clause = Clause(text, basis if span.chance >= KEEP else Basis.DOUBTFUL, english(), context)
    clause = replace(clause, setting=setting_of(own, span.start, span.end))
    return _labelled(clause, replace(span, traits=traits))


def _labelled(clause: Clause, span: Span) -> Clause:
    value = ", ".join(span.values)
    return replace(
        clause, act=span.act, traits=span.traits, attribute=span.attribute, value=value, who=span.who
    )


def _remarks(own: str, spans: Sequence[Span], asks: bool) -> tuple[str, ...]:
    marked = blanked(own, ((span.start, span.end) for span in spans if span.chance >= DOUBT), "¶")
    return tuple(
        as_sentence(respelt(said, english()))
        for said in sentences(marked)
        if _is_whole(said) and "¶" not in said and len(content_words(said)) > 1
        if "?" not in said and (not asks or FIRST_PERSON.intersection(words(said)))
    )


def _requests(spans: Sequence[Span], own: str) -> Iterator[Request]:
    for act in REQUESTS:
        found = [span for span in spans if span.act is act and span.chance >= LIKELY]
        if act is Act.FORGET and _only_asks_back(found, own):
            continue
        if found and act is Act.REMEMBER:
            rest = next(iter(sentences(own[found[0].end :].lstrip(" ,:;-–—"))), "")
            yield Request(act, (rest,) if len(content_words(rest)) > 1 and not rest.endswith("?") else ())
        elif found:
            yield Request(act, tuple(value for span in found for value in span.values))


def _only_asks_back(requests: Sequence[Span], own: str) -> bool:
    """A list of one's own things looks alike whether they are to be forgotten or recalled. The adapter can tell."""
    doubtful = requests and all(span.chance < PLAINLY_FORGET for span in requests)
    return bool(doubtful) and question_findings(own).chance(Cue.QUIZ) >= PLAINLY_FORGET


def _by_rules(
    text: str, spans: Sequence[Span], flags: set[Flag]
) -> tuple[list[Request], list[Clause], set[Flag]]:
    claimed = {word for span in _claims(spans) for word in words(text[span.start : span.end])}
    clauses = [
        clause
        for clause in _ruled(text)
        if (len(text.encode()) <= MAX_RULED and clause.basis is not Basis.IMPERSONAL)
        or 2 * len(claimed & set(words(clause.text))) > len(set(words(clause.text)))
    ]
    for span in spans:
        said = text[span.start : span.end]
        if (
            span.act in CLAIMS
            and span.chance >= KEEP
            and language_of(said, language_of(text[:2000])) is english()
        ):
            clauses.append(_clause(span, text, ""))
    request = requests.find_request(text)
    asks = {Flag.ASK} if gate.asks_something(text) else set()
    return [request] if request else [], clauses, (flags & {Flag.YES, Flag.NO}) | asks


def _ruled(text: str) -> list[Clause]:
    """A rule file picks the claims of another language. The reader still says what each is about."""
    clauses = []
    for clause in gate.find_clauses(text):
        read_as = read_statement(clause.text)
        traits = read_as.traits - LEANING
        clauses.append(
            replace(read_as, basis=clause.basis, language=clause.language, act=clause.act, traits=traits)
        )
    return clauses


def _commanded(clauses: list[Clause], request: Request, language: Language) -> list[Clause]:
    """What the user asks to have remembered is kept however little it looks like a fact."""
    if request.about and language is not english():
        clauses = _ruled(request.about[0])
    if request.about and not clauses:
        clauses = [
            replace(read_statement(as_sentence(request.about[0])), language=language, traits=frozenset())
        ]
    return [replace(clause, basis=Basis.COMMANDED) for clause in clauses]


def _storable(clauses: Iterable[Clause]) -> tuple[Clause, ...]:
    found: dict[str, Clause] = {}
    for clause in clauses:
        says = words(clause.text) if Trait.ANSWER in clause.traits else content_words(clause.text)
        if says and _is_whole(clause.text):
            found.setdefault(clause.text.casefold(), clause)
    return tuple(found.values())


def _is_whole(text: str) -> bool:
    """Short enough for one claim, and without a hole from a secret or a forgotten word."""
    return len(text) <= MAX_CLAUSE and MASK not in text and GAP not in text
