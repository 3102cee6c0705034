"""Code counts and reckons, and hands the model the result."""

import pytest

from tests.helpers import reply_with


def test_the_days_until_a_plan_are_counted(diary):
    diary.told(20, "we fly to lisbon on 4 july, hotel is booked")
    diary.told(9, "I have a dentist appointment on 18 June.")
    reply, turn = diary.ask("how long until the trip?")
    assert "24 days" in turn and "24 days" in reply.text
    assert any("lisbon" in note.text for note in reply.recalled)


def test_an_event_counts_once_however_often_it_was_told(diary):
    for days, firm in ((40, "Ocado"), (33, "Deloitte"), (26, "Spotify"), (19, "Arup"), (12, "Dyson")):
        diary.told(days, f"I had an interview with {firm} today.")
    diary.told(11, "My interview with Dyson yesterday went badly.")
    diary.told(2, "I have an interview with Tesco next Friday.")
    reply, turn = diary.ask("how many interviews have i had?")
    assert "I count 5." in turn and "may not be all" in reply.text
    assert reply.text.count("\n- ") == 5 and "Tesco" not in reply.text


@pytest.mark.parametrize(
    ("question", "result"),
    [
        ("How much have I spent on my bike in total?", "£165"),
        ("How much more did I pay for the bike saddle than for the bike lights?", "£75"),
        ("How many days ago did I buy the saddle?", "30 days"),
        ("How many days passed between buying my saddle and buying my bike lights?", "21 days"),
        ("Which did I buy first, the lights or the saddle?", "“the saddle” came first"),
    ],
)
def test_sums_differences_and_durations(diary, question, result):
    diary.told(30, "I bought a new saddle for my bike today for £120.")
    diary.told(8, "Yesterday I bought bike lights for £45.")
    diary.told(5, "I paid £300 for a new fridge.")
    reply, turn = diary.ask(question)
    assert result in turn and result in reply.text


def test_a_running_count_is_not_added_up(diary):
    diary.told(60, "I have read four novels so far this year.")
    diary.told(3, "I have read nine novels now. Any tips for a tenth?")
    _, turn = diary.ask("How many novels have I read?")
    assert "nine" in turn and "four" not in turn and "13" not in turn


def test_a_later_word_without_a_figure_does_not_hide_the_figure(diary):
    diary.told(9, "I have 64 records in my jazz collection.")
    diary.told(3, "I just added a lovely old record to my jazz collection.")
    assert "64" in diary.ask("How many records do I have in my jazz collection?")[1]


@pytest.mark.parametrize(
    ("first", "later", "asked", "figure"),
    [
        ("My rent is £900 a month.", "rent went up, 950 now ugh", "how much is my rent", "950"),
        ("I have 12 hens.", "down to 9 hens after the fox", "how many hens do i have", "9"),
        ("I weigh 82 kg.", "weigh in this morning, 79", "how much do i weigh", "79"),
        (
            "My wedding budget is 8k.",
            "wedding budget more like 11k now oops",
            "whats my wedding budget",
            "11k",
        ),
    ],
)
def test_a_later_figure_answers_however_tersely_it_was_told(kairo, diary, first, later, asked, figure):
    kairo.scorer.enabled = True  # The second telling conflicts with the first.
    diary.told(30, first)
    diary.told(3, later)
    assert figure in diary.ask(asked)[1]


def test_what_was_told_on_one_day_has_no_order(diary):
    diary.told(9, "I bought a new tool, a cordless drill.")
    diary.told(9, "I also bought a chisel for my tool box.")
    assert "Latest first" not in diary.ask("Which tool did I buy most recently?")[0].text
    diary.told(2, "I bought another tool today, a hand saw.")
    assert "Latest first" in diary.ask("Which tool did I buy most recently?")[0].text


def test_nothing_is_reckoned_from_one_end(diary):
    diary.told(30, "I bought a new saddle for my bike today.")
    reply, turn = diary.ask("How many days passed between buying my saddle and my trip to Peru?")
    assert "Worked out" not in turn and reply.text == "Noted."


def test_an_age_follows_from_the_date_of_birth(diary):
    diary.told(400, "I was born on 12 June 1990.")
    assert "35 years" in diary.ask("how old am i")[1]


@pytest.mark.parametrize(
    ("question", "wanted", "unwanted"),
    [
        ("Who am I meeting tomorrow?", ["Priya"], "recital"),
        ("whats coming up in july", ["recital", "birthday"], "Priya"),
    ],
)
def test_the_plans_for_a_time_are_listed(diary, question, wanted, unwanted):
    diary.told(1, "I'm meeting Priya for lunch on Thursday.")
    diary.told(14, "My piano recital is on 21 July.")
    diary.told(300, "My birthday is on 3 July.")
    reply, turn = diary.ask(question)
    assert all(word in turn and word in reply.text for word in wanted) and unwanted not in turn + reply.text


def test_neither_a_corrected_figure_nor_what_was_not_done_is_counted(diary):
    [wrong] = diary.told(25, "I spent £50 on groceries today.")
    diary.user.memory.edit(wrong.id, "I spent £40 on groceries today.")
    diary.told(18, "I paid £22 at the market for groceries today.")
    assert "£62" in diary.ask("How much did I spend on groceries last month in total?")[1]
    for days, text in (
        (9, "I went to the gym today."),
        (6, "I didn't go to the gym today."),
        (2, "Went to the gym today."),
    ):
        diary.told(days, text)
    assert "I count 2." in diary.ask("how many times have i been to the gym")[1]
    assert "7 days" not in diary.ask("How many days did I go to the gym?")[1]


@pytest.mark.parametrize("month", ["january", "april", "october"])
def test_no_plan_is_made_up_for_an_empty_month(diary, ollama, month):
    reply_with(ollama, "You can expect your new passport.")
    assert "passport" not in diary.ask(f"whats coming up in {month}")[0].text


@pytest.mark.parametrize("asked", ["Plan my week", "sort out a schedule for my wednesday"])
def test_a_plan_that_is_to_be_made_is_not_looked_up(diary, ollama, asked):
    reply_with(ollama, said := "You could start with a walk.")
    assert diary.ask(asked)[0].text == said
