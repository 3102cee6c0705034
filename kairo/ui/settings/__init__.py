"""The Settings page."""

from kairo.ui.settings.page import render

__all__ = ["render"]
