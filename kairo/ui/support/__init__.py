"""The Support page, and a case as it shows under a reply in the chat."""

from kairo.ui.support.page import render
from kairo.ui.support.panel import chat_panel

__all__ = ["chat_panel", "render"]
