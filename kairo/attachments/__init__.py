"""Files that are attached to a message or to a project, and the replies that draw on them."""

from kairo.attachments.facade import Files, Given
from kairo.attachments.store import File
from kairo.files.documents import Document

__all__ = ["Document", "File", "Files", "Given"]
