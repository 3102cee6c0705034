"""Who may open a bank through the app: passphrases, browser sessions and bearer tokens."""

from kairo.access.facade import Access
from kairo.access.passphrases import SignInError, TooManyAttemptsError
from kairo.access.reach import Reach
from kairo.access.tokens import Token

__all__ = ["Access", "Reach", "SignInError", "Token", "TooManyAttemptsError"]
