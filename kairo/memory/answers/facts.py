"""A question that one of the user's sentences answers, or a few of them."""

from collections.abc import Container
from dataclasses import replace

from kairo.language.amounts import figures_in
from kairo.language.findings import question_findings
from kairo.language.labels.questions import Cue, Mark
from kairo.language.people import USER, mentions, relations_in
from kairo.language.words import stems
from kairo.memory.answers.inquiry import Inquiry
from kairo.memory.answers.records import Quote, Worked, distinct, notes_of
from kairo.memory.records import Recalled

READ = 5  # sentences that the extractor reads
# A sentence answers if either model is this sure. Each misses wordings that the other knows.
MARGIN = -1.5
RELEVANCE = 2.0
# Below both of these, it is on another matter.
FAR_MARGIN = -8.0
FAR_RELEVANCE = -2.5
# A later telling of the same matter seldom uses all of the first one's words.
WITHIN_OF_BEST = 9.0
# Above both of these it answers plainly, however much better another does.
PLAIN_MARGIN = 5.0
PLAIN_RELEVANCE = 0.5
UNRELATED = -9.5
LIKE_THE_RELATION = 0.25
MAX_LISTED = 6


def fact(inquiry: Inquiry) -> Worked:
    question, quotes = inquiry.question, inquiry.quotes
    former = question.has(Cue.FORMER)  # Only their dates tell which telling is the former.
    several = former or question.has(Cue.SEVERAL)
    if question.has(Cue.SEVERAL) and (each := _for_each_part(inquiry)):
        return each
    read = list(dict.fromkeys([*quotes[: READ + several], *(quote for quote in quotes if quote.covered)]))
    scores = {quote: _score(inquiry, quote) for quote in read}
    ranked = sorted(read, key=lambda quote: -scores[quote])
    sure = [quote for quote in ranked if _answers(inquiry, quote)]
    if not sure:
        near = [q for q in ranked if q.relevance > FAR_RELEVANCE or _margin(inquiry, q) > FAR_MARGIN]
        near += [quote for quote in quotes if several and quote.memory and "keyword" in quote.note.found_by]
        near = [quote for quote in near if _same_people(inquiry, quote)]
        near = [q for q in near if all(mentions(q.in_context, person) for person in inquiry.people)]
        near = near or [quote for quote in ranked if "time" in quote.note.found_by]
        near = distinct(near)[: MAX_LISTED if several else 3]
        return Worked(notes_of(_by_date(near) if former else near), sure=False, dated=former)
    if several or any(quote.note.outdated for quote in sure):
        also = [quote for quote in ranked if quote.relevance > max(FAR_RELEVANCE, sure[0].relevance - 4)]
        chosen = _by_date(distinct([*sure, *also])[:MAX_LISTED])
        answer = inquiry.answer_in(chosen[0].in_context) if len(chosen) == 1 else ""
        return Worked(notes_of(chosen), dated=former, answer=answer)
    retold = [quote for quote in ranked if quote in sure or _retells(inquiry, quote, sure[0])]
    close = distinct(
        quote
        for quote in retold
        if scores[quote] >= scores[sure[0]] - WITHIN_OF_BEST
        or (_margin(inquiry, quote) >= PLAIN_MARGIN and quote.relevance > PLAIN_RELEVANCE)
    )
    if question.has(Cue.NUMBER):  # "I added another" is no answer to "how many".
        close = [quote for quote in close if inquiry.answer_in(quote.in_context)] or close
    # Of two tellings a small model repeats the first, so it gets the latest, and a decision before a doubt.
    settled = [quote for quote in close if Mark.OPEN not in question_findings(quote.text)] or close
    latest = max(quote.note.at for quote in settled)
    chosen = [quote for quote in settled if quote.note.at == latest][:2]
    notes = tuple(_with_answer(inquiry, quote) for quote in chosen)
    return Worked(notes, dated=question.has(Cue.TIME), answer=inquiry.answer_in(chosen[0].in_context))


def _by_date(quotes: list[Quote]) -> list[Quote]:
    return sorted(quotes, key=lambda quote: quote.note.at)


