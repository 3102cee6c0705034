"""The real app in a real browser. `app` is not started until a test calls `app.start()`."""

import os
import re
import shutil
import socket
import subprocess
import sys

import httpx
import pytest

from tests.helpers import eventually

WAIT_MS = 60_000
# Streamlit logs this when a browser closes while it is sending.
_CLOSED_TAB = re.compile(r"Traceback .*\n(?:  .*\n)+starlette\.websockets\.WebSocketDisconnected: ")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class App:
    """`kairo` as a process of its own, with the test's environment."""

    def __init__(self, log, command=(sys.executable, "-m", "kairo")):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = log
        self._command = command
        self._process = None

    def start(self, **env):
        with self.log.open("ab") as output:
            self._process = subprocess.Popen(
                self._command,
                env=os.environ | {"KAIRO_PORT": str(self.port)} | env,
                cwd=self.log.parent,
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        eventually(self._answers, seconds=120)
        return self

    @property
    def pid(self):
        return self._process.pid

    def stop(self, *, kill=False):
        if self._process:
            self._process.kill() if kill else self._process.terminate()
            try:
                self._process.wait(30)
            finally:
                self._process.kill()
                self._process = None

    def _answers(self):
        assert self._process.poll() is None, self.log.read_text()
        try:
            return httpx.get(f"{self.url}/_stcore/health", trust_env=False).is_success
        except httpx.HTTPError:
            return False


def find_chromium():
    names = (os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    return next((path for name in names if name and (path := shutil.which(name))), None)


def launch(playwright):
    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-gpu",
    ]
    return playwright.chromium.launch(executable_path=find_chromium(), args=quiet)


@pytest.fixture
def app(tmp_path, ollama):
    served = App(tmp_path / "app.log")
    yield served
    served.stop()
    log = served.log.read_text() if served.log.exists() else ""
    assert "Traceback" not in _CLOSED_TAB.sub("", log), log


@pytest.fixture
def page():
    if find_chromium() is None:
        assert not os.environ.get("CI"), "CI must have Chromium"
        pytest.skip("Chromium is not on the PATH; install it, or set CHROMIUM")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=WAIT_MS)
    with sync_playwright() as playwright:
        browser = launch(playwright)
        opened = browser.new_context(viewport={"width": 1280, "height": 900}).new_page()
        opened.set_default_timeout(WAIT_MS)
        yield opened
        browser.close()


def enter(page, app, name):
    """Open the app as this user, creating them if need be."""
    page.goto(app.url)
    page.get_by_label("Your name").fill(name)
    page.get_by_role("button", name="Start chatting").click()
    box, known = page.get_by_test_id("stChatInputTextArea"), page.get_by_role("button", name="Yes, I am")
    box.or_(known).wait_for()
    if known.count():
        known.click()
    box.wait_for()


def go_to(page, title):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()


def send(page, text):
    box = page.get_by_test_id("stChatInputTextArea")
    box.fill(text)
    box.press("Enter")


def choose_persona(page, name):
    page.get_by_test_id("stSidebar").get_by_role("combobox").click()
    page.get_by_role("option", name=name).click()
    page.get_by_placeholder(f"Message {name}").wait_for()
