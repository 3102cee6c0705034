"""Browser sessions: the proof, kept in a cookie, that a passphrase was given."""

from collections.abc import Callable
from datetime import datetime, timedelta

from kairo.access.secrets import digest, new_secret, stamp
from kairo.storage.database import Database, new_id

# Browsers keep no cookie longer.
LIFETIME = timedelta(days=400)


class Sessions:
    def __init__(self, db: Database, clock: Callable[[], datetime]) -> None:
        self._db = db
        self._clock = clock

    def start(self, user_id: str) -> str:
        """A new session's secret. The caller has checked the passphrase."""
        secret = new_secret()
        with self._db.transaction():
            self._db.run("DELETE FROM browser_sessions WHERE started_at <= ?", self._oldest())
            self._db.run(
                "INSERT INTO browser_sessions SELECT ?, id, ?, ? FROM users WHERE id = ?",
                *(digest(secret), new_id(), stamp(self._clock()), user_id),
            )
        return secret

    def holds(self, user_id: str, secret: str) -> bool:
        sql = "SELECT 1 FROM browser_sessions WHERE hash = ? AND user = ? AND started_at > ?"
        return bool(self._db.value(sql, digest(secret), user_id, self._oldest()))

    def join(self, secret: str, earlier: str) -> None:
        """Note that two sessions of a user are in one browser, as when two tabs each sign in."""
        self._db.run(
            "UPDATE browser_sessions AS later SET browser = earlier.browser FROM browser_sessions AS earlier"
            " WHERE later.hash = ? AND earlier.hash = ? AND earlier.user = later.user",
            *(digest(secret), digest(earlier)),
        )

    def end(self, secret: str) -> None:
        """Sign this session's browser out."""
        self._db.run(
            "DELETE FROM browser_sessions"
            " WHERE browser = (SELECT browser FROM browser_sessions WHERE hash = ?)",
            digest(secret),
        )

    def end_all(self, user_id: str, *, keep: str = "") -> None:
        """Sign the user out everywhere, except for the browser of the session `keep`."""
        self._db.run(
            "DELETE FROM browser_sessions WHERE user = ?"
            " AND browser IS NOT (SELECT browser FROM browser_sessions WHERE hash = ?)",
            *(user_id, digest(keep)),
        )

    def browsers(self, user_id: str) -> int:
        sql = "SELECT count(DISTINCT browser) FROM browser_sessions WHERE user = ? AND started_at > ?"
        return int(self._db.value(sql, user_id, self._oldest()))

    def _oldest(self) -> str:
        return stamp(self._clock() - LIFETIME)
