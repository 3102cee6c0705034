from datetime import timedelta

import pytest

from kairo.inputs import moment
from kairo.memory.curating.ageing import vitality

NOW = moment()
LONG_AGO = NOW - timedelta(days=400)


def age(user):
    """A bank ages as far as its history goes, and a detail gets its full time after it arrives."""
    user.memory.age(LONG_AGO)
    user.memory.retain("Good morning!", at=NOW)
    return user.memory.age(NOW)


@pytest.mark.parametrize("text", ["I sold my old bike this morning.", "I'm going to a concert next Friday."])
def test_a_passing_detail_or_a_lapsed_plan_fades_and_is_archived_not_deleted(alex, text):
    [memory] = alex.memory.retain(text, at=LONG_AGO)
    assert (
        vitality(memory, NOW) < vitality(memory, LONG_AGO + timedelta(days=20)) < vitality(memory, LONG_AGO)
    )
    assert [archived.id for archived in age(alex)] == [memory.id]
    assert [kept.status for kept in alex.memory.all()] == ["archived"]
    alex.memory.restore(memory.id)
    assert age(alex) == []


@pytest.mark.parametrize(
    "text",
    ["My name is Alex.", "I'm allergic to sesame.", "I was diagnosed with asthma yesterday.", "I keep bees."],
)
def test_identity_health_and_standing_facts_never_fade(alex, text):
    [memory] = alex.memory.retain(text, at=LONG_AGO)
    assert vitality(memory, NOW) == 1
    assert age(alex) == []


@pytest.mark.parametrize("action", ["pin", "confirm"])
def test_a_pinned_or_confirmed_detail_never_fades(alex, action):
    [memory] = alex.memory.retain("I sold my old bike this morning.", at=LONG_AGO)
    getattr(alex.memory, action)(memory.id)
    assert age(alex) == []
