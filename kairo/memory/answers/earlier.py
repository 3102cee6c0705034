"""What was said in an earlier chat, down to the item or the passage of a long reply."""

import re
from dataclasses import replace

from kairo.language.amounts import NUMBER_WORDS, ORDINALS
from kairo.language.labels.questions import Cue
from kairo.language.sentences import passages
from kairo.language.words import stems
from kairo.memory.answers.inquiry import Inquiry
from kairo.memory.answers.records import Worked
from kairo.memory.recall.results import Result
from kairo.memory.records import Role, Source

NOTHING = "I have no record of saying anything about that."

RESULTS = 30  # since the user's own messages rank before replies
MESSAGES = 3
SCORED = 16  # pieces that the reranker reads
READ = 4  # and the extractor
PIECE = 320  # characters
# Below both, not even the reply's subject is the question's.
FAR_RELEVANCE = -6.5
FAR_MARGIN = -3.0
# A reply with this share of the question's keywords, or this like it, may be the one that is meant.
COVERAGE = 0.4
SIMILARITY = 0.35

_ITEM = re.compile(r"\n+|(?<=[.!?:)] )(?=\d{1,3}[.)] [^\d\s])")
_NUMBERED = re.compile(r"[\s*#]*(\d{1,3})[.)] ")
_PLACE = re.compile(
    rf"\b(?:the (?:(\d+)(?:st|nd|rd|th)|({'|'.join(ORDINALS)}))"
    r"|(?:number|item|step|no\.) ?(\d+))\b(?! (?:time|of|day|chat))",
    re.IGNORECASE,
)


def said_earlier(inquiry: Inquiry) -> Worked:
    question = inquiry.question
    found = [r for r in inquiry.results(question, RESULTS) if r.recalled.source is Source.MESSAGE]
    replies = [result for result in found if result.recalled.role is Role.ASSISTANT]
    if question.has(Cue.REPLY):  # What the user pasted was talked about too.
        found = replies + [r for r in found if r not in replies and len(r.recalled.text) > PIECE]
    pieces = [(r, piece) for r in found[:MESSAGES] for piece in _pieces(inquiry.recaller.text_of(r))]
    asked_there = bool(found) and _was_asked_about(inquiry, found[0])
    if place := _place_asked(inquiry.asked):
        for result, piece in pieces:
            numbered = (number := _NUMBERED.match(piece)) and int(number[1]) == place
            if numbered and _is_on_the_matter(inquiry, result):
                return _quoting([(result, piece)])

    wanted, gist = stems(question.text), stems(inquiry.gist)
    pieces.sort(key=lambda each: -len(wanted & (own := stems(each[1]))) - len(gist & own))
    scores = {each[1]: inquiry.reranker.logit(inquiry.gist, each[1]) for each in pieces[:SCORED]}
    best = sorted(pieces[:SCORED], key=lambda each: -scores[each[1]])[:READ]
    margins = {piece: inquiry.extract(piece, inquiry.gist).margin for _, piece in best}
    best = [
        e
        for e in best
        if scores[e[1]] > FAR_RELEVANCE or margins[e[1]] > FAR_MARGIN or (asked_there and e[0] is found[0])
    ]
    if not best:
        # Saying that there is no record takes more than a doubt.
        like = [each for each in pieces if _is_alike(each[0])]
        return replace(_quoting(like[:2]), sure=False)
    best.sort(key=lambda each: -scores[each[1]] - max(margins[each[1]], -8) / 2)
    worked = _quoting(best[: 1 if margins[best[0][1]] > 3 and not question.has(Cue.SEVERAL) else 3])
    return replace(worked, answer=inquiry.answer_in(best[0][1], inquiry.gist))


def _is_alike(reply: Result) -> bool:
    return reply.coverage >= COVERAGE or reply.similarity >= SIMILARITY


def _is_on_the_matter(inquiry: Inquiry, reply: Result) -> bool:
    relevance = inquiry.reranker.logit(inquiry.question.text, reply.recalled.text)
    return _is_alike(reply) or relevance > FAR_RELEVANCE + 2 or _was_asked_about(inquiry, reply)


def _was_asked_about(inquiry: Inquiry, reply: Result) -> bool:
    """A short reply need not repeat the subject of the message that it answers."""
    asked = inquiry.recaller.answered_by(reply)
    return bool(asked) and inquiry.reranker.logit(inquiry.question.text, asked) > FAR_RELEVANCE + 2


def _pieces(text: str) -> list[str]:
    """A list's items, a table's rows under its head, and paragraphs."""
    pieces: list[str] = []
    head = lead = ""
    for line in filter(None, map(str.strip, _ITEM.split(text))):
        if line.startswith("|"):
            head = head or line
            pieces += [f"{head} {line}"] if line != head and stems(line) else []
        elif line.rstrip("*_").endswith(":") and len(line) < 60:
            head, lead = "", f"{line} "
        else:
            head = ""
            follows = (
                pieces.pop()[-PIECE // 2 :] + " "
                if pieces and pieces[-1].endswith(":") and not _NUMBERED.match(line)
                else ""
            )
            pieces += [(lead if line[0] in "-*•" else follows) + part for part in passages(line, PIECE)]
    return pieces or passages(text, PIECE)


def _place_asked(asked: str) -> int | None:
    found = _PLACE.search(asked)
    if found is None:
        return None
    return NUMBER_WORDS[found[2].lower()] if found[2] else int(found[1] or found[3])


def _quoting(chosen: list[tuple[Result, str]]) -> Worked:
    return Worked(tuple(replace(result.recalled, text=piece) for result, piece in chosen))
