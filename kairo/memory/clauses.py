"""Splits a statement into clauses, and reads who each is about and what it denies."""

import re
from dataclasses import dataclass

from kairo.memory.patterns import Pattern, kinds
from kairo.memory.wording import FUNCTION_WORDS, spell_out

USER = "user"

# A memory is one sentence. Reading stops here so that a pasted page cannot make the patterns slow.
MAX_CHARACTERS = 600

_STARTS = r"(?:i|we|my|our|he|she|they|it|now)\b"
_BREAK = re.compile(
    rf"[.!?;]+(?:\s+|$)|:\s|\s[-–]\s|\s?—\s?|,? \b(?:but|because|although|whereas)\b"
    rf"|,? \b(?:so|since|though|after|now that)\b(?= (?:i|we|my|our|he|she|they|it)\b)|, (?:and |so )?(?={_STARTS})"
    r"| and (?=(?:now|then|it|he|she|they|we|am|have|got|bought|took|started|switched|moved|joined|went)\b)"
    r"|(?<=\w)(?: and)(?= (?:i|my \w+ (?:is|are|has|was))\b)",
    re.IGNORECASE,
)
_COUPLE = Pattern(r"((my|our) {plain}{person}( {Name})?|^{Name}) and(?= i\b)")
_LEAD_IN = Pattern(
    r"^((oh|ok|okay|so|well|and|also|actually|anyway|btw|fyi|sorry|yes|yeah|no|now|honestly|apparently|sadly|update"
    r"|correction|today|yesterday|tonight|recently|lately|these days|turns out|it turns out( that)?|by the way"
    r"|unfortunately|remember( that)?|(last|this|next|every|on|in) \w+|both( of)?|one of),? )+"
)
_OWNED = Pattern(r"^(my|our|the|a|an|his|her) {plain}{=being}(?P<rest>('s|')?( .*|,.*|$))")
_NAMED = Pattern(
    r"^{=Name}(?='s | (is|was|has|had|does|did|can|will|just|got|went|never|always|now|\w+(s|ed))\b)"
)
_PERSONAL_VERB = Pattern(
    r"lives|works|loves|hates|likes|drives|moved|eats|drinks|plays|studies|speaks|says|said|died|passed away|got"
    r"|bought|quit|started|turned|takes|owns|prefers|smokes|went|is (a|an|allergic|vegan|vegetarian|married|{number})|has"
)
_SAME_PERSON = {
    "mum": "mother", "mom": "mother", "mam": "mother", "dad": "father", "grandma": "grandmother",
    "granny": "grandmother", "gran": "grandmother", "nan": "grandmother", "nana": "grandmother",
    "grandpa": "grandfather", "grandad": "grandfather", "granddad": "grandfather", "bro": "brother",
    "sis": "sister", "gf": "girlfriend", "bf": "boyfriend", "hubby": "husband", "neighbor": "neighbour",
    "manager": "boss", "roommate": "flatmate", "housemate": "flatmate", "coworker": "colleague",
    "puppy": "dog", "kitten": "cat",
}  # fmt: skip

_DENIAL = Pattern(
    r"not(?! (only|just|bad|sure|wait|believe|get enough|stop|live without|imagine|go without|mind|function|miss|resist|beat|to mention))"
    r"|never(?! (miss|skip|mind|been (happier|better)|felt better|(leave|go|start) {few}without|get (tired|bored|sick)))"
    r"|no(?! (idea|problem|wonder|doubt|matter|wait)\b)(?= \w)|neither|nor|zero|hate[sd]?|dislikes?|detests?|loathes?|despises?|avoids?|avoiding"
    r"|(sick|tired|bored) (of|with)|(gone|went) (right )?off|refuse to"
)
_ENDING = Pattern(
    r"no longer|no more|quit(s|ting)?|(?<!not )(?<!never )stopp(ed|ing)|stop(?= \w+ing)|(gave|given|giving) (\w+ ){0,3}?(up|away)|sold|cancell?ed"
    r"|(got|gotten) rid of|ditched|dropped out( of)?|dropped(?! (to|off|by|from|my phone|{number}))|deleted|uninstalled|resigned( from)?|used to(?<!am used to)(?<!get used to)"
    r"|(am|is|came|come|went|me|been|got) off|cut (\w+ )?out|done with|outgr(ew|own)|gr(ew|own) out of|rehomed|scrapped|donated|abandoned"
    r"|(i|we|have|has|he|she|just|finally) left|moved (out of|away from|out)|retired from|(laid off|fired|let go) (from|by)|traded( in)?"
    r"|(switched|moved|changed|switching|upgraded) (away )?from|swapped|replaced|instead of|rather than|unsubscribed from|paid off|thr(ew|own) (out|away)"
)
_SCOPE_END = Pattern(r",|(and|so)(?= )|to(?= (?-i:[A-Z])| an? )|for(?= an? | (?-i:[A-Z]))|with(?= an? )")


