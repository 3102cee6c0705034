"""Vary examples as typing varies, and join them into longer messages. Each epoch draws anew."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from kairo.language.labels import CLAIMS, Act, Flag, Trait
from kairo.language.people import FIRST_PERSON, PRONOUNS
from training.reader.markup import Example, Run

_SOUNDS = "an bel cor da el fin gu ha is jo ka lo mi nor o pe qui ra sig tu ul ve wen xi ya zo th ild ek ush".split()  # noqa: SIM905
_NAMES = Path(__file__).with_name("names.txt").read_text(encoding="utf-8").partition("\n")[2].split()
_CONTRACTIONS = (
    (r"\bi am\b", "i'm"),
    (r"\bdo not\b", "don't"),
    (r"\bit is\b", "it's"),
    (r"\bcannot\b", "can't"),
)
_NO_NAMES = PRONOUNS | FIRST_PERSON | {"mum", "mom", "dad"}
PROMPTS = ("oasst1", "arena_hard", "clinc150")
CHAT = ("personachat", "wizard_of_wikipedia")
Edit = tuple[int, int, str]


def varied(examples: Sequence[Example], draw: random.Random) -> list[Example]:
    remarks = _remarks(examples)
    # Few real prompts hold a claim, and they teach the most, so they come twice.
    telling = [
        e for e in examples if (e.source in PROMPTS and e.spans) or (_is_rare(e) and draw.random() < 0.5)
    ]
    chosen = [e for e in examples if e.flags is not None or draw.random() < _share(e)]
    found = [_typed(_in_context(example, remarks, draw), draw) for example in chosen + telling]
    return found + [_typed(example, draw) for example in _joined(examples, draw)]


def varied_cued(
    examples: Sequence[Example], outside: Sequence[Example], draw: random.Random
) -> list[Example]:
    """Examples of cues and marks. Some come again inside idle chat, or joined to another of their area."""
    own = [e for e in examples if e.runs and not e.prev and not e.cues]
    remarks, chat = _remarks(outside), [e for e in outside if e.source in CHAT and len(e.text) < 150]
    found = [_recast(e, draw) for e in examples]
    found = [
        replace(e, prev=draw.choice(remarks)) if _may_follow(e) and draw.random() < 0.15 else e for e in found
    ]
    for example in draw.sample(own, len(own) // 6):
        others = draw.sample(chat, draw.choice((1, 1, 2, 4, 9)))
        if draw.random() < 0.4 and (other := draw.choice(own)).area == example.area:
            others = [other]
        others.insert(draw.randrange(len(others) + 1), example)
        found.append(replace(_chain(others, draw), area=example.area, cues=None))
    # After a step, a remark on something else is no verdict on it.
    steps = [e.prev for e in examples if e.area == "support" and e.prev]
    asides = [e for e in _short_claims(outside, "I ", "We ", "My ", "Our ") if e.spans[0].act is Act.FACT]
    for aside in draw.sample(asides, min(len(asides), len(steps) // 8)):
        found.append(replace(aside, prev=draw.choice(steps), area="support", cues=None))
    return [_typed(example, draw) for example in found]


def _remarks(examples: Sequence[Example]) -> list[str]:
    """A turn that asks nothing cannot change what the message means."""
    remarks = [e.prev for e in examples if e.prev and e.flags is not None and "?" not in e.prev]
    return remarks + [
        e.text for e in examples if e.source == "oasst1" and len(e.text) > 200 and "?" not in e.text
    ]


def _may_follow(example: Example) -> bool:
    """Only the support desk reads a message after the assistant's own words."""
    return example.area == "support" and not example.prev


def _recast(example: Example, draw: random.Random) -> Example:
    """With other names for the people in a dispute."""
    for place in range(len(example.runs)):
        run = example.runs[place]
        word = example.text[run.start : run.end]
        named = word.istitle() and word.isalpha() and word.lower() not in _NO_NAMES
        if run.mark.name == "PARTY" and named and word not in example.prev and draw.random() < 0.5:
            example = _edited(example, [(run.start, run.end, draw.choice(_NAMES))])
    return example


