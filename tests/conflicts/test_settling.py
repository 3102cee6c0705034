import json
from datetime import timedelta

import pytest
from click.testing import CliRunner

from kairo.cli import main
from kairo.errors import InvalidInputError, ModelUnavailableError
from kairo.inputs import moment
from tests.fake_ollama import Script
from tests.helpers import replies

MONTH_AGO = moment() - timedelta(days=30)


@pytest.fixture
def conflict(alex):
    alex.memory.retain("I live in Ghent.", at=MONTH_AGO)
    alex.memory.retain("I live in Porto.")
    [found] = alex.conflicts.all()
    return found


def state(user):
    return [(memory.text, memory.status) for memory in user.memory.all()]


def judge(ollama, verdict):
    ollama.queue(
        "It was said first.",
        "It was said last.",
        json.dumps(verdict) if isinstance(verdict, dict) else verdict,
    )


def test_now_gives_the_new_city_and_before_the_old(alex):
    alex.memory.retain("I live in Ghent.", at=MONTH_AGO)
    alex.memory.retain("I moved to Porto.")
    assert [found.text for found in alex.memory.recall("Where do I live?")] == ["I moved to Porto."]
    assert any("Ghent" in found.text for found in alex.memory.recall("Where did I live before?"))


def test_a_replaced_value_does_not_return_through_its_message(alex, ollama):
    alex.memory.retain("Rent is 700.", at=MONTH_AGO)
    alex.memory.retain("Rent went up to 760.")
    assert alex.chat("How much is my rent?").text
    prompt = "\n".join(message["content"] for message in replies(ollama)[-1]["messages"])
    assert "760" in prompt
    assert all("no longer true" in line for line in prompt.splitlines() if "700" in line)


@pytest.mark.parametrize(
    ("choice", "wording", "current"),
    [
        ("newer", {}, ["I live in Porto."]),
        ("older", {}, ["I live in Ghent."]),
        (
            "both",
            {"older_when": "in summer", "newer_when": "in winter"},
            ["I live in Ghent (in summer).", "I live in Porto (in winter)."],
        ),
        ("merge", {"text": "I live in Ghent and in Porto."}, ["I live in Ghent and in Porto."]),
    ],
)
def test_each_choice_takes_effect_and_can_be_undone(alex, conflict, choice, wording, current):
    before = state(alex)
    assert alex.conflicts.resolve(conflict.id, choice, **wording).status == "settled"
    assert [text for text, status in state(alex) if status == "active"] == current
    assert alex.conflicts.undo(conflict.id).status == "open"
    assert state(alex) == before


def test_an_undone_update_does_not_settle_itself_again(alex):
    alex.memory.retain("I live in Ghent.", at=MONTH_AGO)
    alex.memory.retain("I moved to Porto.")
    alex.conflicts.undo(alex.conflicts.all()[0].id)
    alex.conflicts.scan()
    assert [conflict.status for conflict in alex.conflicts.all()] == ["open"]


def test_forgetting_the_middle_of_three_homes_keeps_the_first_outdated(alex):
    alex.memory.retain("I live in Ghent.", at=MONTH_AGO)
    [porto] = alex.memory.retain("I moved to Porto.", at=MONTH_AGO + timedelta(days=10))
    alex.memory.retain("I moved to Riga.")
    alex.memory.forget(porto.id)
    assert state(alex) == [("I live in Ghent.", "superseded"), ("I moved to Riga.", "active")]


def test_moving_back_makes_the_first_city_current_again(alex):
    alex.memory.retain("I live in Ghent.", at=MONTH_AGO)
    alex.memory.retain("I moved to Porto.", at=MONTH_AGO + timedelta(days=10))
    alex.memory.retain("I moved back to Ghent.")
    assert ["Ghent" in text for text, status in state(alex) if status == "active"] == [True]


def test_a_bad_choice_is_named_and_changes_nothing(alex, conflict):
    before = state(alex)
    for choice, wording in (("neither", {}), ("newer", {"text": "x"}), ("merge", {"text": " "})):
        with pytest.raises(InvalidInputError):
            alex.conflicts.resolve(conflict.id, choice, **wording)
    with pytest.raises(InvalidInputError, match="nothing to undo"):
        alex.conflicts.undo(conflict.id)
    assert state(alex) == before


