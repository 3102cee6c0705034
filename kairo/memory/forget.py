"""A released import path."""

from kairo.memory.forgetting.forgetter import Edit, Forgetting

__all__ = ["Edit", "Forgetting"]