def renamed(examples: Sequence[Example], draw: random.Random) -> list[Example]:
    """The examples that give the user's name or speak of someone by a single word, with another name."""
    found = []
    for example in examples:
        own = [r for span in example.spans if span.attribute == "name" for r in span.values]
        for start, end in own or [r for span in example.spans for r in span.who]:
            word, name = example.text[start:end], draw.choice(_NAMES)
            if word.isalpha() and word.lower() not in PRONOUNS:
                name += "s" * (not own and word.endswith("s"))
                found.append(_edited(example, [(start, end, name.lower() if word.islower() else name)]))
                break
    return found


def listed(examples: Sequence[Example], draw: random.Random, count: int) -> list[Example]:
    """Runs of claims that begin alike. Only pasted text is so even otherwise."""
    claims = sorted(_short_claims(examples, "I ", "I'", "My "), key=lambda e: e.text)
    starts = (draw.randrange(len(claims) - 20) for _ in range(count))
    return [_chain(draw.sample(claims[at : at + 20], draw.choice((4, 6, 9, 18))), draw) for at in starts]


def introduced(examples: Sequence[Example], openings: Sequence[str], draw: random.Random) -> list[Example]:
    """Runs of claims after "About me:", which looks much like the words before a pasted text."""
    claims = _short_claims(examples, "I ", "I'", "My ", "We ")
    runs = (_chain(draw.sample(claims, draw.choice((2, 4, 8, 14, 24))), draw) for _ in openings)
    return [
        replace(_edited(run, [(0, 0, opening + " " * (opening[-1] != "\n"))]), flags=frozenset())
        for opening, run in zip(openings, runs, strict=True)
    ]


def _short_claims(examples: Sequence[Example], *openings: str) -> list[Example]:
    claims = [e for e in examples if e.spans and _stands_alone(e) and len(e.text) < 60 and not _asks(e)]
    return [e for e in claims if e.text.startswith(openings)]


def _share(example: Example) -> float:
    """How many public texts of its sort an epoch takes. There are more of them than it needs."""
    if example.source in PROMPTS:
        return 1 if example.spans else 0.45
    return 0.7 if example.source == "personachat" else 0.5


def _is_rare(example: Example) -> bool:
    odd = any(span.act not in (*CLAIMS, Act.PASTED) or Trait.FIX in span.traits for span in example.spans)
    return len(example.text) < 100 and (odd or bool((example.flags or set()) - {Flag.ASK}))


def _stands_alone(example: Example) -> bool:
    leans = any(span.traits & {Trait.ANSWER, Trait.BACK} for span in example.spans)
    return not leans and not example.playing and all(span.act in CLAIMS for span in example.spans)


def _in_context(example: Example, remarks: Sequence[str], draw: random.Random) -> Example:
    if not example.prev:
        return replace(example, prev=draw.choice(remarks)) if draw.random() < 0.15 else example
    if example.spans and _stands_alone(example) and draw.random() < 0.35:
        return replace(example, prev="")
    if example.flags is not None and draw.random() < 0.15:
        return replace(example, prev=f"{draw.choice(remarks)} {example.prev}")
    return example


