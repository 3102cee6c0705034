import pytest

from kairo import Message
from kairo.language.findings import question_findings
from kairo.memory.reflections import signs
from tests.helpers import last_system, reply_with

SHORTER = ("Shorter, please.", "That was way too long.", "Can you get to the point?")
RAMBLE = "The sky is blue because air scatters blue light more than red light on its way down. " * 6


def ask(kairo, user, texts, persona=None):
    replies = [user.chat(text, persona) for text in texts]
    assert all(reply.text for reply in replies)
    kairo.wait_until_idle()
    return replies


def of_kind(user, kind):
    return [reflection for reflection in user.reflections.all() if reflection.kind == kind]


def test_three_requests_make_a_reflection_and_two_do_not(kairo, alex):
    ask(kairo, alex, SHORTER[:2])
    assert of_kind(alex, "style") == []
    ask(kairo, alex, SHORTER[2:])
    [reflection] = of_kind(alex, "style")
    assert (reflection.key, reflection.status) == ("shorter", "inferred")
    assert tuple(each.text for each in alex.reflections.evidence(reflection.id)) == SHORTER


@pytest.mark.parametrize("persona", ["professional", "technical"])
def test_a_style_shapes_replies_unless_the_message_asks_otherwise(kairo, alex, ollama, persona):
    ask(kairo, alex, SHORTER)
    reply_with(ollama, RAMBLE)
    short = alex.chat("Why is the sky blue?", persona).text
    assert len(short) < len(RAMBLE) / 2
    assert short.endswith(".")
    assert alex.chat("Explain in detail why the sky is blue.", persona).text.strip() == RAMBLE.strip()


def test_a_dismissed_reflection_stays_away_and_shapes_nothing(kairo, alex, ollama):
    ask(kairo, alex, SHORTER)
    ask(kairo, alex, ["Why is the sky blue?"])
    assert "short answers" in last_system(ollama)
    alex.reflections.dismiss(of_kind(alex, "style")[0].id)
    ask(kairo, alex, [*SHORTER, "Why is the sky blue?"])
    assert of_kind(alex, "style") == []
    assert "short answers" not in last_system(ollama)


def test_a_reflection_goes_with_its_evidence_unless_confirmed(kairo, alex):
    for confirmed in (False, True):
        replies = ask(kairo, alex, SHORTER[: 3 - 2 * confirmed])
        if confirmed:
            alex.reflections.confirm(of_kind(alex, "style")[0].id)
        alex.delete_conversation(replies[0].conversation)
        alex.reflections.refresh()
        assert len(of_kind(alex, "style")) == confirmed


def test_thumbs_down_on_long_replies_count_as_evidence(kairo, alex, ollama):
    reply_with(ollama, RAMBLE * 2)
    for reply in ask(kairo, alex, ["Why is the sky blue?", "What is rain?", "How do tides work?"]):
        alex.conversations.rate(reply.id, -1)
    assert [reflection.key for reflection in alex.reflections.refresh() if reflection.kind == "style"] == [
        "shorter"
    ]


def test_a_chosen_persona_and_a_recurring_topic_are_noticed(kairo, alex):
    questions = (
        "How do I feed my sourdough?",
        "Why is my sourdough flat?",
        "Can I freeze sourdough?",
        "Hello!",
    )
    ask(kairo, alex, questions, "funny")
    assert "Funny" in of_kind(alex, "persona")[0].text
    assert "sourdough" in of_kind(alex, "topic")[0].text


def test_an_open_thread_lasts_until_it_is_closed(alex):
    said = [
        "I'm still waiting to hear back about the mortgage.",
        "The mortgage people asked for more papers.",
    ]
    alex.memory.ingest(map(Message, said))
    alex.reflections.refresh()
    assert len(of_kind(alex, "thread")) == 1
    alex.memory.ingest([Message("The mortgage is finally sorted.")])
    alex.reflections.refresh()
    assert of_kind(alex, "thread") == []


def test_a_question_gets_citations_or_not_enough_to_go_on(alex, ollama):
    ollama.stop()
    empty = alex.memory.reflect("How do I like things explained?")
    assert ("not enough to go on" in empty.text.lower(), empty.evidence) == (True, [])
    alex.memory.ingest(map(Message, SHORTER))
    answer = alex.memory.reflect("How do I like things explained?")
    assert "[1][2][3]" in answer.text
    assert tuple(each.text for each in answer.evidence) == SHORTER


def test_a_reflection_stays_in_the_users_language(alex):
    said = (
        "Ich züchte Tomaten auf dem Balkon.",
        "Warum werden meine Tomaten nicht rot?",
        "Wie oft gieße ich die Tomaten?",
    )
    alex.memory.ingest(map(Message, said))
    [topic] = alex.reflections.refresh()
    assert "Tomaten" in topic.text
    assert "You" not in topic.text


@pytest.mark.parametrize(
    ("said", "text"),
    [
        (("Kürzer bitte.", "Das war zu lang!", "Danke, aber fass dich kurz."), "Du magst kurze Antworten."),
        (("Plus court, s'il te plaît.", "C'est trop long.", "Sois bref"), "Tu aimes les réponses courtes."),
    ],
)
def test_another_languages_requests_are_found_by_its_file(alex, said, text):
    alex.memory.ingest(map(Message, said))
    assert [reflection.text for reflection in alex.reflections.refresh()] == [text]


def test_the_length_of_other_things_is_no_request(alex):
    said = ("The concert was much too long.", "My new route is shorter.", 'Her note said "be brief".')
    alex.memory.ingest(map(Message, said))
    assert alex.reflections.refresh() == []


def test_the_reader_reads_a_message_once_even_across_restarts(alex, monkeypatch):
    alex.memory.ingest(map(Message, SHORTER))
    formed, read = alex.reflections.refresh(), []
    alex.bank.release()
    monkeypatch.setattr(signs, "question_findings", lambda text: read.append(text) or question_findings(text))
    alex.memory.ingest([Message("Hello!")])
    assert alex.reflections.refresh() == formed != []
    assert read == ["Hello!"]


def test_staying_with_the_default_persona_and_typing_without_apostrophes_say_nothing(kairo, alex):
    said = [
        "ugh i cant sleep",
        "the thing is cant focus",
        "honestly cant decide",
        "so thats it",
        "ok thats odd",
        "hm thats new",
    ]
    ask(kairo, alex, said, "friendly")
    ask(kairo, alex, ["Hello!"], "funny")
    assert of_kind(alex, "persona") == of_kind(alex, "topic") == []
