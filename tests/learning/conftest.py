import pytest


@pytest.fixture(autouse=True)
def home(home, monkeypatch):
    monkeypatch.delenv("KAIRO_CONFLICT_SCORER")
    return home
