"""Memories exported from mem0."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from kairo.errors import InvalidInputError
from kairo.language.dates.written import export_time
from kairo.language.words import tokens
from kairo.memory.records import Role
from kairo.transfer.readers.assistants import label
from kairo.transfer.readers.speakers import own_names, role_of
from kairo.transfer.records import Chat, Choices, Said

_FIRST_PERSON = frozenset({"I", "My", "my", "Me", "me", "We", "we", "Our", "our"})
_OWNED = ("name", "age", "birthday", "job", "occupation")
_ADVERBS = ("also", "often", "usually", "always", "never", "currently", "recently", "now", "really")
_IRREGULAR = {"is": "am", "has": "have", "does": "do", "goes": "go", "was": "was", "had": "had"}
_IRREGULAR |= {"isn't": "am not", "hasn't": "haven't", "doesn't": "don't"}
# Without "User" before it, a word in -s could as well be a plural.
_VERBS = frozenset(_IRREGULAR).union(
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
            fact=first_person(text)
            if learn and _FIRST_PERSON.isdisjoint(t[0] for t in tokens(text))
            else None,
        )
        runs.setdefault(label(row.get("run_id")) or "", []).append(said)
    for run, messages in runs.items():
        messages.sort(key=lambda message: message.at or now)
        yield Chat("mem0", run, f"mem0: {run}" if run else "mem0", tuple(messages), loose=True)


def first_person(fact: str) -> str:
    """ "Likes tea" and "User likes tea" as "I like tea". What it cannot turn, it leaves."""
    said = fact.split(" ")
    if fact.lower().startswith(("the user ", "the user'", "the user’")):
        del said[0]
    subject = _word(said.pop(0)) if said[1:] and _word(said[0]) in ("user", "user's") else ""
    plain = [*map(_word, said), ""]
    # In "Name is Ana" and "Favourite board game is Go", the subject is a thing of the user's.
    reach = 6 if plain[0] in ("favourite", "favorite") else 2 * (plain[0] in _OWNED)
    if subject == "user's" or {"is", "are"} & set(plain[:reach]):
        return " ".join(["My", said[0][:1].lower() + said[0][1:], *said[1:]])
    first = int(plain[0] in _ADVERBS and len(said) > 1)
    verb = plain[first].rstrip(".,;:!")
    if not ((subject and verb) or verb in _VERBS):
        return fact
    said[: first + 1] = [*plain[:first], _unbent(verb) + plain[first][len(verb) :]]
    for place in range(first + 1, len(said) - 1):  # A second verb changes too: "likes tea and drinks coffee".
        if said[place - 1] in ("and", "but") and said[place] in _VERBS:
            said[place] = _unbent(said[place])
    return " ".join(["I", *said])


def _word(text: str) -> str:
    return text.lower().replace("’", "'")


def _unbent(verb: str) -> str:
    if verb in _IRREGULAR:
        return _IRREGULAR[verb]
    if verb.endswith("ies") and len(verb) > 4:
        return f"{verb[:-3]}y"
    if verb.endswith(("ches", "shes", "sses", "xes")):
        return verb[:-2]
    return verb if verb.endswith("ss") else verb.removesuffix("s")


def _name_parts(account: str) -> list[str]:
    return [account.casefold(), *"".join(c if c.isalpha() else " " for c in account.casefold()).split()]


def _role(row: Mapping[str, Any]) -> Role:
    metadata = row.get("metadata")
    places = (row, metadata if isinstance(metadata, dict) else {})
    role = next(
        (name for key in ("attributed_to", "role") for place in places if (name := label(place.get(key)))),
        None,
    )
    if role:
        return role_of(role) or Role.ASSISTANT
    return Role.ASSISTANT if row.get("agent_id") and not row.get("user_id") else Role.USER


def _speaker(row: Mapping[str, Any]) -> str | None:
    return label(row.get("actor_id")) or label(row.get("user_id"))
