"""Make a claim that leans on other words stand alone. The chat model words it, and nothing it says is trusted."""

import re
from dataclasses import replace

from kairo.errors import CancelledError, ModelError
from kairo.language.analysis import analyse, read_statement
from kairo.language.clauses import LEANING, Clause
from kairo.language.context import noted
from kairo.language.labels import Act, Trait
from kairo.language.negation import is_negative
from kairo.language.people import PRONOUNS, SOMEONE, USER, subject_asked_about, subject_of
from kairo.language.rules.words import as_sentence, content, respelt, substance
from kairo.language.words import content_words, words
from kairo.models.chat import ChatModel
from kairo.models.scorer import Scorer

SYSTEM = (
    'Rewrite what I said as one short sentence that makes sense alone. Write as me, with "I" and "my". '
    "Keep every detail and add nothing."
)
# Each reply evicts this prompt from Ollama's cache, so a claim is shown only the examples of its own kind.
_EXAMPLES = {
    Trait.ANSWER: (
        ("I bake a lot. Do you ski?", "Not really.", "I don't really ski."),
        ("What does your aunt teach?", "Judo, mostly.", "My aunt mostly teaches judo."),
        ("I adore opera.", "Me too, since school.", "I have adored opera since school."),
    ),
    Trait.BACK: (
        ("My aunt Vera rang.", "She teaches judo.", "My aunt Vera teaches judo."),
        ("What is Malta like?", "We fly there in May.", "We fly to Malta in May."),
    ),
    Trait.PART: (
        ("best feed for my two alpacas?", "My two alpacas.", "I have two alpacas."),
        ("hi im Ola, 61, welder", "61.", "I am 61."),
    ),
}
_LEADS = {Trait.ANSWER: "You said", Trait.BACK: "Before that I said", Trait.PART: "My whole message"}
_ASKING = "{}: {}\nI said: {}"
MAX_OUTPUT = 60  # tokens
# The least chance that the turns entail the restatement. Chosen with `python -m benchmarks.restating`.
ENTAILED = 0.8
# A whole sentence may need a verb and a noun that the turns lack: "61" gives "I am 61 years old".
MAX_NEW_WORDS = 2
_ROOT = 6  # letters, so that "allergic" counts as a word of "Any allergies?"
# "My son is called Bo" is about him, and yet the user's own attribute.
_RELATIONS = ("partner", "children", "siblings", "pet")
_ASSENT = re.compile(r"^(?:yes|yeah|no|actually), (?=I\b|my\b)", re.IGNORECASE)
_TURNED = {
    "you are": "I am",
    "you're": "I'm",
    "you were": "I was",
    "you've": "I've",
    "you": "I",
    "your": "my",
}
_YOU = re.compile(rf"\b(?:{'|'.join(_TURNED)})\b", re.IGNORECASE)


class Restater:
    def __init__(self, model: ChatModel, scorer: Scorer) -> None:
        self._model = model
        self._scorer = scorer

    def restated(self, clause: Clause) -> Clause | None:
        """None when the model is down or wrong, or there is no entailment model to check it with."""
        self._scorer.fetch()
        if not self._scorer.ready or not clause.context:
            return None
        try:
            answer = self._model.complete(prompt(clause), max_tokens=MAX_OUTPUT)
        except CancelledError:
            raise  # A reply needs the model. That is no verdict on the claim.
        except ModelError:
            return None
        line = answer.text.strip().partition("\n")[0].strip('-* "“”')
        text = as_sentence(respelt(_as_the_user(line), clause.language))
        if not answer.finished or "?" in line or not is_faithful(text, clause):
            return None
        read_as = read_statement(text)
        # "Does your son have allergies?" and "Eggs" must not give "I am allergic to eggs".
        theirs = subject_of(with_context(clause).who) != USER
        if theirs and not read_as.who and read_as.attribute not in _RELATIONS:
            return None
        if _borrows_value(text, clause):
            return None
        if (self._scorer.entailment(_premise(clause), text) or 0) < ENTAILED:
            return None
        labels = read_as if read_as.attribute or theirs else clause
        return replace(
            clause,
            text=text,
            context="",
            traits=(clause.traits - LEANING - {Trait.NOT}) | (labels.traits & {Trait.NOT}),
            attribute=labels.attribute,
            value=labels.value,
            who=read_as.who,
        )


