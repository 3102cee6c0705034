"""The Household page, and the draft under a mediator's reply."""

from kairo.ui.household.page import render
from kairo.ui.household.panel import chat_panel

__all__ = ["chat_panel", "render"]
