"""A released import path."""

from kairo.memory.forgetting.columns import TextColumns

__all__ = ["TextColumns"]
