"""Which projects' records the stores show.

It is a context and not an argument, so that no query on the way from a message to its prompt can leave it out.
With none in force the stores show everything, as their owner's pages and an export need.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace

from kairo.errors import NotFoundError
from kairo.storage.bank import Bank


@dataclass(frozen=True)
class Sight:
    """A project is named by its id, and None is the outside."""

    home: str | None  # where new conversations and memories go
    projects: frozenset[str | None]

    @classmethod
    def within(cls, bank: Bank, project: str | None) -> "Sight":
        """What a reply may draw on: its project and, unless that is sealed, the outside."""
        return cls(project, frozenset({project} if is_sealed(bank, project) else {project, None}))

    @classmethod
    def around(cls, bank: Bank, project: str | None) -> "Sight":
        """What a search may find: all that no seal parts from the project."""
        if is_sealed(bank, project):
            return cls.within(bank, project)
        return cls(project, frozenset({None, *bank.db.column("SELECT id FROM projects WHERE NOT sealed")}))

    @classmethod
    def only(cls, bank: Bank, project: str | None) -> "Sight":
        """For a list of what is in one place."""
        return replace(cls.within(bank, project), projects=frozenset({project}))

    @property
    def sealed(self) -> bool:
        return None not in self.projects


_sights: ContextVar[Mapping[Bank, Sight | None] | None] = ContextVar("sights", default=None)


@contextmanager
def seeing(bank: Bank, sight: Sight | None) -> Iterator[None]:
    """It holds for this bank, in this thread or task. None shows everything."""
    before = _sights.set({**(_sights.get() or {}), bank: sight})
    try:
        yield
    finally:
        _sights.reset(before)


def sight_of(bank: Bank) -> Sight | None:
    return (_sights.get() or {}).get(bank)


def home_of(bank: Bank) -> str | None:
    sight = sight_of(bank)
    return sight.home if sight else None


def narrowed(bank: Bank) -> Sight:
    """The sight in force, or else that from outside every project."""
    return sight_of(bank) or Sight.within(bank, None)


def project_of(bank: Bank, conversation: str | None) -> str | None:
    project: str | None = bank.db.value("SELECT project FROM conversations WHERE id = ?", conversation)
    return project


def from_conversation(bank: Bank, conversation: str | None) -> Sight:
    return Sight.within(bank, project_of(bank, conversation))


def is_sealed(bank: Bank, project: str | None) -> bool:
    sealed = project is not None and bank.db.value("SELECT sealed FROM projects WHERE id = ?", project)
    if sealed is None:
        raise NotFoundError(f"There is no project {project!r}.")
    return bool(sealed)


def in_sight(bank: Bank, column: str = "project") -> str:
    """An SQL condition on a column that holds a project."""
    sight = sight_of(bank)
    if sight is None:
        return "1"
    # An imported id may be any text.
    ids = sorted(f"CAST(x'{project.encode().hex()}' AS TEXT)" for project in sight.projects if project)
    tests = [f"{column} IS {project}" for project in (*ids, *["NULL"] * (not sight.sealed))]
    return f"({' OR '.join(tests)})"


def said_in_sight(bank: Bank) -> str:
    """The same for a row of `messages`."""
    if sight_of(bank) is None:
        return "1"
    return f"EXISTS (SELECT 1 FROM conversations WHERE id = messages.conversation AND {in_sight(bank)})"
