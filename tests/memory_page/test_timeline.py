import itertools
from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from kairo.conflicts.graph import replacements
from kairo.conflicts.records import ConflictKind
from kairo.memory.curating.timeline import CANDIDATES, candidates, timeline
from kairo.memory.records import Kind, Memory, Slot, Status
from tests.memory_page.helpers import clash

START = datetime(2024, 1, 1, tzinfo=UTC)


def on(day):
    return START + timedelta(days=day)


def whole(user, search=""):
    found = candidates(user.memories, search)
    return timeline(found, replacements(user.memories, [memory.id for memory in found]))


def texts(track):
    return [span.memory.text for span in track.spans]


def test_each_home_ends_where_the_next_begins(maya):
    shown = whole(maya)
    homes = next(track for track in shown.tracks if "I live in Porto." in texts(track))
    assert texts(homes) == ["I live in Leeds.", "I live in Porto.", "I live in Lisbon."]
    assert [span.end for span in homes.spans] == [homes.spans[1].start, homes.spans[2].start, None]
    assert {span.lane for span in homes.spans} == {0}
    assert "I hiked in Sintra with Jonas." in [event.text for event in shown.events]
    assert [track.changed for track in shown.tracks] == sorted(
        (t.changed for t in shown.tracks), reverse=True
    )


def test_a_search_brings_the_values_before_and_after(maya):
    assert ["I work at Northlight.", "I work at Atlas Verde."] in map(texts, whole(maya, "northlight").tracks)


def test_a_replacement_joins_memories_that_have_no_attribute(alex):
    old, new = (alex.memories.add(f"The gate code is {n}.", said_at=on(n), slot=Slot()) for n in (1, 9))
    alex.conflicts.resolve(clash(alex, old, new).id, "newer")
    assert [texts(track) for track in whole(alex).tracks] == [[old.text, new.text]]


def test_a_corrected_value_never_held(alex):
    wrong = alex.memories.add("I live in Gent.", said_at=on(0))
    right = alex.memories.add("I live in Genk.", said_at=on(1))
    alex.conflicts.resolve(clash(alex, wrong, right, ConflictKind.CORRECTION).id, "newer")
    assert [texts(track) for track in whole(alex).tracks] == [[right.text]]


def test_other_peoples_values_have_their_own_tracks(alex):
    alex.memories.add("I live in Ghent.")
    alex.memories.add("My sister lives in Oslo.")
    assert sorted(track.label.startswith("Sister") for track in whole(alex).tracks) == [False, True]


def test_an_old_change_is_not_crowded_out_by_newer_memories(alex):
    old, new = (
        alex.memories.add(f"I live in {town}.", said_at=on(n)) for n, town in enumerate(("Ghent", "Oslo"))
    )
    alex.conflicts.resolve(clash(alex, old, new).id, "newer")
    for number in range(CANDIDATES + 20):
        alex.memories.add(f"Shelf {number} holds maps.", slot=Slot())
    assert len(candidates(alex.memories)) == CANDIDATES + 2
    assert texts(whole(alex).tracks[0]) == [old.text, new.text]


@given(st.lists(st.tuples(st.integers(0, 30), st.none() | st.integers(0, 9)), max_size=12))
def test_spans_in_one_lane_never_overlap(intervals):
    memories = [
        Memory(
            *(str(number), "I live here.", Kind.SEMANTIC),
            *(Status.ACTIVE if days is None else Status.SUPERSEDED, 0.8, on(start), on(start)),
            slot=Slot("user", "residence", "here"),
            valid_until=None if days is None else on(start + days),
        )
        for number, (start, days) in enumerate(intervals)
    ]
    spans = [span for track in timeline(memories).tracks for span in track.spans]
    assert bool(spans) == any(days != 0 for _, days in intervals)
    for earlier, later in itertools.combinations(spans, 2):
        assert earlier.lane != later.lane or (earlier.end and earlier.end <= later.start)
