"""The Memory page."""

from kairo.ui.memory.page import render

__all__ = ["render"]
