"""Who may open a bank through the app: passphrases, browser sessions and bearer tokens."""

from kairo.access.facade import Access
from kairo.access.passphrases import SignInError, TooManyAttemptsError, checked_passphrase
from kairo.access.reach import Reach, same_origin
from kairo.access.sessions import LIFETIME, Sessions
from kairo.access.tokens import Token, checked_name

__all__ = [
    "LIFETIME",
    "Access",
    "Reach",
    "Sessions",
    "SignInError",
    "Token",
    "TooManyAttemptsError",
    "checked_name",
    "checked_passphrase",
    "same_origin",
]
