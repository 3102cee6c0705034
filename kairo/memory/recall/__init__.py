"""Recall: from a question to the memories and excerpts that bear on it."""

from kairo.memory.recall.recaller import Recollection

__all__ = ["Recollection"]
