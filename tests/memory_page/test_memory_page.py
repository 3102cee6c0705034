from datetime import date, timedelta

import pytest

from kairo.memory.forgetting.forgetter import Passage
from kairo.memory.records import Status
from kairo.ui.memory.forgetting import struck
from kairo.ui.memory.memories import PAGE_SIZE
from kairo.ui.memory.page import TABS
from tests.helpers import files_holding
from tests.memory_page.helpers import clash, conflict_of, field, listed, memory_of, plain, press, words_on

EMPTY = {
    "Memories": "Nothing remembered yet",
    "Now": "No people, topics or plans yet",
    "Reflections": "No reflections yet",
    "Conflicts": "No conflicts",
    "Graph": "Nothing to connect yet",
    "Timeline": "No history yet",
}


def test_each_empty_tab_explains_itself_and_no_other_tab_is_drawn(alex, show):
    for tab in TABS:
        words = words_on(show(alex, tab=tab))
        assert [title for title in EMPTY.values() if title in words] == [EMPTY[tab]]


def test_a_first_memory_is_added_and_every_tab_draws_it(alex, show):
    page = press(show(alex), "Add a memory")
    assert "empty" in press(page, "Remember").error[0].value
    field(page.text_area, "What should").set_value("I paid $40 for *my* <b>van</b>.")
    assert listed(press(page, "Remember")) == ["I paid $40 for *my* <b>van</b>."]
    assert r"\$40 for \*my\* \<b\>" in page.button(key=f"open-list-{alex.memory.all()[0].id}").label
    for tab in TABS:
        assert not show(alex, tab=tab).error


def test_search_and_filters_narrow_the_list(maya, show):
    assert len(listed(show(maya))) == PAGE_SIZE
    assert listed(show(maya, status="Pinned")) == ["I'm allergic to peanuts."]
    assert listed(show(maya, search="email", kind="procedural")) == [
        "Write my emails without exclamation marks."
    ]
    page = show(maya, search="porto", status="All", until=date.today() - timedelta(days=299))
    assert sorted(listed(page)) == ["I live in Porto.", "Jonas teaches music in Porto."]
    page = show(maya, search="northlight")
    assert listed(page) == []
    assert listed(press(page, "Show 1 memory")) == ["I work at Northlight."]


def test_a_page_past_the_end_shows_the_last_one(maya, show):
    assert "My name is Maya." in listed(show(maya, listing=99))


def test_a_memory_opens_to_its_sources_history_and_use(maya, show):
    peanuts = memory_of(maya, "peanuts")
    words = words_on(show(maya, drawer=("memory", (peanuts.id,))))
    for expected in ("said twice", "I need a quick dinner.", "Given to 2 replies", "Heard again", "Pinned"):
        assert expected in words


def test_a_memory_that_has_gone_meanwhile_says_so(alex, show):
    assert "no longer in your memory" in words_on(show(alex, drawer=("memory", ("gone",))))


def test_many_memories_are_pinned_archived_and_restored_at_once(maya, show):
    page = press(show(maya, search="biscuit"), "Select all")
    ids = list(page.session_state["selected"])
    assert len(ids) == 4
    press(page, "Pin")
    assert all(memory.pinned for memory in maya.memories.get_many(ids))
    page.checkbox(key=f"select-{ids[0]}").check().run()
    press(page, "Archive")
    assert [m.id for m in maya.memories.get_many(ids) if m.status is Status.ARCHIVED] == ids[:1]
    press(press(show(maya, search="biscuit", status="Archived"), "Select all"), "Restore")
    assert maya.memory.get(ids[0]).status is Status.ACTIVE


def test_a_new_search_drops_the_selection(maya, show):
    page = press(show(maya), "Select all")
    page.text_input(key="search").set_value("priya").run()
    assert not page.session_state["selected"]


