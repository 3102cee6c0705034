from datetime import timedelta

from kairo.inputs import moment


def texts(memories):
    return [memory.text for memory in memories]


def test_a_subject_has_a_state_that_follows_every_change(kairo, alex):
    kairo.scorer.enabled = False
    soon = moment() + timedelta(days=20)
    for days, text in enumerate(
        [
            f"We fly to Iceland on {soon.day} {soon:%B}.",
            "I booked the hotel in Iceland.",
            "I still need to find a car for Iceland.",
            "I still need to book a hotel in Iceland.",
            "Ana lives in Porto.",
            "My sister Ana is a vet.",
        ]
    ):
        alex.memory.retain(text, at=moment() - timedelta(days=days))
    iceland, *_, ana = alex.views.subjects()
    assert (iceland.name, ana.name, ana.is_someone) == ("Iceland", "Ana (sister)", True)
    state = alex.views.state(iceland)
    assert texts(state.decided) == ["I booked the hotel in Iceland."]
    assert texts(state.open) == ["I still need to find a car for Iceland."]
    assert (
        [each.first for each in alex.views.coming_up()]
        == [each.first for each in state.coming]
        == [soon.date()]
    )

    porto, vet = alex.views.state(ana).holds
    alex.memory.edit(porto.id, "Ana lives in Braga.")
    alex.memory.forget(vet.id)
    alex.memory.archive(state.coming[0].memory.id)
    [ana] = [subject for subject in alex.views.subjects() if subject.name.startswith("Ana")]
    assert texts(alex.views.state(ana).holds) == ["Ana lives in Braga."] and alex.views.coming_up() == []
