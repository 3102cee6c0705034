from kairo.chat.personas import Disposition
from kairo.ui.settings.page import TABS
from tests.fake_openai import FakeOpenAI
from tests.helpers import eventually, last_system
from tests.memory_page.helpers import field, press, words_on


def test_every_tab_draws(alex, show):
    for tab in TABS:
        assert not show(alex, "settings", section=tab).error


def test_a_new_persona_speaks_in_the_chat(alex, show, ollama):
    page = press(show(alex, "settings"), "New persona")
    field(page.text_input, "Name").set_value("Coach")
    assert "tone is empty" in words_on(press(page, "Save persona"))
    field(page.text_area, "Tone").set_value("You are brisk.")
    field(page.text_input, "Mission").set_value("Get me running.")
    field(page.text_area, "Directives").set_value("Set one task.\n\nNever nag.")
    field(page.slider, "Skepticism").set_value(5)
    press(page, "Save persona").button(key="use-coach").click().run()
    assert alex.personas.current.disposition == Disposition(skepticism=5)
    assert alex.chat("Hello there").text
    assert "You are brisk. Your mission: Get me running. Set one task. Never nag." in last_system(ollama)


def test_renaming_keeps_a_persona_in_use_and_never_replaces_another(alex, show):
    alex.personas.save("Poet", "You rhyme.")
    alex.personas.choose(alex.personas.save("Coach", "You are brisk.").id)
    page = show(alex, "settings")
    page.button(key="edit-coach").click().run()
    field(page.text_input, "Name").set_value("poet")
    assert "already a persona called Poet" in words_on(press(page, "Save persona"))
    field(page.text_input, "Name").set_value("Trainer")
    press(page, "Save persona")
    assert {p.name: p.tone for p in alex.personas.all() if not p.built_in} == {
        "Poet": "You rhyme.",
        "Trainer": "You are brisk.",
    }
    assert alex.personas.current.name == "Trainer"


def test_a_built_in_persona_is_copied_with_its_job_and_the_copy_deleted(alex, show):
    page = show(alex, "settings")
    page.button(key="copy-support").click().run()
    press(page, "Save persona")
    assert alex.personas.get("My support").role == "support"
    press(page, "Delete this persona")
    assert all(persona.built_in for persona in alex.personas.all())


def test_the_chat_model_is_switched(alex, kairo, show):
    page = show(alex, "settings", section="Model")
    assert "Choose a model first" in words_on(press(page, "Switch model"))
    field(page.selectbox, "Switch to").set_value("qwen3:4b-instruct")
    press(page, "Switch model")
    assert kairo.ollama.state().model == "qwen3:4b-instruct"
    field(page.text_input, "Or type a name").set_value(" scripted ")
    press(page, "Switch model")
    eventually(lambda: kairo.ollama.state().model == "scripted")


def test_an_openai_compatible_servers_models_are_offered(ollama, monkeypatch, request, show):
    with FakeOpenAI(models=["first", "second"], owner="vllm") as server:
        monkeypatch.setenv("KAIRO_OPENAI_URL", server.url)
        monkeypatch.delenv("KAIRO_MODEL")
        kairo = request.getfixturevalue("kairo")
        page = show(kairo.user("alex"), "settings", section="Model")
        assert field(page.selectbox, "Switch to").options == ["first", "second"]
        assert "leave this computer" not in words_on(page)
        field(page.selectbox, "Switch to").set_value("second")
        press(page, "Switch model")
        assert kairo.server.state().model == "second"


def test_the_chat_says_when_messages_leave_this_computer(ollama, monkeypatch, request, show):
    monkeypatch.setenv("KAIRO_OPENAI_URL", "https://me:hunter2@box.example/v1")  # Drawing contacts nobody.
    words = words_on(show(request.getfixturevalue("kairo").user("alex"), "chat"))
    assert "Messages leave this computer" in words and "box.example" in words and "hunter2" not in words
