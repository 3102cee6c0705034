"""Memories exported from mem0."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from kairo.errors import InvalidInputError
from kairo.language.dates.written import export_time
from kairo.memory.records import Role
from kairo.transfer.readers.assistants import label
from kairo.transfer.readers.speakers import own_names, role_of
from kairo.transfer.records import Chat, Choices, Said

_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|[Mm]e|[Ww]e|[Oo]ur)\b")
_THE_USER = re.compile(r"(?:the )?user(['’]s)? ", re.IGNORECASE)
_OWNED = re.compile(
    r"(?:name|age|birthday|job|occupation|favou?rite [\w ]{1,30}?) (?:is|are) ", re.IGNORECASE
)
_VERB = re.compile(
    r"((?:(?:also|often|usually|always|never|currently|recently|now|really) )?)([\w'’]+)(.*)", re.I | re.S
)
_IRREGULAR = {"is": "am", "has": "have", "does": "do", "goes": "go", "was": "was", "had": "had"}
_IRREGULAR |= {"isn't": "am not", "hasn't": "haven't", "doesn't": "don't"}
# Without "User" before it, a word in -s could as well be a plural.
_VERBS = frozenset(
    """likes loves enjoys prefers dislikes hates lives works plays wants needs owns drives speaks studies uses
    eats drinks avoids plans takes keeps teaches watches reads follows practices practises""".split()  # noqa: SIM905
)


def read_mem0(rows: Sequence[Mapping[str, Any]], choices: Choices, now: datetime) -> Iterator[Chat]:
    said_by_people = [row for row in rows if _role(row) is Role.USER]
    one_account = len({label(row.get("user_id")) for row in said_by_people}) == 1
    speakers = {name for row in said_by_people if (name := _speaker(row))}
    own = own_names(speakers, choices)
    if not own and not choices.me:
        own = {name for name in speakers if choices.user.casefold() in _name_parts(name)}
    if one_account and not choices.me:
        # Others may speak in one user's account: "ana" owns "ana_01", and "tom" does not.
        account = label(said_by_people[0].get("user_id")) or ""
        own |= {name for name in speakers if name.casefold() in _name_parts(account)}
        if len(speakers) == 1:
            own = speakers

    runs: dict[str, list[Said]] = {}
    for row in rows:
        if not isinstance(row.get("memory"), str | None):
            raise InvalidInputError('Each "memory" should be text.')
        text, role, speaker = (row.get("memory") or "").strip(), _role(row), _speaker(row)
        expires = export_time(row.get("expiration_date"))
        learn = role is Role.USER and not (expires and expires.date() < now.date())
        said = Said(
            text,
            role,
            export_time(row.get("updated_at")) or export_time(row.get("created_at")),
            speaker=speaker if role is Role.USER and speaker not in own else None,
            learn=learn,
            # mem0 stores either a user's words as they are, or a fact that its model drew from them.
            fact=first_person(text) if learn and not _FIRST_PERSON.search(text) else None,
        )
        runs.setdefault(label(row.get("run_id")) or "", []).append(said)
    for run, messages in runs.items():
        messages.sort(key=lambda message: message.at or now)
        yield Chat("mem0", run, f"mem0: {run}" if run else "mem0", tuple(messages), loose=True)


def first_person(fact: str) -> str:
    """ "Likes tea" and "User likes tea" as "I like tea". What it cannot turn, it leaves."""
    subject = _THE_USER.match(fact)
    rest = fact[subject.end() :] if subject else fact
    if (subject and subject[1]) or _OWNED.match(rest):
        return f"My {rest[:1].lower()}{rest[1:]}"
    if not (found := _VERB.match(rest)):
        return fact
    verb = found[2].lower().replace("’", "'")
    if not (subject or verb in _IRREGULAR or verb in _VERBS):
        return fact
    # A second verb would have to change too: "likes tea and drinks coffee".
    tail = re.sub(
        r"\b(and|but) ([\w']+)(?= )",
        lambda more: (
            f"{more[1]} {_plain(more[2])}" if more[2] in _VERBS or more[2] in _IRREGULAR else more[0]
        ),
        found[3],
    )
    return f"I {found[1].lower()}{_plain(verb)}{tail}"


def _name_parts(account: str) -> list[str]:
    return [account.casefold(), *re.split(r"[\W\d_]+", account.casefold())]


def _plain(verb: str) -> str:
    return _IRREGULAR.get(verb) or re.sub(
        r"(?<=ch|sh|ss)es$|(?<=x)es$|(?<!s)s$", "", re.sub(r"(?<=\w\w)ies$", "y", verb)
    )


def _role(row: Mapping[str, Any]) -> Role:
    metadata = row.get("metadata")
    role = label(row.get("role") or (metadata.get("role") if isinstance(metadata, dict) else None))
    if role:
        return role_of(role) or Role.ASSISTANT
    return Role.ASSISTANT if row.get("agent_id") and not row.get("user_id") else Role.USER


def _speaker(row: Mapping[str, Any]) -> str | None:
    return label(row.get("actor_id")) or label(row.get("user_id"))
