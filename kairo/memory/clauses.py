"""Splits a statement into clauses, and reads who each is about and what it denies."""

import re
from dataclasses import dataclass

from kairo.memory.patterns import Pattern, cue, kinds, marked, value
from kairo.memory.wording import FUNCTION_WORDS, spell_out

USER = "user"
SOMEONE = "someone"  # a "he" or "she" whom the statement does not name

# A memory is one sentence. Reading stops here so that a pasted page cannot make the patterns slow.
MAX_CHARACTERS = 600

Span = tuple[int, int]

_PRONOUN = r"(?:i|we|my|our|he|she|they|it)\b"
_BREAK = re.compile(
    r"[.!?;]+(?:\s+|$)|:\s|\s[-–]\s|\s?—\s?|,? \b(?:but|because|although|whereas)\b"
    rf"|,? \b(?:so|since|though|after|now that)\b(?= {_PRONOUN})|, (?:and |so )?(?={_PRONOUN}|now\b|the \w+ is\b)"
    r"|,? and (?=(?:i|now|then|it|he|she|they|we|am|have|got|bought|took|started|switched|moved|joined|went"
    r"|never|do not|my \w+ (?:is|are|has|was))\b)",
    re.IGNORECASE,
)
_COUPLE = Pattern(r"((my|our) {plain}{person}( {Name})?|^{Name}) and(?= i\b)")
_LEAD_IN = Pattern(r"^({lead_in},? )+(?=\w)\w*")
_RELATION = Pattern(r"^(my|our|the|a|an|his|her) {plain}{=being}(?!-| {thing})(,? {@Name})?")
_NAMED = Pattern(r"^{=Name}")
_MENTIONED = Pattern("{=being}")
_ME = Pattern("i|me|my|our|us")
_SAME_PERSON = {
    word: group.split()[0]
    for group in (
        *("mother mum mom mam", "father dad", "grandmother grandma granny gran nan nana", "brother bro"),
        *("grandfather grandpa grandad granddad", "sister sis", "girlfriend gf", "boyfriend bf", "dog puppy"),
        *("husband hubby", "neighbour neighbor", "boss manager", "flatmate roommate housemate", "cat kitten"),
        "colleague coworker co-worker",
    )
    for word in group.split()
}


@dataclass(frozen=True)
class Clause:
    text: str
    subject: str  # USER, a relation ("sister"), a name ("ana") or both ("friend ana")
    denied: tuple[Span, ...] = ()  # what it says is not so, or is over
    ended: tuple[Span, ...] = ()  # the part of that which is over

    def denies(self, position: int) -> bool:
        return any(start <= position < end for start, end in self.denied)


def clauses(text: str) -> list[Clause]:
    # "My wife and I" is one subject: the ampersand keeps its "and" from splitting the clause.
    text = _COUPLE.regex.sub(lambda found: found[0][:-3] + "&", spell_out(text[:MAX_CHARACTERS]))
    found: list[Clause] = []
    for piece in _BREAK.split(text):
        if part := re.sub(r" & (?=[Ii]\b)", " and ", piece).strip(' ,"'):
            found.append(Clause(part, _subject(part, found[-1] if found else None), *_negated(part)))
    return found


def _person(word: str) -> str:
    return _SAME_PERSON.get(word.casefold(), word.casefold())


def _subject(text: str, previous: Clause | None) -> str:
    if lead := _LEAD_IN.search(text):
        text = text[lead[0].rfind(" ") + 1 :]
    first = text.partition(" ")[0].casefold().removesuffix("'s")
    if first in {"i", "we", "me"} or _COUPLE.search(text):
        return USER
    if found := _RELATION.search(text):
        if value(found).casefold() in kinds()["authority"] and _ME.search(text[found.end() :]):
            return USER
        return f"{_person(value(found))} {value(found, '@').casefold()}".strip()
    if first in {"he", "she", "his", "her"} or (first in {"they", "their"} and not _ME.search(text)):
        if previous and previous.subject != USER:
            return previous.subject
        named = _MENTIONED.search(previous.text) if previous else None
        return _person(value(named)) if named else SOMEONE
    if first in kinds()["parent"] | kinds()["relative"] | {"someone", "everyone", "people"}:
        return _person(first)
    if (found := _NAMED.search(text)) and _is_name(value(found), text[found.end() :]):
        return value(found).casefold()
    return previous.subject if previous and first not in {"my", "our", "the", "it"} else USER


def _is_name(word: str, rest: str) -> bool:
    """The first word has a capital either way, so a name is known by what follows it."""
    word = word.casefold()
    if word.split()[0] in FUNCTION_WORDS or word.endswith(("ing", "ed")) or re.search(r"\b(me|my)\b", rest):
        return False
    if any(word in kind or word.removesuffix("s") in kind for kind in kinds().values()):
        return False
    verb = cue("personal_verb").search(rest)
    between = rest[: verb.start()].split() if verb else None
    return rest.startswith("'s ") or (
        between is not None and set(between) <= FUNCTION_WORDS - {"is", "are", "I"}
    )


def _negated(text: str) -> tuple[tuple[Span, ...], tuple[Span, ...]]:
    """The spans that are denied or over, and those that are over."""
    stops = [found.start() for found in cue("scope_end").all(text)]
    stops += [found.start() for found in re.finditer(", |$", text)]

    def after(found: re.Match[str]) -> Span:
        return found.end(), min((stop for stop in stops if stop > found.end() + 1), default=len(text))

    denials = cue("denial").all(text)
    endings = [(found.start(), after(found)) for found in cue("ending").all(text)]
    endings += [(found.start(), marked(found) or found.span()) for found in cue("ending_around").all(text)]
    endings += [(found.start(), (0, found.start())) for found in cue("ended").all(text)]
    # "I haven't quit" neither ends nor denies anything.
    undone = {(denial.start(), at) for denial in denials for at, _ in endings if 0 < at - denial.end() < 8}
    ended = [span for at, span in endings if at not in {ending for _, ending in undone}]
    denied = [after(found) for found in denials if found.start() not in {denial for denial, _ in undone}]
    if denied and not ended and cue("for_good").search(text):
        ended = denied
    return tuple(dict.fromkeys(denied + ended)), tuple(ended)
