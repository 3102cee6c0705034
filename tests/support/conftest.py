from datetime import UTC, datetime, timedelta

import pytest

from kairo.support import playbooks
from kairo.support.closeness import Meaning
from tests.helpers import reply_with

START = datetime(2026, 3, 2, 10, tzinfo=UTC)


class Customer:
    """Talks to the support persona, on a clock of their own."""

    def __init__(self, user, ollama):
        self.user = user
        self.support = user.support
        self.now = START
        self.conversation = None
        self._ollama = ollama
        self.model_says("I am sorry to hear that.")

    def model_says(self, answer):
        reply_with(self._ollama, answer)

    def says(self, text, persona="support"):
        self.now += timedelta(minutes=2)
        self.reply = self.user.chat(text, persona, self.conversation, at=self.now)
        self.conversation = self.reply.conversation
        return self.reply.text

    def returns(self, text, days=7):
        self.now += timedelta(days=days)
        self.conversation = None
        return self.says(text)

    @property
    def case(self):
        return self.support.in_conversation(self.conversation)

    def fixes(self, outcome):
        return [attempt.fix for attempt in self.case.attempts if attempt.outcome == outcome]


@pytest.fixture
def customer(alex, ollama):
    return Customer(alex, ollama)


@pytest.fixture
def meaning(kairo, alex):
    return Meaning(kairo.embedder, alex.bank)


@pytest.fixture(scope="session")
def books():
    return playbooks.load()
