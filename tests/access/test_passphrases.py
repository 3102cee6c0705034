from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from argon2 import PasswordHasher
from hypothesis import given
from hypothesis import strategies as st

from kairo.access import Access, Reach, SignInError, TooManyAttemptsError
from kairo.access.passphrases import FREE_ATTEMPTS, LONGEST_WAIT, Attempts
from kairo.access.sessions import LIFETIME
from kairo.errors import InvalidInputError, NotFoundError
from kairo.storage.users import Users
from tests.helpers import files_holding

PHRASE = "marmalade on tuesdays"
START = datetime(2026, 3, 1, tzinfo=UTC)
SHARED = Reach.of("127.0.0.1", ["kairo.example"])


class Clock:
    now = START

    def __call__(self):
        return self.now


@pytest.fixture(autouse=True)
def cheap_hashes(monkeypatch):
    monkeypatch.setattr("kairo.access.passphrases._hasher", PasswordHasher(1, 8, 1))


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def accounts(home):
    opened = Users(home)
    yield opened
    opened.db.release()


@pytest.fixture
def access(accounts, clock):
    return Access(accounts, clock)


@pytest.fixture
def ana(accounts, access):
    account = accounts.find_or_create("Ana")
    access.passphrases.set(account.id, PHRASE)
    return account


def attempt(access, name, passphrase):
    try:
        return access.sign_in(name, passphrase)
    except SignInError as error:
        return type(error), str(error)


def test_only_a_session_admits_a_user_with_a_passphrase(access, accounts, ana):
    ben = accounts.find_or_create("Ben")
    assert access.admits(ben.id)
    access.passphrases.set(ben.id, PHRASE)
    account, session = access.sign_in(" ANA ", PHRASE)
    assert account == ana
    assert access.admits(ana.id, session)
    assert not any([access.admits(ana.id), access.admits(ben.id, session), access.admits("nobody")])


def test_no_secret_is_on_disk(access, accounts, ana, home):
    _, session = access.sign_in("Ana", PHRASE)
    _, token = access.tokens.create(ana.id, "notes")
    assert accounts.db.value("SELECT hash FROM passphrases").startswith("$argon2id$")
    assert not [path for secret in (PHRASE, session, token) for path in files_holding(home, secret)]


def test_a_passphrase_matches_however_the_keyboard_composed_it(access, ana):
    access.passphrases.set(ana.id, "caf\u00e9 au lait")
    assert access.sign_in("Ana", "cafe\u0301 au lait ")[0] == ana


@pytest.mark.parametrize("bad", ["", "short", " " * 20, "x" * 257, "two\nlines here", "half a pair \ud83d"])
def test_an_unfit_passphrase_leaves_the_old_one(access, ana, bad):
    with pytest.raises(InvalidInputError):
        access.change_passphrase(ana.id, PHRASE, bad)
    assert access.sign_in("Ana", PHRASE)[0] == ana


def test_wrong_attempts_bring_a_wait_that_a_restart_does_not_end(access, accounts, ana, clock):
    for _ in range(FREE_ATTEMPTS):
        assert attempt(access, "Ana", "wrong")[0] is SignInError
    with pytest.raises(TooManyAttemptsError, match="5 seconds"):
        Access(accounts, clock).sign_in("Ana", PHRASE)
    clock.now += timedelta(seconds=5)
    attempt(access, "Ana", "wrong")
    assert "10 seconds" in attempt(access, "Ana", PHRASE)[1]
    clock.now += timedelta(seconds=10)
    assert attempt(access, "Ana", PHRASE)[0] == ana
    assert attempt(access, "Ana", "wrong")[0] is SignInError


def test_attempts_made_at_once_get_no_extra_turns(access, ana):
    with ThreadPoolExecutor(10) as pool:
        kinds = [kind for kind, _ in pool.map(lambda _: attempt(access, "Ana", "wrong"), range(20))]
    assert kinds.count(SignInError) == FREE_ATTEMPTS


def test_an_unknown_name_is_refused_just_like_a_known_one(access, ana):
    answers = [[attempt(access, name, "wrong") for _ in range(FREE_ATTEMPTS + 2)] for name in ("Ana", "Zed")]
    assert answers[0] == answers[1]


