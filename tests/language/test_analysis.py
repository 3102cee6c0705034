import pytest
from hypothesis import given
from hypothesis import strategies as st

from kairo.language.analysis import analyse
from kairo.language.clauses import MAX_CLAUSE
from kairo.language.labels import Flag
from kairo.language.reader import read
from kairo.language.secrets import MASK, mask_secrets
from kairo.language.spans import find_spans
from kairo.language.windows import tokenise, windows
from kairo.memory.learning import asserted_clauses


def kept(text):
    return [clause.text for clause in asserted_clauses(text)]


@pytest.mark.parametrize(
    ("message", "facts"),
    [
        ("btw im allergic to sesame lol", ["I'm allergic to sesame."]),
        ("Switched to Android last week.", ["Switched to Android last week."]),
        ("Peanuts give me hives.", ["Peanuts give me hives."]),
        ("We don't have a telly.", ["We don't have a telly."]),
        (
            "im a midwife and i live in tromso, any tips for night shifts",
            ["I'm a midwife.", "I live in tromso."],
        ),
        ("Since I'm on warfarin, is grapefruit OK?", ["I'm on warfarin."]),
        (
            "Can you make this recipe dairy-free, since my partner can't have milk?",
            ["My partner can't have milk."],
        ),
        ("Always give temperatures in Celsius.", ["Always give temperatures in Celsius."]),
        ("Tengo dos gatos.", ["Tengo dos gatos."]),
        ("Ich wohne in Graz und ich spiele Harfe.", ["Ich wohne in Graz.", "Ich spiele Harfe."]),
    ],
)
def test_what_the_user_asserts_is_kept(message, facts):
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
def test_questions_chatter_suppositions_and_tasks_teach_nothing(message):
    assert kept(message) == []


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
        0 < len(clause.text) <= MAX_CLAUSE and MASK not in clause.text for clause in analyse(masked).clauses
    )


@given(_MESSAGES, _MESSAGES)
def test_spans_are_in_order_and_never_overlap(message, before):
    edges = [edge for span in find_spans(message, read(message, before)) for edge in (span.start, span.end)]
    assert edges == sorted(edges) and all(0 <= edge <= len(message) for edge in edges)


@given(_MESSAGES, st.integers(1, 40))
def test_windows_judge_each_token_once(message, times):
    tokens = tokenise(f"{message} " * times)
    laid_out = list(windows(tokens, "Anything else? " * times, playing=True))
    assert [i for w in laid_out for i in w.ids[w.first : w.first + len(w.judged)]] == tokens.ids
    assert all(len(window.ids) < 200 for window in laid_out)


def test_a_text_that_is_not_valid_unicode_is_read():
    assert kept("I keep bees.\ud83d")[0].startswith("I keep bees")


def test_code_and_quoted_lines_are_not_the_users_own():
    analysis = analyse(
        "My sister Ana sent this.\n> I live in Oslo.\n```\nname = 'Bo'\n```\nWhat does it mean?"
    )
    assert analysis.own_sentences == ["My sister Ana sent this.", "What does it mean?"]
    assert "Ana" in analysis.names and "Oslo" not in analysis.names and Flag.ASK in analysis.flags


def test_a_long_account_of_oneself_is_not_taken_for_a_pasted_text():
    said = (
        "I live in Derby. I work as a surveyor. My wife is a midwife. We have two boys. My mum lives in Hull."
        " I drive a Honda. I play bass in a pub band. My brother lives in Perth. I hate celery. I wear glasses."
    )
    assert len(kept(f"About me: {said}")) >= 9


def test_a_detail_stays_with_its_claim():
    [text] = kept("we're saving for a new roof so every bill hurts, got 7k put by and need about 30")
    assert "roof" in text and "7k" in text


def test_a_long_pasted_letter_is_pasted_to_its_end():
    body = (
        "I have lived in Leeds for years. My wife is a vet and we have two sons. I work at a bank in town. "
        * 8
    )
    assert kept(f"Please proofread this letter from my neighbour:\nDear Sir,\n{body}\nYours, Bo") == []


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
    assert kept(sentence) in ([sentence], [])
