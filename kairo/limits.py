"""The sizes that a form has to know, to say so before the input is refused."""

from kairo.access.passphrases import MIN_LENGTH as MIN_PASSPHRASE
from kairo.access.tokens import MAX_NAME as MAX_TOKEN_NAME
from kairo.conflicts.resolve import MAX_QUALIFIER
from kairo.mediator.files.rows import MAX_BYTES as MAX_LOG_BYTES
from kairo.memory.store.memories import MAX_MEMORY
from kairo.memory.store.messages import MAX_LABEL, MAX_MESSAGE
from kairo.storage.users import MAX_NAME as MAX_USER_NAME

__all__ = [
    "MAX_LABEL",
    "MAX_LOG_BYTES",
    "MAX_MEMORY",
    "MAX_MESSAGE",
    "MAX_QUALIFIER",
    "MAX_TOKEN_NAME",
    "MAX_USER_NAME",
    "MIN_PASSPHRASE",
]