def with_context(clause: Clause) -> Clause:
    """The user's own words, and after them any that they lean on."""
    if not clause.leans:
        return clause
    who, lent = clause.who, set(words(clause.context))
    if Trait.ANSWER in clause.traits and not who and (asked := subject_asked_about(clause.context)) != USER:
        who = "they" if asked == SOMEONE else asked
    # "What is it called?" does not ask for the user's name.
    names_a_thing = clause.attribute == "name" and "it" in lent and lent.isdisjoint({"you", "your"})
    if Trait.ANSWER in clause.traits and not who and names_a_thing:
        who = "it"
    adds = lent - set(words(clause.text))
    text = noted(clause.text, _leans_on(clause), clause.context) if adds else clause.text
    return replace(clause, text=text, context="", traits=clause.traits - LEANING, who=who)


def prompt(clause: Clause) -> list[tuple[str, str]]:
    kind = _leans_on(clause)
    turns = [("system", SYSTEM)]
    for context, said, wanted in _EXAMPLES[kind]:
        turns += [("user", _ASKING.format(_LEADS[kind], context, said)), ("assistant", wanted)]
    return [*turns, ("user", _ASKING.format(_LEADS[kind], clause.context, clause.text))]


def is_faithful(text: str, clause: Clause) -> bool:
    """What can be seen without a model: nothing is lost, little is new, and it stands alone."""
    language = clause.language

    def roots(phrase: str) -> set[str]:
        return {word[:_ROOT] if word.isalpha() else word for word in content(phrase, language)}

    written, said, lent = map(roots, (text, clause.text, clause.context))
    needed = roots(" ".join(substance(clause.text, language))) - roots("ones")
    new = written - said - lent
    names = roots(" ".join(word for word in text.split()[1:] if not word.islower()))
    spoken, opening = set(words(text)), next(iter(words(text)), "")
    denies = Trait.NOT in clause.traits and is_negative(clause.text, language)
    return (
        bool(written)
        and needed <= written
        and len(new) <= MAX_NEW_WORDS
        and not new & names
        and (Trait.PART in clause.traits or bool((written - said) & lent))
        and opening not in PRONOUNS | {"yes", "no", "yeah"}
        and words(text)[-1] not in PRONOUNS
        and (clause.act is Act.RULE or not spoken & {"you", "your"})
        and (not denies or is_negative(text, language))
    )


def _as_the_user(line: str) -> str:
    """A small model tends to keep the "Yes," or to speak to the user."""
    line = _ASSENT.sub("", line)
    return _YOU.sub(lambda you: _TURNED[you[0].lower()], line) if _YOU.match(line) else line


def _borrows_value(text: str, clause: Clause) -> bool:
    """ "I live in Rome. You?" and "Paris" must not give "Rome and Paris", which the entailment model lets pass."""
    if Trait.ANSWER not in clause.traits or not clause.value:
        return False
    theirs = {word for claim in analyse(clause.context).asserted for word in content_words(claim.value)}
    return bool(theirs.intersection(words(text)).difference(words(clause.text)))


def _leans_on(clause: Clause) -> Trait:
    return next(trait for trait in _LEADS if trait in clause.traits)


def _premise(clause: Clause) -> str:
    kind = _leans_on(clause)
    if kind is Trait.ANSWER:
        return f"Q: {clause.context} Me: {clause.text}"
    return clause.context if kind is Trait.PART else f"{as_sentence(clause.context)} {clause.text}"
