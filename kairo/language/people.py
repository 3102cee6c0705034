"""Whom a claim is about, as a key that two mentions of one person share."""

from itertools import pairwise

from kairo.language.words import STOP_WORDS, words

USER = "user"
SOMEONE = "someone"  # a "he" or "she" whom the claim does not name

PERSONAL_PRONOUNS = frozenset("he she they his her their hes shes theyre".split())  # noqa: SIM905
PRONOUNS = PERSONAL_PRONOUNS | {"him", "them", "it", "its"}
FIRST_PERSON = frozenset("i im ive me we us my our".split())  # noqa: SIM905
_SAME_PERSON = {
    word: group.split()[0]
    for group in (
        *("mother mum mom mam mums moms", "father dad dads", "grandmother grandma granny gran nan nana"),
        *(
            "grandfather grandpa grandad granddad",
            "sister sis",
            "brother bro",
            "girlfriend gf",
            "boyfriend bf",
        ),
        *("husband hubby", "neighbour neighbor", "boss manager", "flatmate roommate housemate"),
        *("colleague coworker", "dog puppy", "cat kitten", "wife", "partner", "son", "daughter", "friend"),
        *("aunt auntie", "uncle", "niece", "nephew", "cousin"),
    )
    for word in group.split()
}
_WOMEN = "mother grandmother sister girlfriend wife daughter aunt niece"
_MEN = "father grandfather brother boyfriend husband son uncle nephew"
_CANNOT_BE = {
    **dict.fromkeys(("he", "hes", "his", "him"), frozenset(_WOMEN.split())),
    **dict.fromkeys(("she", "shes", "her"), frozenset(_MEN.split())),
}


def pronoun_in(text: str) -> str:
    """The first "he" or "she" of a text, in any form."""
    return next((word for word in words(text) if word in _CANNOT_BE), "")


def relations_in(text: str) -> set[str]:
    """The relations and pets of whom a text speaks."""
    forms = (form for word in words(text) for form in (word, word.removesuffix("s")))
    return {_SAME_PERSON[form] for form in forms if form in _SAME_PERSON}


def could_mean(pronoun: str, text: str) -> bool:
    """Whether a text speaks of a relation or a pet for whom the pronoun could stand."""
    return bool(relations_in(text) - _CANNOT_BE[pronoun])


def subject_of(who: str) -> str:
    """USER, SOMEONE, a relation ("sister"), a name ("ana") or both ("sister ana")."""
    said = words(who)
    if named := [
        _SAME_PERSON.get(word, word) for word in said if word not in STOP_WORDS | PRONOUNS | FIRST_PERSON
    ]:
        return " ".join(named)
    return SOMEONE if PRONOUNS.intersection(said) else USER


def subject_asked_about(question: str) -> str:
    """Whom a bare answer is about: "What does your wife do?" is not a question about the user's job."""
    said = words(question)
    for before, word in pairwise(said):
        if before == "your" and word in _SAME_PERSON:
            return _SAME_PERSON[word]
    about_another = not PERSONAL_PRONOUNS.isdisjoint(said) or ("anyone" in said and "else" in said)
    return SOMEONE if about_another and "you" not in said else USER


def mentions(text: str, subject: str) -> bool:
    """Whether a text, or another subject, names this one. "Toms" is Tom, typed without its apostrophe."""

    def keys(phrase: str) -> set[str]:
        return {_SAME_PERSON.get(word, word).removesuffix("s") for word in words(phrase)}

    return not keys(text).isdisjoint(keys(subject) - {""})


def same_subject(one: str, other: str) -> bool:
    """Two friends with different names are two people, and "sister" may be "sister ana"."""
    if {one, other} & {USER, SOMEONE}:
        return one == other == USER
    shorter, longer = sorted((one, other), key=lambda subject: len(subject.split()))
    return all(mentions(longer, word) for word in shorter.split())