def _joined(examples: Sequence[Example], draw: random.Random) -> list[Example]:
    """Real claims are rare beside real tasks, and few examples are longer than one window."""
    claims = [e for e in examples if e.spans and _stands_alone(e) and len(e.text) < 110]
    tasks = [e for e in examples if e.source in PROMPTS and not e.spans and len(e.text) < 350]
    tasks = [e for e in tasks if "?" in e.text or e.source != "oasst1"]
    pastes = [e for e in examples if any(s.act is Act.PASTED and s.end - s.start > 60 for s in e.spans)]
    found = []
    for _ in range(len(claims) // 14):
        parts = [draw.choice(claims), draw.choice(tasks)]
        found.append(_chain(parts if draw.random() < 0.7 else parts[::-1], draw))
    found += [
        _chain(draw.sample(claims, draw.choice((2, 2, 3, 4, 6))), draw) for _ in range(len(claims) // 40)
    ]
    found += [_chain(draw.sample(claims, 20), draw) for _ in range(len(claims) // 600)]
    for example in draw.sample(pastes, len(pastes) // 2):
        span = next(span for span in example.spans if span.act is Act.PASTED)
        more = _chain(draw.sample(claims, draw.choice((1, 2, 4, 10))), draw).text
        stop = example.text.find(". ", span.start, span.end - 2)
        if stop > 0:
            found.append(_edited(example, [(stop + 1, stop + 1, f" {more.rstrip('. ')}.")]))
    return found


def _chain(parts: Sequence[Example], draw: random.Random) -> Example:
    text, spans, runs = "", [], []
    for part in parts:
        if text:
            text += (
                draw.choice((" ", " ", "\n"))
                if text.rstrip()[-1] in ".!?"
                else draw.choice((". ", ". ", "\n"))
            )
        moved = _edited(part, [(0, 0, text)])
        spans, runs = [*spans, *moved.spans], [*runs, *moved.runs]
        text += part.text
    asks = any(Flag.ASK in (part.flags or ()) for part in parts)
    flags = frozenset({Flag.ASK}) if asks else None
    return Example(text, tuple(spans), flags=flags, source="joined", runs=tuple(runs))


def _typed(example: Example, draw: random.Random) -> Example:
    def everywhere(pattern: str, replacement: str) -> Example:
        return _edited(example, [(*m.span(), replacement) for m in re.finditer(pattern, example.text, re.I)])

    if example.source == "personachat" and draw.random() < 0.5:
        example = replace(everywhere(r" (?=[,.?!])", ""), prev=re.sub(r" (?=[,.?!])", "", example.prev))
        for pattern, replacement in _CONTRACTIONS:
            example = everywhere(pattern, replacement)
    # Only where no offset moves: a few letters grow when their case changes.
    if example.text.isascii() and draw.random() < 0.2:
        capitalised = re.sub(r"^[a-z]|(?<=[.?!] )[a-z]|\bi\b", lambda found: found[0].upper(), example.text)
        example = replace(example, text=capitalised if example.text.islower() else example.text.lower())
    if draw.random() < 0.25:
        example = everywhere(r"(?<=\w)['’](?=\w)", "")
    if draw.random() < 0.15:
        example = everywhere(r"[,.?!](?= |$)", "")
    elif draw.random() < 0.3:
        ended = example.text.rstrip()[-1] in ".?!"
        example = (
            everywhere(r"\s*[.?!]+\s*$", "") if ended else everywhere(r"\Z", "" if _asks(example) else ".")
        )
    names = [r for s in example.spans if s.attribute == "name" for r in s.values if example.text.isascii()]
    if names and draw.random() < 0.5:
        name = "".join(draw.sample(_SOUNDS, draw.choice((2, 3))))
        example = _edited(example, [(*names[0], name if example.text.islower() else name.capitalize())])
    if draw.random() < 0.12 and (long_words := list(re.finditer(r"[a-z]{5,}", example.text))):
        word = draw.choice(long_words)
        at = draw.randrange(word.start() + 1, word.end() - 2)
        pair = example.text[at : at + 2]
        example = _edited(example, [(at, at + 2, draw.choice((pair[::-1], pair[0])))])
    return example


def _asks(example: Example) -> bool:
    return Flag.ASK in (example.flags or ())


def _edited(example: Example, edits: Sequence[Edit]) -> Example:
    """With each stretch replaced, and the spans moved along. The edits are in order."""
    text = example.text
    for start, end, replacement in reversed(edits):
        text = text[:start] + replacement + text[end:]

    def moved(start: int, end: int) -> tuple[int, int]:
        return (
            start + sum(len(new) - (b - a) for a, b, new in edits if b <= start),
            end + sum(len(new) - (b - a) for a, b, new in edits if a < end),
        )

    spans = []
    for span in example.spans:
        start, end = moved(span.start, span.end)
        values, who = (tuple(moved(*each) for each in ranges) for ranges in (span.values, span.who))
        spans.append(replace(span, start=start, end=end, values=values, who=who))
    runs = tuple(Run(*moved(run.start, run.end), run.mark) for run in example.runs)
    return replace(example, text=text, spans=tuple(spans), runs=runs) if text.strip() else example
