"""A released import path."""

from kairo.memory.curating.browsing import Filter, Order, Page

__all__ = ["Filter", "Order", "Page"]
