"""`kairo.access`: the rules on who gets in."""

from collections.abc import Callable
from datetime import UTC, datetime

from kairo.access.passphrases import Passphrases, SignInError, checked_passphrase
from kairo.access.reach import Reach
from kairo.access.sessions import Sessions
from kairo.access.tokens import Tokens
from kairo.errors import InvalidInputError
from kairo.storage.users import Account, Users


class Access:
    """It guards the app and its REST routes. The library and the CLI open any bank, as the files do."""

    def __init__(self, accounts: Users, clock: Callable[[], datetime] = lambda: datetime.now(UTC)) -> None:
        self.passphrases = Passphrases(accounts, clock)
        self.sessions = Sessions(accounts.db, clock)
        self.tokens = Tokens(accounts.db, clock)
        self.reach = Reach()
        self._accounts = accounts

    def serve(self, reach: Reach) -> None:
        """Apply the rules for this reach from now on, or say why this home is not fit for it."""
        if reach.beyond_loopback:
            people = [account for account in self._accounts.all() if not account.sample]
            lacking = [account.name for account in people if not self.passphrases.has(account.id)]
            if lacking or not people:
                cause = f"there is none for {', '.join(lacking)}" if lacking else "there is no user yet"
                raise InvalidInputError(
                    f"Serving beyond this computer needs a passphrase for every user, and {cause}. "
                    "Run `kairo passphrase set --user NAME`."
                )
        self.reach = reach

    def admits(self, user_id: str, session: str = "") -> bool:
        """Whether a browser that holds this session, or none, may be this user."""
        if self.passphrases.has(user_id):
            return self.sessions.holds(user_id, session)
        return not self.reach.beyond_loopback and self._accounts.by_id(user_id) is not None

    def sign_in(self, name: str, passphrase: str) -> tuple[Account, str]:
        """The user and a new session, or a SignInError that does not tell whether the name exists."""
        account = self._accounts.find(name)
        if account is None or not self.passphrases.has(account.id):
            self.passphrases.refuse(name, passphrase)
        self.passphrases.check(account.id, passphrase)
        return account, self.sessions.start(account.id)

    def bearer(self, secret: str) -> str:
        """The id of the user whose bank this token opens."""
        user_id = self.tokens.owner(secret)
        if user_id is None:
            raise SignInError("This token is wrong or has been revoked.")
        if self.reach.beyond_loopback and not self.passphrases.has(user_id):
            raise SignInError(
                "KAIRO is serving beyond this computer, and this token's user has no passphrase."
            )
        return user_id

    def change_passphrase(self, user_id: str, current: str, new: str) -> str:
        """Set it, given the current one if there is one. All sessions end, and a new one is returned."""
        checked_passphrase(new)
        if self.passphrases.has(user_id):
            self.passphrases.check(user_id, current)
        self.passphrases.set(user_id, new)
        return self.sessions.start(user_id)

    def remove_passphrase(self, user_id: str, current: str) -> None:
        if self.reach.beyond_loopback:
            raise InvalidInputError("While KAIRO serves beyond this computer, everyone needs a passphrase.")
        self.passphrases.check(user_id, current)
        self.passphrases.remove(user_id)
