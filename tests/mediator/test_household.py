from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.disputes import random_log
from kairo.chat.personas import Disposition
from kairo.errors import InvalidInputError
from kairo.mediator.significance import analyse, holm
from tests.helpers import files_holding
from tests.mediator.logs import THURSDAY, fill

LAST = (THURSDAY + timedelta(weeks=7)).astimezone()


@pytest.fixture
def mediator(alex, ollama):
    ollama.stop()  # None of this needs the model.
    return fill(alex)


def first_action(mediator, persona=None, now=LAST):
    return mediator.advise(topic="bins", persona=persona, now=now).recommendations[0].action


def test_an_entry_is_backdated_edited_recalled_and_deleted(alex, home):
    dispute = alex.mediator.log(
        "Uma", "Kofi", "parking", at=date(2026, 3, 1), other_side="The quillfrog van was first."
    )
    assert alex.mediator.edit(dispute.id, severity="HIGH").severity == "high"
    assert "quillfrog" in alex.memory.recall("What did Uma and Kofi argue about?")[0].text
    assert alex.conflicts.all() == []
    alex.mediator.delete(dispute.id)
    assert alex.memory.recall("parking dispute") == []
    assert files_holding(home, "quillfrog") == []


@pytest.mark.parametrize(
    "changes",
    [
        {"person_b": "uma"},
        {"topic": " "},
        {"severity": "purple"},
        {"at": date(2999, 1, 1)},
        {"context": "x" * 50_000},
    ],
)
def test_a_bad_entry_is_refused(alex, changes):
    with pytest.raises(InvalidInputError):
        alex.mediator.log(**{"person_a": "Uma", "person_b": "Kofi", "topic": "bins"} | changes)
    assert alex.mediator.disputes() == []


def test_patterns_are_tested_and_counts_are_kept_apart(mediator):
    report = mediator.patterns()
    assert {(f.scope.topic, f.value, f.count, f.total) for f in report.patterns} == {
        ("bins", "Thursday", 8, 8),
        ("television", "night", 8, 8),
        ("", "guests", 4, 20),
    }
    assert all(f.p < 0.05 and len(f.disputes) == f.count for f in report.patterns)
    assert any(f.text.startswith("Kofi is in 16 of") and f.p is None for f in report.counts)


def test_a_few_entries_give_no_pattern(alex):
    for week in range(3):
        alex.mediator.log("Uma", "Kofi", "bins", at=THURSDAY + timedelta(weeks=week))
    assert alex.mediator.patterns().patterns == ()


def test_random_logs_seldom_show_a_pattern():
    assert sum(bool(analyse(random_log(seed)).patterns) for seed in range(25)) <= 2


@given(st.lists(st.floats(0, 1), max_size=20))
def test_the_correction_only_raises_a_chance_and_keeps_the_order(chances):
    pairs = sorted(zip(chances, holm(chances), strict=True))
    assert all(chance <= corrected <= 1 for chance, corrected in pairs)
    assert [corrected for _, corrected in pairs] == sorted(corrected for _, corrected in pairs)


def test_the_day_before_brings_a_warning(mediator):
    [warning] = mediator.warnings(LAST + timedelta(days=6))
    assert warning.text == "Tomorrow is Thursday, when 8 of your 8 disputes about bins began."
    assert mediator.warnings(LAST + timedelta(days=3)) == []


def test_advice_cites_counts_and_what_is_remembered(alex, mediator):
    alex.memory.add("Kofi works a late shift on Thursdays.")
    advice = mediator.advise(["kofi", "renée"], now=LAST)
    assert advice.scope.topic == "bins"
    assert any("8 of" in finding.text and "Thursday" in finding.text for finding in advice.evidence)
    assert advice.remembered == ("Kofi works a late shift on Thursdays.",)


def test_dispositions_and_directives_change_the_first_recommendation(alex, mediator):
    plain = replace(alex.personas.get("mediator"), mission="", directives=())
    gentle = replace(plain, disposition=Disposition(empathy=5, assertiveness=1, objectivity=1, patience=5))
    firm = replace(plain, disposition=Disposition(empathy=1, assertiveness=5, objectivity=5, patience=1))
    assert first_action(mediator, gentle) != first_action(mediator, firm)
    assert first_action(mediator, replace(gentle, directives=("Always suggest a rota.",))) == "rota"
    banned = mediator.advise(
        topic="bins", persona=replace(firm, directives=("Never suggest a rota.",)), now=LAST
    )
    assert "rota" not in [recommendation.action for recommendation in banned.recommendations]


def test_a_failed_agreement_is_not_proposed_again(mediator):
    action = first_action(mediator)
    mediator.agree("We try this.", topic="bins", at=THURSDAY + timedelta(weeks=3, days=1), action=action)
    assert [outcome.verdict for outcome in mediator.agreements(LAST + timedelta(days=1))] == ["failed"]
    advice = mediator.advise(topic="bins", now=LAST + timedelta(days=1))
    assert action not in [recommendation.action for recommendation in advice.recommendations]
    assert "tried and failed" in advice.set_aside[0]


def test_an_agreement_works_when_disputes_fall(mediator):
    mediator.agree("Kofi takes the bins out on Wednesdays.", topic="bins", at=LAST + timedelta(days=1))
    verdicts = [mediator.agreements(LAST + timedelta(days=days))[0].verdict for days in (5, 30)]
    assert verdicts == ["too early", "working"]


def test_format_1_knows_its_edited_imports_and_failed_agreements(alex):
    """Format 1 wrote the file after importing these rows and rewording each. It hashed the topics' stems."""
    topics = [
        "dishes",
        "television",
        "the kids' shoes",
        "shopping",
        "utilities",
        "Wäsche",
        "taking turns driving",
    ]
    rows = "".join(
        f"2026-03-1{n},Uma,Kofi,{topic},As in the file\n" for n, topic in enumerate([*topics, "bins"])
    )
    alex.transfer.import_file(Path(__file__).with_name("format-1-log.json"))
    imported = alex.mediator.import_file(f"date,person_a,person_b,topic,description\n{rows}".encode())
    assert (imported.added, imported.skipped) == (1, 7)
    assert "tried and failed" in alex.mediator.advise(topic="dish").set_aside[0]
