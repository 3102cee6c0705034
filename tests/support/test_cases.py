"""`user.support`, without the chat."""

from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kairo import Kairo
from kairo.errors import InvalidInputError, NotFoundError
from kairo.support import playbooks, sample
from kairo.support.handoff import keep_edits
from tests.helpers import files_holding
from tests.support.conftest import START

BOOK = """
name = "Café machines"
keywords = ["espresso"]
contact = "Take it to the counter."
[escalate]
failures = 1
[[steps]]
name = "Descale it"
say = "Run a descaling cycle."
"""


@pytest.fixture
def support(alex):
    return alex.support


def test_a_case_runs_through_its_playbook_without_the_model(support, ollama):
    case = support.open("I can't sign in. I already reset my password.")
    offered = []
    while attempt := support.suggest(case.id):
        assert support.suggest(case.id) == attempt
        offered.append(attempt.fix)
        case = support.mark(attempt.id, "failed")
        assert (case.status == "escalated") == (len(offered) >= 3)
    assert len(set(offered)) == len(offered) == 5
    assert "Reset the password" not in offered
    assert ollama.chats == []


def test_a_wrong_click_can_be_taken_back(support):
    case = support.open("My internet is down.")
    for _ in range(3):
        attempt = support.suggest(case.id)
        support.mark(attempt.id, "failed")
    assert support.mark(attempt.id, "pending").status == "open"
    assert support.mark(attempt.id, "worked").resolution == attempt.fix
    case = support.mark(attempt.id, "failed")
    assert (case.status, case.resolution, case.reopened) == ("escalated", "", 0)
    assert support.remove_attempt(attempt.id).status == "open"
    assert support.suggest(case.id).fix == attempt.fix


def test_the_users_own_cure_comes_first_next_time(support):
    case = support.open("My internet is down.")
    assert support.add_attempt(case.id, "Kick the junction box", "worked").status == "resolved"
    support.reopen(case.id)
    assert support.suggest(case.id).fix == "Kick the junction box"


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(["failed", "worked", "skipped", "new case"]), max_size=8))
def test_no_sequence_of_clicks_brings_a_failed_fix_back(alex, clicks):
    support = alex.support
    alex.bank.db.run("DELETE FROM cases")
    case, failed = support.open("My internet is down."), set()
    for click in clicks:
        attempt = support.suggest(case.id)
        assert attempt is None or attempt.fix not in failed
        if click == "new case" or attempt is None:
            case = support.open("The wifi keeps dropping.")
        elif support.mark(attempt.id, click).status == "resolved":
            support.reopen(case.id)
        elif click == "failed":
            failed.add(attempt.fix)


def test_a_card_can_be_edited(support):
    case = support.open("It is wrong.")
    case = support.edit(
        case.id,
        issue="Charged twice",
        details="Invoice: 7\n\nring after five",
        playbook="billing",
        mood="Angry",
    )
    assert (case.issue, case.symptom, case.mood) == ("Charged twice", "duplicate", "angry")
    assert list(map(str, case.details)) == ["Invoice: 7", "Note: ring after five"]


def test_bad_input_is_named_and_changes_nothing(support):
    case = support.open("My bill is wrong: $80.")
    for changes, cause in (
        ({"issue": " "}, "issue is empty"),
        ({"issue": "x" * 201}, "limit is 200"),
        ({"issue": "New", "mood": "blue"}, "one of satisfied"),
        ({"playbook": "plumbing"}, "one of general"),
        ({"issue": "New", "details": [f"N: {n}" for n in range(21)]}, "20 details at most"),
        ({"details": [7]}, "must be text"),
    ):
        with pytest.raises(InvalidInputError, match=cause):
            support.edit(case.id, **changes)
    assert support.get(case.id) == case
    with pytest.raises(NotFoundError, match="no case"):
        support.handoff("nope")
    with pytest.raises(NotFoundError, match="no fix"):
        support.mark("nope", "failed")


def test_an_edited_handoff_keeps_the_edits_and_gains_the_news(support):
    case = support.open("My bill is wrong: $80.")
    text = support.handoff(case.id).replace("- alex", "- Alex Doe, flat 2").replace("- Amount: $80\n", "")
    assert support.edit_handoff(case.id, text) == text
    support.add_attempt(case.id, "Rang my bank")
    later = support.handoff(case.id)
    assert "Alex Doe" in later
    assert "Previous attempts:\n- Ask the bank: did not work" in later
    assert not any(gone in later for gone in ("Amount:", "None so far", "- alex"))
    assert "- alex" in support.edit_handoff(case.id, "")


