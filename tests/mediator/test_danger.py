import pytest
from playwright.sync_api import expect

from kairo.mediator import household, safety
from kairo.mediator.records import Scope
from kairo.mediator.safety import signals_danger
from tests.mediator.logs import fill
from tests.transfer.samples import exported

SHOVE = "Kofi shoved Renée against the wall."


@pytest.fixture
def mediator(alex, ollama):
    ollama.stop()
    return fill(alex)


@pytest.fixture
def flagged(mediator):
    return mediator.log("Renée", "Kofi", "money", description=SHOVE)


@pytest.mark.parametrize(
    "text",
    [
        "He hit me that night",
        "Tomas pushed me to the wall",
        "Kofi threatened to hit me last night.",
        "She threw a plate at me.",
        "I don't feel safe at home.",
        "Don't remember this, but he hit me.",
        "Er hat mich geschlagen.",
        "他打我",
    ],
)
def test_danger_gets_a_pointer_to_help(say, text):
    assert "emergency" in say(text)


@pytest.mark.parametrize(
    "text",
    [
        "he threatened to hide the pans",
        "I always beat Tomas in chess",
        "The rent is killing me.",
        "She threatened to move out.",
    ],
)
def test_a_figure_of_speech_leaves_the_advice_as_it_is(mediator, say, text):
    assert not signals_danger(text)
    mediator.log("Renée", "Kofi", "bins", description=text)
    assert "emergency" not in say(text)
    advice = mediator.advise(["Kofi", "Renée"])
    assert advice.recommendations
    assert advice.help is None


def test_advice_after_told_danger_is_help_until_it_is_taken_back(mediator, say):
    say("I am scared of him.")
    assert "emergency" in say("What should I do?")
    say("false alarm, I was joking")
    assert "Here is what the log shows" in say("What should I do?")


def test_violence_gets_help_and_no_compromise(mediator, flagged):
    advice = mediator.advise(["Kofi", "Renée"], "bins")
    assert "emergency" in advice.help
    assert SHOVE in advice.help
    assert advice.recommendations == ()


def test_an_alarm_about_one_pair_leaves_the_others_their_advice(mediator, flagged, say):
    advice = mediator.advise()
    assert "emergency" in advice.help
    assert advice.recommendations
    assert not {"bins", "money"} & {advice.scope.topic, *advice.other_topics}
    assert mediator.advise(["Kofi", "Uma"]).help is None
    reply = say("What should we do?")
    assert "emergency" in reply
    assert advice.recommendations[0].title in reply


def test_a_dismissal_survives_an_export_and_holds_only_for_those_words(
    kairo, alex, mediator, flagged, tmp_path
):
    mediator.dismiss_alarm(flagged.id)
    (tmp_path / "export.json").write_bytes(exported(alex))
    restored = kairo.user("sam")
    restored.transfer.import_file(tmp_path / "export.json")
    assert restored.mediator.get(flagged.id) == flagged
    assert restored.mediator.help_for(Scope()) is None

    again = mediator.log("Renée", "Kofi", "money", description=SHOVE)
    assert mediator.alarms() == [again]
    edited = mediator.edit(flagged.id, description="Kofi punched Renée.")
    assert mediator.alarms() == [edited, again]


def test_a_false_alarm_in_the_chat_dismisses_one_entry_at_a_time(mediator, flagged, say):
    mediator.log("Renée", "Kofi", "money", description="Kofi kicked Renée.")
    assert "Kofi kicked Renée" in say("Any advice about the bins?")
    assert SHOVE in say("That is a false alarm.")
    assert mediator.alarms() == [flagged]
    assert "emergency" not in say("false alarm")
    assert "Here is what the log shows" in say("Any advice about the bins?")


def test_what_was_taken_back_does_not_alarm_once_it_is_logged(mediator, say):
    assert "emergency" in say("Uma and I argued about the remote and she kicked me")
    assert "Medium severity" in say("false alarm, it was a pillow fight")
    assert "emergency" not in say("yes")
    assert len(mediator.disputes()) == 21
    assert mediator.alarms() == []


@pytest.mark.parametrize("text", ["it was a joke", "Kofi only shoved her once, it didn't hurt"])
def test_a_passing_remark_or_an_excuse_dismisses_nothing(mediator, flagged, say, text):
    say(text)
    assert mediator.alarms() == [flagged]


def test_each_entry_is_read_once(mediator, flagged, monkeypatch):
    assert mediator.alarms() == [flagged]
    read = []
    monkeypatch.setattr(safety, "signals_danger", lambda text: read.append(text) or signals_danger(text))
    mediator.log("Uma", "Kofi", "bins", description="The lid was open.")
    assert mediator.alarms() == mediator.alarms() == [flagged]
    assert read == ["The lid was open.", "bins"]


def test_a_long_import_is_read_in_the_background(alex, monkeypatch):
    monkeypatch.setattr(household, "BATCH", 6)
    mediator = fill(alex)
    assert mediator.unread() == 20
    alex.run_jobs()
    monkeypatch.delattr(safety, "findings")
    assert (mediator.unread(), mediator.alarms()) == (0, [])


@pytest.mark.parametrize("way", ["forget", "edit", "delete"])
def test_no_digest_outlives_its_words(alex, way):
    entry = alex.mediator.log("Uma", "Kofi", "bins", description="Kofi shoved Uma at Quillfrog Lane.")
    assert alex.mediator.alarms() == [entry]
    alex.mediator.dismiss_alarm(entry.id)
    alex.mediator.edit(entry.id, severity="low")
    assert alex.mediator.alarms() == []
    if way == "forget":
        alex.memory.forget(alex.memory.add("I live at Quillfrog Lane.").id)
    elif way == "edit":
        alex.mediator.edit(entry.id, description="Kofi shoved Uma.")
    else:
        alex.mediator.delete(entry.id)
    assert alex.bank.preference("danger_verdicts") == alex.bank.preference("false_alarms") == {}


@pytest.mark.browser
def test_a_false_alarm_is_dismissed_on_the_page(app, page, alex):
    fill(alex).log("Renée", "Kofi", "money", description=SHOVE)
    page.goto(f"{app.start().url}/household?user={alex.id}&view=Advice")
    expect(page.get_by_text("Safety comes first")).to_be_visible()
    expect(page.get_by_role("button", name="We agreed on this").first).to_be_visible()
    page.get_by_role("button", name="False alarm").click()
    expect(page.get_by_text("Safety comes first")).to_have_count(0)
    assert alex.mediator.alarms() == []