def test_forgetting_shows_what_will_go_and_waits_for_a_yes(maya, show, home):
    pottery = memory_of(maya, "pottery")
    page = press(show(maya, drawer=("memory", (pottery.id,))), "Forget")
    assert "This erases 1 memory, and its words in" in words_on(page)
    assert any("pottery.~~" in plain(box.label) and box.value for box in page.checkbox)
    press(page, "Cancel")
    assert maya.memory.get(pottery.id)
    press(show(maya, drawer=("forget", (pottery.id,))), "Forget for good")
    assert files_holding(home, "pottery") == []


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("I keep bees. It rains.", "[…] It rains.", ":red[~~I keep bees.~~] It rains."),
        ("All of it", "[…]", ":red[~~All of it~~]"),
        ("a " * 5000 + "bees", "a " * 5000, "… " + "a " * 12 + ":red[~~bees~~]"),
    ],
    ids=["part", "whole", "long"],
)
def test_the_preview_strikes_out_the_words_that_go(before, after, expected):
    assert plain(struck(Passage("id", "message", before, after, True, True))) == expected


def test_a_tried_question_shows_what_is_recalled_and_why_and_saves_nothing(maya, show):
    messages = len(maya.messages.select())
    page = show(maya, question="Who is my manager?", **{"try": True})
    assert "My manager at Atlas Verde is Rui." in listed(page, "found")
    assert "Shares words" in words_on(page)
    assert len(maya.messages.select()) == messages


def test_a_reflection_is_confirmed_and_a_question_is_answered_with_citations(maya, show):
    first = maya.reflections.all()[0]
    page = show(maya, tab="Reflections", **{"reflect-on": "How do I like things explained?"})
    assert "[1]" in words_on(page)
    assert "Give me an example." in words_on(page)
    page.button(key=f"confirm-{first.id}").click().run()
    assert maya.reflections.get(first.id).status == "confirmed"


def test_both_and_merge_take_the_users_wording(maya, show):
    tram, sardines = conflict_of(maya, "tram"), conflict_of(maya, "sardines")
    page = show(maya, drawer=("conflict", (tram.id,)))
    field(page.text_input, "I cycle").set_value("on rest days")
    press(page, "Save both")
    assert maya.memory.get(tram.older.id).text == "I cycle to work (on rest days)."
    assert maya.memory.get(tram.newer.id).text == "I take the tram to work (after running)."
    page = show(maya, drawer=("conflict", (sardines.id,)))
    field(page.text_area, "One memory").set_value("I eat fish but no meat.")
    assert "You merged them" in words_on(press(page, "Save the merge"))
    assert memory_of(maya, "no meat").status is Status.ACTIVE


def test_a_conflict_without_a_debate_can_have_one_now(alex, show, ollama):
    clash(alex, alex.memories.add("I drive a Fiat."), alex.memories.add("I drive a Volvo."))
    ollama.queue(
        "It came first.", "It came last.", '{"verdict": "keep", "note": 1, "reason": "It is later."}'
    )
    words = words_on(press(show(alex, tab="Conflicts"), "Debate now"))
    assert "For the newer memory" in words
    assert "Proposed: **Keep newer**" in words


def test_the_timeline_shows_the_memory_as_of_a_day(maya, show):
    def homes(days_ago):
        state = {"follow": "I live", "as-of": date.today() - timedelta(days=days_ago)}
        return [
            text for text in listed(show(maya, tab="Timeline", **state), "then") if text.startswith("I live")
        ]

    assert [homes(days) for days in (500, 350, 200, 0)] == [
        [],
        ["I live in Leeds."],
        ["I live in Porto."],
        ["I live in Lisbon."],
    ]


def test_the_now_tab_shows_people_and_plans(alex, show):
    alex.memory.retain("My sister Ana is a vet. We fly to Iceland next month.")
    page = show(alex, tab="Now")
    assert "Ana (sister)" in words_on(page) and listed(page, "coming") == ["We fly to Iceland next month."]
