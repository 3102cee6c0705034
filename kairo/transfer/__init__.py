"""Bringing history in and taking a bank out."""

from kairo.transfer.facade import Transfer
from kairo.transfer.records import Exported, Imported, Learning

__all__ = ["Exported", "Imported", "Learning", "Transfer"]