@given(st.integers(0, 10**6), st.integers(-(10**6), 10**6))
def test_the_wait_is_bounded_and_never_shrinks_with_more_failures(failures, seconds):
    now = START + timedelta(seconds=seconds)
    assert 0 <= Attempts(failures, START).wait(now) <= Attempts(failures + 1, START).wait(now) <= LONGEST_WAIT


def test_changing_or_removing_needs_the_current_passphrase_and_ends_sessions(access, ana):
    _, old = access.sign_in("Ana", PHRASE)
    with pytest.raises(SignInError):
        access.change_passphrase(ana.id, "wrong", "something else")
    new = access.change_passphrase(ana.id, PHRASE, "something else")
    assert (access.admits(ana.id, old), access.admits(ana.id, new)) == (False, True)
    with pytest.raises(SignInError):
        access.remove_passphrase(ana.id, PHRASE)
    access.remove_passphrase(ana.id, "something else")
    assert access.admits(ana.id)


def test_signing_out_ends_every_session_of_that_browser_only(access, ana):
    tab, other_tab, phone, tablet = (access.sign_in("Ana", PHRASE)[1] for _ in range(4))
    access.sessions.join(other_tab, tab)
    assert access.sessions.browsers(ana.id) == 3
    access.sessions.end(tab)
    assert [access.admits(ana.id, s) for s in (tab, other_tab, phone, tablet)] == [False, False, True, True]
    access.sessions.end_all(ana.id, keep=phone)
    assert [access.admits(ana.id, s) for s in (phone, tablet)] == [True, False]


def test_a_session_ends_with_its_cookie(access, ana, clock):
    _, session = access.sign_in("Ana", PHRASE)
    clock.now += LIFETIME
    assert not access.admits(ana.id, session)


def test_a_token_belongs_to_one_user_until_revoked(access, accounts, ana, clock):
    ben = accounts.find_or_create("Ben")
    token, secret = access.tokens.create(ana.id, "My  notes")
    assert access.tokens.all(ana.id)[0].used_at is None
    assert access.bearer(secret) == ana.id
    assert access.tokens.all(ana.id)[0].used_at == clock.now
    with pytest.raises(InvalidInputError, match="already"):
        access.tokens.create(ana.id, "my notes")
    with pytest.raises(NotFoundError):
        access.tokens.revoke(ben.id, token.id)
    access.tokens.revoke(ana.id, "my notes")
    with pytest.raises(SignInError):
        access.bearer(secret)


def test_a_new_user_of_an_erased_name_inherits_nothing(access, accounts, ana, home):
    _, session = access.sign_in("Ana", PHRASE)
    _, secret = access.tokens.create(ana.id, "quillfrog")
    accounts.remove(ana)
    again = accounts.find_or_create("Ana")
    assert not access.passphrases.has(again.id)
    assert not access.admits(ana.id, session)
    assert access.tokens.owner(secret) is None
    assert not files_holding(home, "quillfrog")


def test_serving_others_needs_a_passphrase_for_everyone(access, accounts):
    with pytest.raises(InvalidInputError, match="no user yet"):
        access.serve(SHARED)
    ana, _ = (accounts.find_or_create(name) for name in ("Ana", "Ben"))
    access.passphrases.set(ana.id, PHRASE)
    with pytest.raises(InvalidInputError, match="none for Ben"):
        access.serve(SHARED)


def test_while_serving_others_nobody_gets_in_without_a_passphrase(access, accounts, ana):
    sample = accounts.find_or_create("Sample", sample=True)
    access.serve(SHARED)
    late = accounts.find_or_create("Made by the CLI")
    assert not access.admits(late.id)
    assert not access.admits(sample.id)
    assert attempt(access, late.name, "")[0] is SignInError
    with pytest.raises(SignInError, match="no passphrase"):
        access.bearer(access.tokens.create(late.id, "notes")[1])
    with pytest.raises(InvalidInputError, match="everyone needs"):
        access.remove_passphrase(ana.id, PHRASE)
