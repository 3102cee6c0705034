import shutil
from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

from kairo import Kairo, Settings, demo


@pytest.fixture(scope="session")
def sample_home(tmp_path_factory, closed_url):
    """A home with the demo in it, filled once and with no Ollama to reach."""
    home = tmp_path_factory.mktemp("sample") / "home"
    with Kairo.open(replace(Settings.from_env(), home=home, ollama_host=closed_url)) as kairo:
        demo.fill(kairo)
    return home


@pytest.fixture
def maya(sample_home, home, request):
    shutil.copytree(sample_home, home)
    return demo.fill(request.getfixturevalue("kairo"))


@pytest.fixture
def show(request, monkeypatch):
    """Draws a page for a user, without a browser."""

    def draw(user, page="memory", **state):
        monkeypatch.setattr("kairo.ui.server._kairo", request.getfixturevalue("kairo"))
        drawn = AppTest.from_string(f"from kairo.ui.{page} import render\nrender()", default_timeout=120)
        for key, value in {"user": user.id, **state}.items():
            drawn.session_state[key] = value
        assert not drawn.run().exception
        return drawn

    return draw
