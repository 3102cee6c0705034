import pytest

from kairo import Kairo, KairoError, Settings
from kairo.chat.personas import Disposition
from tests.helpers import last_system


def test_a_users_own_persona_shapes_the_prompt_and_is_theirs_alone(kairo, alex, ollama):
    alex.personas.save(
        "Sea Captain",
        "Talk like a {sailor}.",
        mission="Reach port.",
        directives=["Mind the tide."],
        disposition=Disposition(skepticism=5),
    )
    alex.chat("Hello", persona="sea captain").wait()
    assert all(
        part in last_system(ollama) for part in ("{sailor}", "Reach port.", "Mind the tide.", "lack evidence")
    )
    with pytest.raises(KairoError, match="no persona"):
        kairo.user("sam").chat("Hello", persona="sea captain")
    alex.personas.delete("Sea Captain")
    assert alex.personas.current.id == "friendly"


@pytest.mark.parametrize(
    ("action", "words"),
    [
        (lambda personas: personas.save("Funny", "Be dull."), "built-in"),
        (lambda personas: personas.delete("funny"), "built-in"),
        (lambda personas: personas.save("Mute", " "), "tone is empty"),
        (lambda personas: personas.save("Long", "a" * 401), "limit is 400"),
        (lambda personas: personas.save("Odd", "Be odd.", role="judge"), "role"),
        (lambda personas: Disposition(patience=6), "1 to 5"),
    ],
)
def test_a_bad_persona_is_refused(alex, action, words):
    with pytest.raises(KairoError, match=words):
        action(alex.personas)


def test_names_match_after_trimming_case_folding_and_normalising(kairo, home):
    assert kairo.user(" Zoe\u0308 ").id == kairo.user("ZOË").id != kairo.user("Zoe").id
    assert kairo.user("../../etc").bank.folder.parent == home / "banks"
    assert home.stat().st_mode & 0o777 == 0o700
    for name in ("", "a" * 65, "a\nb"):
        with pytest.raises(KairoError, match="user name"):
            kairo.user(name)


def test_a_bad_setting_is_named(monkeypatch):
    assert Settings.from_env({"KAIRO_PORT": " 9000 "}).port == 9000
    monkeypatch.setenv("KAIRO_PORT", "eighty")
    with pytest.raises(KairoError, match="KAIRO_PORT must be a whole number"):
        Kairo.open()
