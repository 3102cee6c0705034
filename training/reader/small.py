"""The examples of the small adapter, which finds errands and constraints."""

import random
from dataclasses import replace

from kairo.language.constraints import ATTRIBUTE_OF
from kairo.language.labels import CLAIMS, REQUESTS, Trait
from kairo.language.labels.constraints import Mark
from kairo.language.quantities import prices
from training.reader.markup import Run

SEED = 0
AREAS = ("errands", "constraints")
_MARKS = {attribute: mark for mark, attribute in ATTRIBUTE_OF.items() if attribute} | {
    "food_rule": Mark.AVOIDED
}
_DRINK = ("alcohol", "booze", "drink", "sober", "teetotal", "grog")


def small_examples(examples, outside):
    """What it is taught in each epoch, and the texts that have none of its labels."""
    draw = random.Random(SEED)
    told = [each for e in outside if (each := _as_constraints(e))]
    marked, plain = [e for e in told if e.runs], [e for e in told if not e.runs]
    close = [e for e in plain if any(span.attribute in (*_MARKS, "reply_language") for span in e.spans)]
    short = [e for e in plain if len(e.text) < 80]
    own = [e for e in examples if e.area == "constraints"]
    constraints = own + draw.sample(marked, 400) + draw.sample(close, 250) + draw.sample(short, 900)
    return _errands(examples, outside, draw) + constraints, _no_errands(plain)


def _errands(examples, outside, draw):
    """Their own, twice, among as many others that are none. The closest are other commands and "remind me what"."""
    own = [e for e in examples if e.area == "errands"]
    others = [e for e in examples if e.area == "questions" and not e.runs and len(e.text) < 160]
    close = [e for e in others if "remind" in e.text.lower() and any(c.name == "QUIZ" for c in e.cues)]
    chosen = draw.sample(close, min(len(close), 80)) + draw.sample(_no_errands(others), len(own))
    commands = [
        e for e in outside if any(span.act in REQUESTS for span in e.spans) and "remind" not in e.text.lower()
    ]
    desks = [e for e in examples if e.area in ("support", "household") and len(e.text) < 80]
    chosen += draw.sample(commands, min(len(commands), 200)) + draw.sample(_no_errands(desks), 150)
    return 2 * own + [replace(e, area="errands", cues=frozenset(), prev="", runs=()) for e in chosen]


def _no_errands(examples):
    unsure = ("remind", "forget", "alarm", "timer", "summar")
    plain = [e for e in examples if not any(word in e.text.lower() for word in unsure)]
    return [replace(e, area="errands", cues=frozenset()) for e in plain]


def _as_constraints(example):
    """One of the reader's own examples, with the marks that its labels imply. None where they do not tell."""
    if not example.text.isascii() or prices(example.text) or "budget" in example.text.lower():
        return None
    runs = []
    for span in (span for span in example.spans if span.act in CLAIMS):
        denies, said = Trait.NOT in span.traits, example.text[span.start : span.end].lower()
        unsure = span.traits & {Trait.ANSWER, Trait.MAYBE} or any(word in said for word in _DRINK)
        if span.attribute not in _MARKS:
            if span.attribute == "condition" or (denies and not span.attribute):
                return None
        elif unsure or not span.values:
            return None
        elif denies == (span.attribute == "likes") and Trait.PAST not in span.traits:
            runs.append(Run(span.start, span.end, Mark.CONSTRAINT))
            runs += [Run(*value, _MARKS[span.attribute]) for value in span.values]
            runs += [Run(*who, Mark.WHOSE) for who in span.who]
    return replace(example, area="constraints", cues=None, prev="", runs=tuple(runs))
