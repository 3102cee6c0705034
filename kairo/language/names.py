"""People, places and things named in a text, found without a model."""

import re

from kairo.language.words import STOP_WORDS, fold, tokens, words

MAX_ENTITIES = 24
MAX_WORDS = 3

_SENTENCE_BREAKS = frozenset('.!?:\n("“')
_OWNERS = frozenset({"my", "our"})
_NAMING = frozenset({"called", "named"})
_MODIFIERS = frozenset(
    """best big current dear eldest elder ex favorite favourite first former good last late latest little main new
    next old older oldest own previous recent second three two usual whole younger youngest""".split()  # noqa: SIM905
)
_NOT_ENTITIES = STOP_WORDS | frozenset(
    """monday tuesday wednesday thursday friday saturday sunday january february march april may june july august
    september october november december today tomorrow yesterday ok okay hi hey hello thanks yes yeah wow oh lol
    name way day life mind time opinion question bad part god everyone everything nothing someone nobody
    let please remember work""".split()  # noqa: SIM905
)
# A capital says nothing at the start of a sentence, unless what follows treats the word as a name.
_AFTER_A_NAME = frozenset("is was has lives works moved said told and loves likes hates got".split())  # noqa: SIM905
_GIVEN = re.compile(
    r"\b(?:(?<!\bI )(?<!\bwe )(?<!just )(?<!have )called|named|call me|calls me|go by"
    r"|\w*name is|\w*name's|alias is|hei(?:ß|ss)[et]|llam[oa]|appelle)\s+[\"“']?(\w+(?: (?-i:[A-Z])\w+){0,2})",
    re.IGNORECASE,
)
_SUBJECT = re.compile(r"^(?:my|our|the) (.{1,40}?)(?: (?:is|are|was|were|has|have|went)\b|:)", re.IGNORECASE)


def find_entities(text: str) -> tuple[str, ...]:
    """Names as written ("Ana", "New York", "Flat 21") and the speaker's own things ("sister", "van")."""
    parts = _with_stops(text)
    found: dict[str, str] = {}
    i = 0
    while i < len(parts) and len(found) < MAX_ENTITIES:
        end = _name_end(parts, i)
        if end > i:
            name = " ".join(_bare(token) for token in parts[i:end])
            found.setdefault(entity_key(name), name)
        elif parts[i].lower() in _OWNERS | _NAMING:
            rest = (token for token in parts[i + 1 : i + 4] if token.lower() not in _MODIFIERS)
            thing = _bare(next(rest, ""))
            if thing.islower() and _can_name(thing):
                found.setdefault(entity_key(thing), thing)
        i = max(end, i + 1)
    return tuple(name for key, name in found.items() if key)


def given_names(text: str) -> set[str]:
    """The words that a text gives as someone's name, in any case: "a dog called rex"."""
    return {word for found in _GIVEN.finditer(text) for word in words(found[1])}


def subject_words(text: str) -> set[str]:
    """Those of "my locker" in "My locker is 12"."""
    return set(words(found[1])) if (found := _SUBJECT.match(text)) else set()


def entity_key(name: str) -> str:
    """Equal for two spellings of one entity, and only for those: Flat 21 is not Flat 22."""
    return " ".join(words(name))


def candidate_keys(question: str) -> list[str]:
    """Every run of words that could be a known entity. People do not capitalise their questions."""
    parts = words(question)[:200]
    runs = (parts[i : i + n] for n in range(1, MAX_WORDS + 1) for i in range(len(parts) - n + 1))
    return list({" ".join(run) for run in runs if run[0] not in STOP_WORDS and run[-1] not in STOP_WORDS})


def _with_stops(text: str) -> list[str]:
    """The words, and between them the marks that end a name."""
    found, done = [], 0
    for token in tokens(text, "'’-"):
        found += [
            *(mark for mark in text[done : token.start()] if mark in _SENTENCE_BREAKS | {",", ";"}),
            token[0],
        ]
        done = token.end()
    return found


def _name_end(parts: list[str], start: int) -> int:
    end = start
    while end < len(parts) and end - start < MAX_WORDS and parts[end][0].isupper() and _can_name(parts[end]):
        end += 1
        if _bare(parts[end - 1]) != parts[end - 1]:
            return end
    if end == start:
        return start
    following = parts[end] if end < len(parts) else ""
    if following.isdigit() and len(following) < 4:
        return end + 1
    opens_sentence = start == 0 or parts[start - 1] in _SENTENCE_BREAKS
    if (
        opens_sentence
        and end == start + 1
        and (following not in _AFTER_A_NAME or parts[start].endswith("ing"))
    ):
        return start
    return end


def _bare(token: str) -> str:
    return token[:-2] if token.endswith(("'s", "’s")) else token


def _can_name(token: str) -> bool:
    return len(token) > 1 and fold(token).partition("'")[0] not in _NOT_ENTITIES
