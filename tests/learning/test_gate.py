import pytest
from hypothesis import given
from hypothesis import strategies as st

from kairo import Kairo
from kairo.memory.learning.gate import MAX_CLAUSE, candidate_clauses
from kairo.memory.learning.worth import worth_keeping
from kairo.memory.secrets import MASK, mask_secrets


@pytest.fixture
def kept(kairo: Kairo):
    return lambda text: [clause.text for clause in worth_keeping(candidate_clauses(text), kairo.embedder)]


@pytest.mark.parametrize(
    ("message", "facts"),
    [
        ("I sing bass in a choir and work nights.", ["I sing bass in a choir.", "I work nights."]),
        ("btw im allergic to sesame lol", ["I'm allergic to sesame."]),
        ("Switched to Android last week.", ["I switched to Android last week."]),
        ("Peanuts give me hives.", ["Peanuts give me hives."]),
        ("Flying doesn't bother me at all.", ["Flying doesn't bother me at all."]),
        ("We don't have a telly.", ["We don't have a telly."]),
        ("Flat 21 has a leak. Flat 22 has mice.", ["Flat 21 has a leak.", "Flat 22 has mice."]),
        (
            "My sister Ana is visiting. She is a vet.",
            ["My sister Ana is visiting.", "My sister Ana is a vet."],
        ),
        ("I had a violin and finally sold it.", ["I had a violin and finally sold it."]),
        ("Since I'm on warfarin, is grapefruit OK?", ["I'm on warfarin."]),
        ("Can I take ibuprofen with the lisinopril I'm on?", ["I am on lisinopril."]),
        (
            "What's a good gift for my niece who's obsessed with dinosaurs?",
            ["My niece is obsessed with dinosaurs."],
        ),
        ("What's fun to do with my 4 year old?", ["I have a 4-year-old."]),
        (
            "Can you make this recipe dairy-free, since my partner can't have milk?",
            ["My partner can't have milk."],
        ),
        ("Always give temperatures in Celsius.", ["Always give temperatures in Celsius."]),
        ("Tengo dos gatos.", ["Tengo dos gatos."]),
    ],
)
def test_what_the_user_asserts_is_kept(kept, message, facts):
    assert kept(message) == facts


@pytest.mark.parametrize(
    "message",
    [
        "Do I need a visa for Japan?",
        "What is my sister's name?",
        "Thanks, I'll give that a go.",
        "I'm off to bed, night!",
        "Paris is the capital of France.",
        "What's my name, where do I live, and what am I allergic to?",
        "If I had a dog I would call it Biscuit.",
        "Let's pretend I'm a pirate captain named Redbeard.",
        "For a novel: I'm a detective in Shanghai. What do I carry?",
        "Translate into German: I live in a small village and have two sons.",
        "Rewrite in the past tense. I work at a bank and I drive a Volvo.",
        'Write a story that starts with "I was born in a lighthouse."',
        "Tom has 3 apples and I have 5. How many do we have together?",
        "I read somewhere that coffee dehydrates you.",
        "I own a castle. Just kidding!",
        "```\nprint('I live in Oslo')\n```",
    ],
)
def test_questions_chatter_suppositions_and_tasks_teach_nothing(kept, message):
    assert kept(message) == []


@pytest.mark.parametrize(
    ("message", "secret"),
    [
        ("My wifi password is hunter2blue", "hunter2blue"),
        ("card 4111 1111 1111 1111, expires soon", "4111"),
        ("Here's my API key: sk-abc123def456ghi789jkl012mno345pqr", "abc123"),
        ("The PIN for my bank card is 4821", "4821"),
        ("postgres://ana:s3cr3tpw@db/main is the URL", "s3cr3tpw"),
    ],
)
def test_secrets_are_masked(message, secret):
    masked = mask_secrets(message)
    assert secret not in masked and MASK in masked


@pytest.mark.parametrize(
    "message",
    [
        "I forgot my password again.",
        "My locker is 58.",
        "Invoice 2026-10442 is for $1,204.",
        "The key is under the mat.",
    ],
)
def test_ordinary_words_and_numbers_are_not_masked(message):
    assert mask_secrets(message) == message


_WORDS = [
    "I",
    "my",
    "she",
    "if",
    "and",
    "but",
    "not",
    "live",
    "in",
    "Oslo",
    "dog",
    "password",
    "is",
    "x9!k",
    "translate",
]
_MESSAGES = st.lists(
    st.sampled_from([*_WORDS, *",.?:\"'()\n", "猫", "😀"]) | st.text(max_size=4), max_size=30
).map(" ".join)


@given(_MESSAGES)
def test_any_text_gives_bounded_clauses_without_secrets(message):
    masked = mask_secrets(message)
    assert mask_secrets(masked) == masked
    assert all(
        0 < len(clause.text) <= MAX_CLAUSE and MASK not in clause.text for clause in candidate_clauses(masked)
    )


@pytest.mark.parametrize(
    "sentence",
    [
        "I've played the cello since I was a child.",
        "I'm saving so I can buy a boat.",
        "The grant I have covers my rent.",
        "I saw how diet and sleep affect my eczema.",
        "Cycling to work and back is my only exercise.",
        "My sons are as tall as I am.",
    ],
)
def test_a_sentence_is_not_cut_or_completed_into_something_untrue(sentence):
    assert [clause.text for clause in candidate_clauses(sentence)] == [sentence]
