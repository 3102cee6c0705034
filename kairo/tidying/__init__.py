"""Tidying up: read a bank's messages again, and bring its memories in line once the user agrees."""

from kairo.tidying.facade import TidyUp
from kairo.tidying.records import Action, Item, Outcome, Preview, Progress

__all__ = ["Action", "Item", "Outcome", "Preview", "Progress", "TidyUp"]