def in_doubt(inquiry: Inquiry, doubted: Container[str]) -> Worked | None:
    """Both sides, if the answer lies in an open conflict. The later comes first, where a small model heeds it."""
    if not any(note.id in doubted for note in fact(inquiry).quotes):
        return None
    sides: dict[str, Quote] = {}
    for quote in sorted(inquiry.quotes[: 2 * READ], key=lambda quote: -_score(inquiry, quote)):
        if quote.note.id in doubted:
            sides.setdefault(quote.message, quote)
    both = sorted(list(sides.values())[:2], key=lambda quote: quote.note.at, reverse=True)
    if len(both) < 2:
        return None
    notes = tuple(_with_answer(inquiry, quote) for quote in both)
    return Worked(notes, dated=True, answer=inquiry.answer_in(both[0].in_context))


def _for_each_part(inquiry: Inquiry) -> Worked | None:
    """No one sentence answers "my name, my age and my town"."""
    found: list[Quote] = []
    for part in inquiry.parts[:MAX_LISTED] if len(inquiry.parts) > 1 else ():
        fitting = (q for q in inquiry.about(part) if q.memory and (q.covered or stems(part) & stems(q.text)))
        found += [q for q in fitting if q.memory and _is_of(q.memory.slot.subject or USER, part)][:2]
    return Worked(notes_of(found)) if len(distinct(found)) > 1 else None


def _is_of(subject: str, part: str) -> bool:
    return mentions(part, subject) if subject != USER else not relations_in(part)


def _margin(inquiry: Inquiry, quote: Quote) -> float:
    return inquiry.extract(quote.in_context).margin


def _is_in_own_words(inquiry: Inquiry, quote: Quote) -> bool:
    return inquiry.extract(quote.in_context).end > len(quote.before)


def _score(inquiry: Inquiry, quote: Quote) -> float:
    margin = _margin(inquiry, quote) if _is_in_own_words(inquiry, quote) else FAR_MARGIN
    counts = inquiry.question.has(Cue.NUMBER) and bool(figures_in(quote.text))
    return quote.relevance + max(margin, FAR_MARGIN) / 2 + 6 * quote.covered + 3 * counts


def _answers(inquiry: Inquiry, quote: Quote) -> bool:
    if (
        _margin(inquiry, quote) >= MARGIN
        and _is_in_own_words(inquiry, quote)
        and _may_be_meant(inquiry, quote)
    ):
        return True
    return _same_people(inquiry, quote) and (
        quote.covered or quote.relevance >= RELEVANCE or _covers_last_part(inquiry, quote)
    )


def _retells(inquiry: Inquiry, quote: Quote, best: Quote) -> bool:
    """Whether it is a later word on the same matter, with a figure if the best has one."""
    asked = stems(inquiry.asked)
    shared, most = (len(asked & stems(each.in_context)) for each in (quote, best))
    alike = bool(figures_in(quote.text)) >= bool(figures_in(best.text))
    return (
        quote.note.at > best.note.at and alike and shared >= max(2, most / 2) and _same_people(inquiry, quote)
    )


def _covers_last_part(inquiry: Inquiry, quote: Quote) -> bool:
    """The models make little of a fragment behind a reason, as in "ordering boots, shoe size again"."""
    fragment = stems(inquiry.parts[-1])
    return len(inquiry.parts) > 1 and len(fragment) > 1 and fragment <= stems(quote.text)


def _may_be_meant(inquiry: Inquiry, quote: Quote) -> bool:
    """The extractor takes any name for a dog's. A greyhound is like a dog, and "My name is Noor" is not."""
    if _same_people(inquiry, quote):
        return quote.relevance > UNRELATED or quote.covered
    relations = relations_in(inquiry.asked)
    return (
        not relations_in(quote.text)
        and inquiry.likeness(" ".join(sorted(relations)), quote.text) >= LIKE_THE_RELATION
    )


def _same_people(inquiry: Inquiry, quote: Quote) -> bool:
    """Keywords and the reranker take a dog for a cat, and a daughter for a sister."""
    asked = relations_in(inquiry.asked)
    return not asked or bool(asked & relations_in(quote.in_context))


def _with_answer(inquiry: Inquiry, quote: Quote) -> Recalled:
    """With the sentence before it, if it leans on that for what the question names."""
    asked = stems(inquiry.asked)
    leans = len(asked & stems(quote.in_context)) > 2 * len(asked & stems(quote.text))
    return replace(quote.note, text=quote.in_context) if leans else quote.note
