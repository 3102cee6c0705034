"""The ways in which two clauses can clash. A reason is shown to the user, and never quotes a memory."""

from collections.abc import Callable

from kairo.conflicts.knowledge import compatible, implications, includes
from kairo.conflicts.meaning import KIND_OF
from kairo.conflicts.pair import SAME_THING, Pair, share
from kairo.conflicts.records import ConflictKind, Finding
from kairo.conflicts.statement import Part, When
from kairo.memory.clauses import USER
from kairo.memory.patterns import cue, value
from kairo.memory.slots import Claim, attributes
from kairo.memory.wording import stems, words

# The least scaled cosine at which "sorry, I meant" or "I switched" is taken to refer to the older memory.
SAME_TOPIC = 0.4
# A birthplace is told in the past tense, and is no less true for it.
_TIMELESS = ("birthday", "birth_year", "birthplace", "origin")
_VALUE_NAMES = {"weekday": "day", "daypart": "time of day"}


def _claim_pairs(pair: Pair) -> list[tuple[Claim, Claim]]:
    return [
        (old, new)
        for old in pair.old.claims
        for new in pair.new.claims
        if old.attribute == new.attribute
        and stems(old.which) == stems(new.which)
        and (old.subject == new.subject or (pair.same_subject and USER not in (old.subject, new.subject)))
    ]


def agrees(pair: Pair) -> bool:
    """Whether both give an attribute the same value, or one a narrower value than the other."""
    return any(
        old.denied == new.denied and compatible(old.value, new.value) for old, new in _claim_pairs(pair)
    )


def other_slot_value(pair: Pair) -> Finding | None:
    """ "I live in Ghent", and "I moved to Porto"."""
    stated = [(old, new) for old, new in _claim_pairs(pair) if not old.denied and not new.denied]
    for old, _ in stated:
        attribute = attributes()[old.attribute]
        if not attribute.single or any(
            one.attribute == old.attribute and compatible(one.value, other.value) for one, other in stated
        ):
            continue
        passing = {When.BRIEFLY, When.ONCE} if attribute.habit else {When.BRIEFLY}
        if old.attribute == "relationship":
            passing = set()
        in_time = pair.real and not {pair.old.when, pair.new.when} & passing
        if (in_time or old.attribute in _TIMELESS) and not (pair.adds or pair.other_setting):
            plain = pair.announces and pair.new.when is not When.PLAN
            return Finding(ConflictKind.NEW_VALUE, f"{attribute.label}: they give different answers.", plain)
    return None


def denied_slot_value(pair: Pair) -> Finding | None:
    """ "I take sertraline", and "I'm off sertraline"."""
    if not pair.real or pair.other_setting or pair.narrowed or pair.new.when is When.BRIEFLY:
        return None
    for old, new in _claim_pairs(pair):
        denied, stated = (old, new) if old.denied else (new, old)
        if old.denied != new.denied and (
            stems(denied.value) == stems(stated.value) or includes(denied.value, stated.value)
        ):
            kind = ConflictKind.ENDED if "ending" in pair.new.cues else ConflictKind.REVERSAL
            reason = f"{attributes()[old.attribute].label}: one denies what the other says."
            return Finding(kind, reason, pair.announces and pair.new.when is not When.PLAN)
    return None


def ending(pair: Pair) -> Finding | None:
    """ "I have a scooter", and "I gave the scooter away"."""
    old, new = pair.old, pair.new
    if not (pair.same_subject or (pair.names_subject and old.subject == USER)) or not pair.real:
        return None
    if old.when is When.ONCE or new.when is When.BRIEFLY or "ending" in old.cues:
        return None
    finished = "completion" in new.cues and "ing " in old.text
    matches = pair.meaning.matches(new.said if finished else new.ended, old.said)
    if max(matches.values(), default=0) < SAME_THING:
        return None
    # Selling the piano ends having it, but may leave "my piano teacher is Ana" true.
    whole = share(pair.old_words) >= 0.5 and share(matches) >= 0.5 and max(matches.values()) == 1
    reason = "The newer one says that something in the older one is over."
    return Finding(ConflictKind.ENDED, reason, whole and not finished and new.when is not When.PLAN)


def negation(pair: Pair) -> Finding | None:
    """ "I don't drink tea", and "I drink three cups of tea a day"."""
    if not pair.same_subject or not pair.real or pair.other_setting or pair.new.when is When.BRIEFLY:
        return None
    for denier, other in ((pair.new, pair.old), (pair.old, pair.new)):
        if denier.when is When.ONCE or (denier is pair.new and pair.narrowed) or other.feeling < 0:
            continue
        matches = pair.meaning.matches(denier.denied, other.said)
        if matches and min(matches.values()) >= KIND_OF - 0.1:
            plain = pair.announces and pair.lasting and share(pair.old_words) >= 0.5
            return Finding(ConflictKind.REVERSAL, "One denies what the other says.", plain)
    return None


def change_of_heart(pair: Pair) -> Finding | None:
    """ "I hate olives", and "Olives have grown on me"."""
    if pair.old.feeling * pair.new.feeling >= 0 or not pair.same_subject or not pair.real:
        return None
    covered = max(share(pair.old_words), share(pair.new_words))
    if covered < 0.5 or pair.other_setting or pair.narrowed:
        return None
    plain = pair.announces and pair.lasting and share(pair.old_words) == share(pair.new_words) == 1
    return Finding(ConflictKind.REVERSAL, "They show opposite feelings about the same thing.", plain)


