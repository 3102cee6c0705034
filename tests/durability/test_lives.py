from tests.durability.machine import live


def test_no_mix_of_steps_harms_other_text_or_brings_back_what_was_forgotten(kairo):
    assert live(kairo, lives=5, steps=20)["forgotten"]
