import json

import pytest
from click.testing import CliRunner

from kairo.access import SignInError
from kairo.cli import main


def run(*arguments, typed=None):
    return CliRunner().invoke(main, arguments, input=typed)


def test_a_passphrase_is_set_from_standard_input_and_removed(kairo):
    piped = "\ufeffmarmalade on tuesdays\r\n".encode()
    assert "Created Ana" in run("passphrase", "set", "--user", "Ana", typed=piped).output
    ana, session = kairo.access.sign_in("ana", "marmalade on tuesdays")
    assert run("passphrase", "set", typed="forgot the last one\n").exit_code == 0
    assert not kairo.access.admits(ana.id, session)
    assert run("passphrase", "remove").exit_code == 0
    assert kairo.access.admits(ana.id)


def test_a_refused_command_creates_nobody(kairo):
    results = [
        run("passphrase", "set", "--user", "Ana", typed="short\n"),
        run("token", "list", "--user", "Ana"),
        run("token", "create", " ", "--user", "Ana"),
    ]
    assert [(result.exit_code, result.output.count("\n")) for result in results] == [(1, 1)] * 3
    assert kairo.users() == []


def test_a_token_is_printed_once_listed_and_revoked(kairo, alex):
    secret = run("token", "create", "notes").stdout.strip()
    assert kairo.access.bearer(secret) == alex.id
    listed = run("token", "list", "--json").stdout
    assert [token["name"] for token in json.loads(listed)] == ["notes"]
    assert secret not in listed
    assert run("token", "revoke", "notes").output == "Revoked notes.\n"
    with pytest.raises(SignInError):
        kairo.access.bearer(secret)


def test_the_app_does_not_start_for_others_while_a_user_has_no_passphrase(alex, monkeypatch):
    monkeypatch.setenv("KAIRO_ALLOWED_HOSTS", "kairo.example")
    monkeypatch.setattr("streamlit.web.cli.main", lambda _: pytest.fail("it started"))
    result = run()
    assert result.exit_code == 1
    assert "there is none for alex" in result.output