def _preference(part: Part) -> tuple[frozenset[str], frozenset[str]]:
    """What the clause prefers, and to what."""
    found = cue("comparison").search(part.text)
    return (stems(value(found)), stems(value(found, "@"))) if found else (frozenset(), frozenset())


def swapped_preference(pair: Pair) -> Finding | None:
    """ "I prefer tea to coffee", and "I'd take coffee over tea"."""
    if not pair.same_subject or pair.other_setting:
        return None
    (old_best, old_worse), (new_best, new_worse) = _preference(pair.old), _preference(pair.new)
    new_best = new_best or (
        stems(" ".join(pair.new.said)) if pair.new.feeling > 0 and pair.real else new_best
    )
    if (old_worse - old_best) & new_best or (new_worse - new_best) & old_best:
        return Finding(
            ConflictKind.REVERSAL, "They prefer opposite things.", pair.announces and bool(new_worse)
        )
    return None


def implied(pair: Pair) -> Finding | None:
    """ "I'm vegetarian", and "I had a ribeye"."""
    old, new = pair.old, pair.new
    if not pair.real or pair.other_setting:
        return None
    forward = old.states & new.breaks if old.when is not When.BRIEFLY else frozenset()
    backward = new.states & old.breaks if old.when is not When.ONCE and new.when is When.NOW else frozenset()
    for key in sorted(forward | backward):
        implication = implications()[key]
        breaker = new if key in forward else old
        # "My daughter is six" is about her, and still says that there is a daughter.
        about_same = pair.same_subject or (implication.relation and USER in (old.subject, new.subject))
        if about_same and (breaker is new or not implication.one_way):
            return Finding(ConflictKind.IMPLIED, f"They seem to disagree about {implication.about}.")
    return None


def allergen(pair: Pair) -> Finding | None:
    """ "I'm allergic to peanuts", and "I had a peanut butter sandwich"."""
    if not pair.same_subject or not pair.real:
        return None
    for allergic, eater in ((pair.old, pair.new), (pair.new, pair.old)):
        avoided = [
            claim.value for claim in allergic.claims if claim.attribute == "allergy" and not claim.denied
        ]
        if not eater.consumes or any(claim.attribute == "allergy" for claim in eater.claims):
            continue
        if (eater is pair.new or eater.when is When.NOW) and any(
            includes(word, eaten) and f"{eaten}-free" not in eater.text.casefold()
            for thing in avoided
            for word in words(thing)
            for eaten in eater.said
        ):
            return Finding(ConflictKind.IMPLIED, "One names an allergy, and the other has it eaten.")
    return None


def other_frame_value(pair: Pair) -> Finding | None:
    """ "Rent is 700", and "Rent went up to 760"."""
    if not pair.other_values or not pair.same_subject or not pair.real or pair.adds or pair.other_setting:
        return None
    counts_up = "total" in pair.new.cues and "number" in pair.other_values
    passing = {pair.old.when, pair.new.when} & {When.ONCE, When.BRIEFLY}
    if passing and not (pair.corrects or counts_up or "replacement" in pair.new.cues):
        return None
    if pair.other_values == {"name"} and not (pair.announces or "definite" in pair.old.cues & pair.new.cues):
        return None
    least, most = sorted((share(pair.old_frame), share(pair.new_frame)))
    if most < 0.5 or (least < 0.5 and not (pair.announces or counts_up or most == 1)):
        return None
    sort = "number" if "number" in pair.other_values else min(pair.other_values)
    reason = f"They give a different {_VALUE_NAMES.get(sort, sort)} for the same thing."
    told = pair.corrects or "replacement" in pair.new.cues or (pair.announces and least == 1)
    return Finding(ConflictKind.NEW_VALUE, reason, told and share(pair.old_frame) > 0.5)


def correction(pair: Pair) -> Finding | None:
    """ "My dog is a beagle", and "Sorry, I meant a foxhound"."""
    if not pair.corrects or not (pair.same_subject or pair.names_subject) or not pair.real:
        return None
    differs = pair.other_values or share(pair.old_words) < 1 or pair.new.denied
    if differs and (pair.cosine >= SAME_TOPIC or share(pair.old_frame) >= 0.5):
        plain = share(pair.old_frame) >= 0.5 and share(pair.new_frame) >= 0.5
        return Finding(ConflictKind.CORRECTION, "The newer one corrects the older one.", plain)
    return None


def replacement(pair: Pair) -> Finding | None:
    """ "My provider is Vodafone", and "We switched our broadband to Sky"."""
    if "replacement" not in pair.new.cues or not pair.same_subject or not pair.real or agrees(pair):
        return None
    if pair.cosine >= SAME_TOPIC and pair.old.when is not When.ONCE and pair.new.when is not When.BRIEFLY:
        return Finding(ConflictKind.NEW_VALUE, "The newer one tells of a change on the same topic.")
    return None


# The most telling first: it gives the conflict its kind and its reason.
RULES: tuple[Callable[[Pair], Finding | None], ...] = (
    *(other_slot_value, denied_slot_value, ending, swapped_preference, change_of_heart, negation),
    *(other_frame_value, allergen, implied, correction, replacement),
)