def test_a_debate_runs_in_the_background_and_only_proposes(kairo, alex, ollama, conflict):
    before = state(alex)
    judge(ollama, {"verdict": "keep", "note": 1, "reason": "It is the latest."})
    kairo.wait_until_idle()
    debated = alex.conflicts.get(conflict.id)
    assert [turn.speaker for turn in debated.transcript] == ["older", "newer", "judge"]
    assert (debated.proposal.choice, debated.status) == ("newer", "open")
    assert state(alex) == before


@pytest.mark.parametrize(
    "verdict",
    [
        {"verdict": "keep", "note": 8, "reason": "Eight."},
        {"verdict": "merge", "text": "I live in Madrid.", "reason": "Halfway."},
        {"verdict": "merge", "text": "I live in Ghent.", "reason": "One side only."},
        "I cannot decide.",
        Script(pieces=['{"verdict": "keep", "note": 1, "reason": "cut"}'], done_reason="length"),
    ],
)
def test_a_verdict_that_the_sources_do_not_back_is_dropped(alex, ollama, conflict, verdict):
    before = state(alex)
    judge(ollama, verdict)
    debated = alex.conflicts.debate(conflict.id)
    assert debated.proposal is None
    assert debated.debate_problem
    assert state(alex) == before


def test_a_debate_that_dies_changes_nothing(alex, ollama, conflict):
    ollama.queue("It was said first.", Script(pieces=["It "], die=True))
    with pytest.raises(ModelUnavailableError):
        alex.conflicts.debate(conflict.id)
    assert alex.conflicts.get(conflict.id) == conflict


def test_the_chat_asks_once_and_only_when_it_matters(alex, conflict):
    asked = []
    for text in ("What is a prime number?", "Where do I live?", "Which city do I live in?"):
        reply = alex.chat(text)
        assert reply.text
        asked.append(len(alex.conflicts.asked_at(reply.message)))
    assert asked == [0, 1, 0]


def test_conflicts_are_paged_with_the_latest_first(alex, conflict):
    alex.memory.retain("I'm vegetarian.", at=MONTH_AGO)
    alex.memory.retain("I had a ribeye steak last night.")
    first, total = alex.conflicts.page(waiting=True, limit=1)
    assert (first[0].older.text, total) == ("I'm vegetarian.", 2)
    alex.conflicts.resolve(conflict.id, "newer")
    assert [settled.id for settled in alex.conflicts.page(waiting=False, limit=5)[0]] == [conflict.id]


def test_the_command_line_lists_settles_and_undoes(alex, conflict):
    def run(*arguments):
        result = CliRunner().invoke(main, ["conflicts", *arguments, "--user", "alex", "--json"])
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    assert [listed["status"] for listed in run()] == ["open"]
    assert run("resolve", conflict.id, "older")["status"] == "settled"
    assert run("undo", conflict.id)["status"] == "open"
    assert run("scan") == []


def test_undoing_a_merge_keeps_its_edit_in_the_archive(alex, conflict):
    merged = alex.conflicts.resolve(conflict.id, "merge").resolution.merged
    alex.memory.edit(merged.id, "I winter in Porto and summer in Ghent.")
    alex.conflicts.undo(conflict.id)
    assert state(alex) == [
        ("I live in Ghent.", "active"),
        ("I live in Porto.", "active"),
        ("I winter in Porto and summer in Ghent.", "archived"),
    ]


def test_the_loser_can_be_restored_once_the_winner_is_forgotten(alex, conflict):
    alex.conflicts.resolve(conflict.id, "newer")
    with pytest.raises(InvalidInputError, match="Undo their conflict"):
        alex.memory.restore(conflict.older.id)
    alex.memory.forget(conflict.newer.id)
    assert state(alex) == [("I live in Ghent.", "superseded")]
    assert alex.memory.restore(conflict.older.id).valid_until is None
    assert [found.text for found in alex.memory.recall("Where do I live?")] == ["I live in Ghent."]


def test_forgetting_half_of_a_merge_that_is_kept_takes_that_half_out_of_it(alex, conflict):
    merged = alex.conflicts.resolve(conflict.id, "merge").resolution.merged
    alex.memory.confirm(merged.id)
    alex.memory.forget(conflict.older.id)
    assert "Ghent" not in str(state(alex))
    assert ("I live in Porto.", "active") in state(alex)
