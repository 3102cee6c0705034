from datetime import datetime

import pytest

from kairo.language.labels.questions import Cue
from kairo.language.questions import read_question

NOW = datetime(2026, 6, 25, 12).astimezone()


@pytest.mark.parametrize(
    ("text", "cues"),
    [
        ("How tall am I?", {Cue.QUIZ, Cue.NUMBER}),
        ("booking the vet, what's the rabbit called again", {Cue.QUIZ}),
        ("how many concerts have i been to this year", {Cue.QUIZ, Cue.COUNT}),
        ("When is my eye test?", {Cue.QUIZ, Cue.TIME, Cue.AHEAD}),
        ("how far along are we with the boat repairs", {Cue.QUIZ, Cue.STATE}),
        ("Which novel did you suggest to me?", {Cue.QUIZ, Cue.TALK, Cue.REPLY}),
        ("Who was my employer before this one?", {Cue.QUIZ, Cue.FORMER}),
        ("When did Solveig start rowing?", {Cue.NAMED, Cue.TIME}),
        ("Which tent would suit us?", {Cue.ADVICE}),
        ("Was weißt du denn über mich?", {Cue.ABOUT_ME}),
    ],
)
def test_a_question_says_what_it_wants(text, cues):
    assert read_question(text, NOW).cues >= cues


@pytest.mark.parametrize(
    "text",
    [
        "How do I sharpen a chisel?",
        "What do we know about the moons of Jupiter?",
        "where can i see the northern lights",
        "Who painted Guernica?",
        "Am I supposed to tip in Japan?",
        "What should I name my boat?",
    ],
)
def test_a_general_question_or_one_for_advice_is_no_quiz(text):
    assert not read_question(text, NOW).has(Cue.QUIZ)


def test_a_question_about_a_speaker_is_put_in_their_words():
    question = read_question("What did Ana's aunt send Ben?", NOW, ["Ben", "Ana Silva", "Cy"])
    assert (question.speakers, question.text) == (("Ana Silva", "Ben"), "What did my aunt send Ben?")
    assert question.terms == ("aunt", "send")


def test_a_weekday_is_read_in_the_direction_of_the_question():
    assert read_question("Who did I see on Monday?", NOW).period.start.day == 22
    assert read_question("What have I got planned for Monday?", NOW).period.start.day == 29
