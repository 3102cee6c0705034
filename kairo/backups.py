"""`kairo.backups`: the snapshots of each bank and of the user list, and the way back to one."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from kairo.errors import InvalidInputError, KairoError, NotFoundError
from kairo.inputs import moment
from kairo.settings import Settings
from kairo.storage.bank import Bank
from kairo.storage.snapshots import Restored, Snapshot, Snapshots
from kairo.storage.users import Users

__all__ = ["Backups", "History", "Restored", "Snapshot"]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class History:
    """The snapshots of one bank, or of the user list."""

    _snapshots: Snapshots
    _restore: Callable[[Snapshot | None, datetime], Restored]
    _needs_snapshot: bool

    def all(self) -> list[Snapshot]:
        """The newest first, with the files that were set aside."""
        return self._snapshots.all()

    def newest(self) -> Snapshot | None:
        """The one that `restore` takes by default."""
        return self._snapshots.newest()

    def take(self) -> Snapshot:
        """One more, now. The oldest and the damaged make way."""
        return self._snapshots.take(moment())

    def restore(self, snapshot_id: str | None = None, *, empty: bool = False) -> Restored:
        """Go back to a snapshot, by default the newest that is whole, or to an `empty` bank.

        The present file is set aside, and can be restored in its turn unless it is damaged.
        """
        if empty and snapshot_id:
            raise InvalidInputError("Name a snapshot or start empty, not both.")
        source = None if empty else self._snapshots.get(snapshot_id) if snapshot_id else self.newest()
        if source is None and self._needs_snapshot and not empty:
            raise NotFoundError(
                "There is no whole snapshot of this bank. Add --empty to start anew, "
                "and then import an export if you have one."
            )
        return self._restore(source, moment())


class Backups:
    """It opens nothing until asked, so it works on a home that `Kairo.open` refuses."""

    def __init__(self, settings: Settings, accounts: Users | None = None) -> None:
        self._accounts = accounts or Users(settings.home, check=False)
        self._chroma_url = settings.chroma_url

    def of_user(self, name: str) -> History:
        account = self._accounts.find(name)
        if account is None:
            raise NotFoundError(f"There is no user {name!r}.")
        bank = self._accounts.bank(account, self._chroma_url)

        def restore(source: Snapshot | None, now: datetime) -> Restored:
            restored = bank.restore(source, now)
            self._accounts.record_owners()
            return restored

        return History(bank.snapshots, restore, True)

    def of_user_list(self) -> History:
        """Restoring it ends all tokens and sign-ins. It needs no snapshot, since the banks know their owners."""
        if self._accounts.is_new():
            raise NotFoundError("There are no users yet.")
        return History(self._accounts.snapshots, self._accounts.restore, False)

    def keep(self, bank: Bank) -> None:
        """Take the daily snapshots of this bank and of the user list, if they are due."""
        now = moment()
        try:
            for snapshots in () if bank.is_blank() else (bank.snapshots, self._accounts.snapshots):
                snapshots.take_if_due(now)
        except KairoError as error:
            log.warning("No snapshot was taken. %s", error)
