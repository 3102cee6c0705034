"""Small runs of benchmarks/durability.py: real processes, really killed."""

from benchmarks import durability, kills


def test_a_kill_in_each_activity_loses_nothing_and_leaves_no_forget_half_done(ollama):
    result = kills.kills(len(kills.KILL_WITHIN), ollama)
    assert result.pop("Kills") and result.pop("Messages acknowledged") and result.pop("Forgets acknowledged")
    assert set(result.values()) == {0}, result


def test_app_and_two_commands_write_at_once_and_each_recalls_every_write(ollama, tmp_path):
    assert durability.writers(4, tmp_path) == {"Writes": 12, "Recalls": 36, "Missed": 0}


def test_twenty_users_chat_at_once_within_256_files_and_nothing_crosses(ollama, tmp_path):
    result = durability.crowd(20, 24, tmp_path, ollama)
    assert (result["Missed"], result["Warnings"], result["Crossed"]) == (0, 0, 0)
