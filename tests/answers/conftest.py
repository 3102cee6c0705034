from datetime import datetime, timedelta

import pytest

from tests.helpers import replies

NOW = datetime(2026, 6, 10, 9).astimezone()  # a Wednesday


class Diary:
    def __init__(self, user, ollama):
        self.user, self._ollama = user, ollama

    def told(self, days_ago, text):
        return self.user.memory.retain(text, at=NOW - timedelta(days=days_ago))

    def ask(self, text):
        """The reply, and the user's turn as the model was given it."""
        before = len(replies(self._ollama))
        reply = self.user.chat(text, at=NOW)
        assert reply.text
        return reply, "".join(body["messages"][-1]["content"] for body in replies(self._ollama)[before:])


@pytest.fixture
def diary(kairo, alex, ollama):
    kairo.scorer.enabled = False  # Conflicts play no part here, and it takes most of the time.
    return Diary(alex, ollama)
