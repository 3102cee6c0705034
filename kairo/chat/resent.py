"""Reading what a chat client resends: which of it is stored already, and what is not the user's at all."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from kairo.language.secrets import GAP

# From this length on, two equal messages are the same message rather than a coincidence like "Hi".
DISTINCTIVE = 30

_CHAT = r"(?:chat|conversation|discussion|dialog(?:ue)?|thread|transcript)"
_THIS_CHAT = rf"(?:the|this|our|following|above|user's) {_CHAT}\b(?! (?:with|between|I|we|about)\b)"
_LABEL = r"(?:title|tags)"
_TASK = re.compile(r"\s*#{2,} ?Task:")
_SOURCE = re.compile(r"<source\b([^<>]{0,2000})>((?:[^<]|<(?!/?source\b))*+)</source>")
_NAME = re.compile(r'\bname="([^"\n]{1,200})"')
_CHORE = re.compile(
    "|".join(
        (
            r"\A\s*#{2,} ?(?:Task|Instruction):",
            r"<(?:chat_history|conversation|chat-history)>",
            rf"\b(?:generate|create|write|provide|reply with|respond with)\b[^.?!\n]{{0,60}}\b{_LABEL}\b"
            rf"[^.?!\n]{{0,60}}\b{_THIS_CHAT}",
            rf"\bgive {_THIS_CHAT} an? [^.?!\n]{{0,30}}\b(?:name|title)\b",
            r"\bsummari[sz]e\b[^.?!\n]{0,60}\b(?:in|into|as) an? [^.?!\n]{0,30}\btitle\b",
            rf"\b(?:title|tag) generator\b|\b(?:only|just) (?:return|output|reply with) the {_LABEL}\b",
        )
    ),
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Exchange:
    """A user's message and the replies to it. `id` is that of a stored message."""

    said: str
    replies: tuple[str, ...] = ()
    id: str = ""


@dataclass(frozen=True)
class Overlap:
    """How a client's history lies on a stored conversation."""

    known: int = 0  # how many of the client's earlier exchanges the conversation covers
    anchor: int = -1  # the stored exchange that is the last of those
    again: int | None = None  # the stored exchange that is the client's newest message
    messages: int = 0  # how many of the user's messages are in both
    replies: int = 0
    distinctive: bool = False


def is_chore(instruction: str) -> bool:
    """Whether a client is asking for a title, tags or the like, in words that no user typed."""
    ends = instruction if len(instruction) < 4000 else instruction[:2000] + instruction[-2000:]
    return bool(_CHORE.search(ends))


def unwrapped(text: str) -> tuple[str, list[tuple[str, str]]]:
    """The user's own words in a turn that Open WebUI has wrapped with documents, and each one's name and text."""
    head, opened, rest = text.partition("</context>")
    if (
        not (opened and _TASK.match(text) and "<context>" in head)
        or "<chat_history>" in head.partition("<context>")[0]
    ):
        return text, []
    context, _, rest = text.partition("<context>\n" if "<context>\n" in head else "<context>")[2].rpartition(
        "</context>"
    )
    before, asked, after = rest.partition("</user_query>")
    # Its older template quotes the message, and either kind may be followed by the message itself.
    own = after.strip() or (before.partition("<user_query>")[2] if asked else before).strip()
    sources = [(_NAME.search(attributes), body) for attributes, body in _SOURCE.findall(context)]
    return own, [(name[1] if name else "document", body) for name, body in sources] or [("document", context)]


def quotes(text: str, exchange: Exchange) -> bool:
    """Whether `text` wraps both sides of an exchange, as a request for a title does in any language."""
    if not exchange.replies or len(exchange.said) + len(exchange.replies[0]) < DISTINCTIVE:
        return False
    return _is_labelled(exchange.said, text) and _is_labelled(exchange.replies[0], text)


def _is_labelled(side: str, text: str) -> bool:
    """Whether it follows a label such as "USER:" or "content":, which a person who pastes a reply leaves out."""
    leads = text.split(side[:80])[:-1]
    return any(lead.removesuffix('"').rstrip().endswith((":", "：", ">")) for lead in leads)


def overlap(earlier: Sequence[Exchange], newest: str, stored: Sequence[Exchange]) -> Overlap:
    """Clients drop old turns, keep one of several replies, and branch, so this is a common subsequence."""
    # best[j] is the heaviest chain of (client, stored) pairs within stored[:j]. Ties go to the earliest.
    best: list[tuple[int, tuple[tuple[int, int], ...]]] = [(0, ())] * (len(stored) + 1)
    for i, sent in enumerate(earlier):
        row = [best[0]]
        for j, kept in enumerate(stored):
            options = [row[j], best[j + 1]]
            if _same(sent.said, kept.said):
                weight = (1 if kept.said == GAP else 3) + _same_reply(sent, kept)
                options.append((best[j][0] + weight, (*best[j][1], (i, j))))
            row.append(max(options, key=lambda option: option[0]))
        best = row
    pairs = best[-1][1]
    last, anchor = pairs[-1] if pairs else (-1, -1)
    again = None
    if last == len(earlier) - 1:
        later = [j for j in range(anchor + 1, len(stored)) if _same(newest, stored[j].said)]
        # A message that is forgotten whole could be any, so it counts only in its own place.
        again = next((j for j in reversed(later) if stored[j].said != GAP or j == anchor + 1), None)
    shared = [
        stored[j].said for j in (*(j for _, j in pairs), again) if j is not None and stored[j].said != GAP
    ]
    return Overlap(
        known=last + 1,
        anchor=anchor,
        again=again,
        messages=len(shared),
        replies=sum(_same_reply(earlier[i], stored[j]) for i, j in pairs),
        distinctive=any(len(said) >= DISTINCTIVE for said in shared),
    )


def _same(sent: str, kept: str) -> bool:
    return sent == kept or (GAP in kept and _fits(sent, [part.strip() for part in kept.split(GAP)]))


def _fits(sent: str, parts: list[str]) -> bool:
    """Whether `sent` is these parts with something in each gap between them."""
    position = len(parts[0]) if sent.startswith(parts[0]) else -1
    for part in parts[1:-1]:
        if position < 0 or (position := sent.find(part, position)) < 0:
            return False
        position += len(part)
    return position >= 0 and sent[position:].endswith(parts[-1])


def _same_reply(sent: Exchange, kept: Exchange) -> bool:
    # When a reply is stopped, the client has seen a little less of it than was saved.
    return any(
        ours != GAP and (ours.startswith(theirs) or _same(theirs, ours))
        for theirs in sent.replies
        for ours in kept.replies
    )
