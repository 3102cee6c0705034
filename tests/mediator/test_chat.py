import pytest
from playwright.sync_api import expect

from tests.browser import choose_persona, enter, go_to, send
from tests.helpers import reply_with
from tests.mediator.logs import as_csv, fill


def test_a_dispute_is_logged_only_after_a_yes(alex, say):
    assert "Shall I log this dispute?" in say("Uma and Kofi argued about the dishes yesterday.")
    assert alex.mediator.disputes() == []
    assert "High severity" in say("It was severe.")
    assert say("Yes.").startswith("Logged.")
    assert [(d.people, d.topic, d.severity) for d in alex.mediator.disputes()] == [
        (("Kofi", "Uma"), "dishes", "high")
    ]


def test_a_no_logs_nothing(alex, say):
    say("Uma and Kofi argued about the dishes.")
    assert "not logged" in say("No thanks.")
    assert alex.mediator.disputes() == []


def test_two_speakers_keep_their_claims_and_make_a_dispute(kairo, alex, say):
    assert "Ines and Tomas" in say('Ines: "I need quiet after ten." Tomas: "I drum at eleven."')
    kairo.wait_until_idle()
    assert [(m.speaker, m.status) for m in alex.memory.all()] == [("Ines", "active"), ("Tomas", "active")]
    assert alex.conflicts.all() == []


def test_the_model_cannot_add_counts_or_motives_to_advice(alex, ollama, say):
    fill(alex)
    reply_with(ollama, "You argued 40 times. Kofi does it on purpose to annoy you.")
    advice = say("What should we do about the bins?")
    assert "8 of" in advice
    assert "40" not in advice
    assert "on purpose" not in advice


def title_in(reply):
    return reply.split("**")[1].rstrip(".")


def test_what_else_gives_a_step_that_has_not_been_proposed(alex, say):
    fill(alex)
    asked = ("What should we do about the bins?", "What else can we do?", "What else should we try?")
    titles = [each.title for each in alex.mediator.advise(topic="bins").recommendations]
    assert [title_in(say(text)) for text in asked] == titles


def test_that_did_not_work_means_the_step_proposed_and_not_one_that_the_model_named(alex, ollama, say):
    fill(alex)
    proposed = title_in(say("What should we do about the bins?"))
    assert f"I marked “{proposed}” as failed" in say("That didn't work.")
    reply_with(ollama, "I like the sound of **Trade jobs.**")
    assert "Trade jobs" in say("Nice weather today.")
    say("That didn't work.")
    assert [outcome.agreement.text for outcome in alex.mediator.agreements()] == [proposed]


def test_advice_and_counts_come_with_ollama_down(alex, ollama, say):
    fill(alex)
    ollama.stop()
    assert "Thursday" in say("When do we argue most?")
    assert "Here is what the log shows" in say("Any advice about the bins?")


@pytest.mark.browser
def test_from_a_sentence_and_a_file_to_patterns_and_an_agreement(app, page, tmp_path):
    enter(page, app.start(), "alex")
    choose_persona(page, "Mediator")
    send(page, "Uma and Kofi argued about the dishes yesterday.")
    page.get_by_role("button", name="Log it", exact=True).click()
    expect(page.get_by_text("On the Household page")).to_be_visible()

    go_to(page, "Household")
    expect(page.get_by_text("1 dispute, the latest first")).to_be_visible()
    page.get_by_role("tab", name="Import").click()
    (tmp_path / "log.csv").write_bytes(as_csv(delimiter=";").encode("cp1252"))
    page.locator("input[type=file]").set_input_files(tmp_path / "log.csv")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("Imported 20 disputes.")).to_be_visible()

    page.get_by_role("tab", name="Patterns").click()
    expect(page.get_by_text("8 of 8 disputes about bins").first).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(3)

    page.get_by_role("tab", name="Advice").click()
    page.get_by_role("button", name="We agreed on this").first.click()
    expect(page.get_by_text("Recorded under Agreements.")).to_be_visible()
    page.get_by_role("tab", name="Agreements").click()
    expect(page.get_by_text("It is too early to tell").last).to_be_visible()


@pytest.mark.browser
def test_a_new_name_stays_in_the_form_after_tab_or_a_click(app, page, alex):
    alex.mediator.log("Uma", "<b>Kofi", "dishes")
    page.goto(f"{app.start().url}/household?user={alex.id}")
    page.get_by_role("button", name="Log a dispute").click()
    form = page.get_by_role("dialog")
    first = form.get_by_label("First person")
    first.press_sequentially("Ragnhild")
    assert first.evaluate("box => [...box.list.options].map(option => option.value)") == ["<b>Kofi", "Uma"]
    first.press("Tab")
    page.keyboard.type("uma")
    form.get_by_label("Topic").press_sequentially("parking")
    form.get_by_role("button", name="Save").click()
    expect(page.get_by_text("2 disputes, the latest first")).to_be_visible()
    assert alex.mediator.disputes(topic="parking")[0].people == ("Ragnhild", "Uma")


@pytest.mark.browser
def test_a_draft_is_changed_and_its_entry_edited_and_deleted(app, page, alex):
    page.goto(f"{app.start().url}/?user={alex.id}")
    choose_persona(page, "Mediator")
    send(page, "Uma and Kofi argued about the dishes yesterday.")
    page.get_by_role("button", name="Change", exact=True).click()
    form = page.get_by_role("dialog", name="dispute")
    form.get_by_label("Topic").fill("parking")
    alex.memory.add("I keep bees.")  # What is learned meanwhile must not close the form.
    page.wait_for_timeout(2000)
    form.get_by_role("button", name="Save").click()
    expect(page.get_by_text("On the Household page: Uma and Kofi, parking")).to_be_visible()

    go_to(page, "Household")
    page.get_by_role("button", name="Edit").click()
    form.get_by_label("Second person").fill("uma")
    form.get_by_role("button", name="Save").click()
    expect(form.get_by_text("needs two different people")).to_be_visible()
    form.get_by_label("Second person").fill("Lou")
    form.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert [dispute.people for dispute in alex.mediator.disputes()] == [("Lou", "Uma")]

    page.get_by_role("button", name="Edit").click()
    form.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete this dispute").click()
    expect(page.get_by_text("Nothing is logged yet.")).to_be_visible()

    page.get_by_role("tab", name="Agreements").click()
    page.get_by_label("What did you agree?").fill("Lou parks in the street")
    page.get_by_role("button", name="Record agreement").click()
    expect(page.get_by_text("It is too early to tell")).to_be_visible()
