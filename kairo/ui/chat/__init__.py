"""The Chat page."""

from kairo.ui.chat.page import render

__all__ = ["render"]
