"""The sizes that a form has to know, to say so before the input is refused."""

from kairo.access.passphrases import MIN_LENGTH as MIN_PASSPHRASE
from kairo.access.tokens import MAX_NAME as MAX_TOKEN_NAME
from kairo.attachments.facade import MAX_FILES
from kairo.conflicts.resolve import MAX_QUALIFIER
from kairo.files.documents import MAX_BYTES as MAX_FILE_BYTES
from kairo.mediator.files.rows import MAX_BYTES as MAX_LOG_BYTES
from kairo.memory.store.memories import MAX_MEMORY
from kairo.memory.store.messages import MAX_LABEL, MAX_MESSAGE
from kairo.projects import MAX_INSTRUCTIONS
from kairo.projects import MAX_NAME as MAX_PROJECT_NAME
from kairo.reminders.facade import MAX_REMINDER
from kairo.storage.users import MAX_NAME as MAX_USER_NAME

__all__ = [
    "MAX_FILES",
    "MAX_FILE_BYTES",
    "MAX_INSTRUCTIONS",
    "MAX_LABEL",
    "MAX_LOG_BYTES",
    "MAX_MEMORY",
    "MAX_MESSAGE",
    "MAX_PROJECT_NAME",
    "MAX_QUALIFIER",
    "MAX_REMINDER",
    "MAX_TOKEN_NAME",
    "MAX_USER_NAME",
    "MIN_PASSPHRASE",
]
