from datetime import datetime

import pytest

NOW = datetime(2026, 4, 15, 20, 30).astimezone()  # a Wednesday


@pytest.fixture
def say(alex):
    """One conversation with the mediator."""

    def say(text):
        reply = alex.chat(text, "mediator", say.conversation, at=NOW)
        say.conversation = reply.conversation
        return reply.text

    say.conversation = None
    return say