@dataclass(frozen=True)
class Clause:
    text: str
    subject: str
    denied: tuple[tuple[int, int], ...] = ()  # the spans that a denial or an ending governs
    ends: bool = False  # says that something has stopped, not only that it is not so

    def denies(self, position: int) -> bool:
        return any(start <= position < end for start, end in self.denied)


def clauses(text: str) -> list[Clause]:
    # "My wife and I" is one subject: the marker keeps its "and" from splitting the clause.
    text = _COUPLE.regex.sub(lambda found: found[0][:-3] + "&", spell_out(text[:MAX_CHARACTERS]))
    found: list[Clause] = []
    for part in _BREAK.split(text):
        if part := re.sub(r" & (?=[Ii]\b)", " and ", part).strip(' ,"'):
            subject = _subject(part, found[-1] if found else None)
            ends = bool(_ENDING.search(part)) or "anymore" in part.lower()
            found.append(Clause(part, subject, _denied(part), ends))
    return found


def person(word: str) -> str:
    """One name for a relation: "mum" and "mom" are "mother"."""
    word = word.casefold()
    if word.endswith("s") and word[:-1] in kinds()["being"]:
        return word
    return _SAME_PERSON.get(word, word)


def _subject(text: str, previous: Clause | None) -> str:
    text = _LEAD_IN.regex.sub("", text + " ").strip() or text
    if _COUPLE.search(text) or re.match(r"(?i)(i|we|me)\b", text):
        return USER
    if found := _OWNED.search(text):
        acts_on_user = re.match(r"(?i)[^.]{0,30}?\b(me|I|my)\b", found["rest"])
        return (
            USER
            if acts_on_user and found["value"].casefold() in kinds()["authority"]
            else person(found["value"])
        )
    first = text.partition(" ")[0].casefold().removesuffix("'s")
    if first in {"he", "she", "his", "her"} or (
        first in {"they", "their"} and not re.search(r"\b(me|my|our|us)\b", text)
    ):
        if previous and previous.subject == USER and (named := _MENTIONED.search(previous.text)):
            return person(named["value"])
        return previous.subject if previous and previous.subject != USER else "someone"
    if first in kinds()["parent"] | kinds()["relative"]:
        return person(first)
    if (found := _NAMED.search(text)) and _is_name(found["value"], text[found.end() :]):
        return found["value"].casefold()
    if previous and first not in {"my", "our", "the", "it"}:
        return previous.subject
    return USER


_MENTIONED = Pattern("{=being}")


def _is_name(word: str, rest: str) -> bool:
    """The first word has a capital either way, so a name is known by what follows it."""
    word = word.casefold()
    if (
        word in FUNCTION_WORDS
        or word.endswith(("ing", "ed", "ly"))
        or any(word in kind for kind in kinds().values())
    ):
        return False
    if word in kinds()["thing"] or re.search(r"\b(me|my)\b", rest):
        return False
    verb = _PERSONAL_VERB.search(rest)
    return rest.startswith("'s ") or bool(verb and len(rest[: verb.start()].split()) <= 1)


def _denied(text: str) -> tuple[tuple[int, int], ...]:
    spans = []
    for cue in sorted(_DENIAL.all(text) + _ENDING.all(text), key=lambda found: found.start()):
        stop = next((end for end in _SCOPE_END.all(text) if end.start() > cue.end() + 1), None)
        comma = text.find(", ", cue.end())
        end = min(stop.start() if stop else len(text), comma if comma >= 0 else len(text))
        spans.append((cue.start(), end))
    return tuple(spans)
