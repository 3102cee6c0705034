"""A released import path for the type of `Clause.language`."""

from kairo.language.rules.books import Language

__all__ = ["Language"]