@given(st.lists(st.text("ab ", max_size=3)), st.lists(st.text("abc ", max_size=3), min_size=1))
def test_edits_stand_while_the_case_does_not_change(base, edited):
    text = "\n".join([*edited, "end"])
    assert keep_edits("\n".join(base), text, "\n".join(base)) == text


def test_deleting_a_case_leaves_no_trace(support, home):
    case = support.open("My quillfrog77 lamp is broken.")
    support.edit_handoff(case.id, support.handoff(case.id) + "\nThanks")
    support.delete(case.id)
    assert (support.cases(), files_holding(home, "quillfrog77")) == ([], [])


def test_forgetting_reaches_cases_and_handoffs(customer, home):
    customer.says("My printer Quillfrog is jammed.")
    customer.support.edit_handoff(customer.case.id, customer.support.handoff(customer.case.id) + "\nThanks")
    memory = customer.user.memory.add("My printer is called Quillfrog.")
    customer.user.memory.forget(memory.id, everywhere=True)
    assert files_holding(home, "quillfrog") == []
    assert "Thanks" in customer.support.handoff(customer.case.id)


def test_a_secret_is_not_kept_in_a_case(support, home):
    support.open("I can't log in, my password is Tr0ub4dor&3x and it is refused.")
    assert files_holding(home, "Tr0ub4dor") == []


def test_a_case_outlives_its_conversation_and_is_one_users_alone(customer, kairo):
    customer.says("My internet is down.")
    customer.says("Nope.")
    customer.user.conversations.delete(customer.conversation)
    customer.returns("Still offline.")
    assert (customer.case.contacts, len(customer.case.failed)) == (2, 2)
    assert kairo.user("bo").support.cases() == []


def test_an_operators_playbooks_replace_the_shipped_ones(kairo, tmp_path):
    (tmp_path / "coffee.toml").write_text(BOOK, encoding="utf-8")
    old = kairo.user("bo").support.open("My bill is wrong.")
    with Kairo.open(replace(kairo.settings, playbooks=tmp_path)) as theirs:
        user = theirs.user("bo")
        assert user.support.suggest(old.id) is None
        first = user.chat("My espresso is cold.", "support")
        assert "Run a descaling cycle." in first.text
        assert "Take it to the counter." in user.chat("No.", "support", first.conversation).text


def test_an_operators_own_phrases_place_a_problem_and_name_its_steps(kairo, tmp_path):
    steps = 'also = ["citric acid"]\n[[steps]]\nname = "Fit a gasket"\nsay = "Fit one."\nalso = ["swap seal"]'
    (tmp_path / "coffee.toml").write_text(BOOK + steps, encoding="utf-8")
    with Kairo.open(replace(kairo.settings, playbooks=tmp_path)) as theirs:
        told = "My espressos are weak. I ran citric acid through it and replaced the seals."
        case = theirs.user("bo").support.open(told)
    assert (case.playbook, [a.fix for a in case.failed]) == ("coffee", ["Descale it", "Fit a gasket"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_playbook_reads_the_same_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "Coffee.TOML").write_bytes(BOOK.replace("\n", "\r\n").encode(encoding))
    book = playbooks.load(tmp_path)["coffee"]
    assert (book.name, book.escalate.failures, len(book.steps)) == ("Café machines", 1, 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name = ", "not valid"),
        (BOOK.replace("failures = 1", "failures = 0"), "escalate.failures"),
        (BOOK.replace("say", "says"), 'steps.1.says" is an unknown key'),
        (BOOK + 'symptoms = ["cold"]', "symptom 'cold'"),
        (BOOK.replace('keywords = ["espresso"]', ""), "needs keywords"),
        ("#" * 200_001, "limit is 200,000"),
    ],
    ids=lambda value: value[-16:],
)
def test_a_broken_playbook_is_named_with_its_fault(tmp_path, text, cause):
    (tmp_path / "coffee.toml").write_text(text, encoding="utf-8")
    with pytest.raises(InvalidInputError, match=f"coffee.toml.*{cause}"):
        playbooks.load(tmp_path)


def test_the_sample_has_a_case_in_each_state(alex, ollama):
    sample.fill(alex, START)
    cases = {case.status: case for case in alex.support.cases()}
    assert sorted(cases) == ["escalated", "open", "resolved"]
    assert (cases["escalated"].contacts, len(cases["open"].failed), len(cases["open"].pending)) == (4, 1, 1)
    assert ollama.chats == []
