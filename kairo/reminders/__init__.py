"""Reminders: making them in the chat, keeping them, and taking them to a calendar."""

from kairo.reminders.facade import Reminders
from kairo.reminders.records import ONLY_WHILE_OPEN, Reminder

__all__ = ["ONLY_WHILE_OPEN", "Reminder", "Reminders"]
