"""Simultaneous writers and many users, against the scripted Ollama. The tests run these smaller.

python -m benchmarks.durability writers|crowd
"""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import httpx
from click.testing import CliRunner

from benchmarks.common import print_table
from benchmarks.processes import child, fact, unrecalled
from kairo import Kairo
from kairo.cli import main as cli
from tests.browser import App
from tests.fake_ollama import FakeOllama
from tests.helpers import NAME, is_reply, name, respond

APP_WITH_256_FILES = ("sh", "-c", 'ulimit -n 256 && exec "$0" -m kairo', sys.executable)


def writers(each: int, folder: Path) -> dict[str, int]:
    """The app and two CLI processes retain `each` notes at once; then all three look for every note."""
    notes = [fact(number) for number in range(3 * each)]
    with (
        _app(folder, ["alex"]) as call,
        child(_use_cli, notes[:each], notes) as (_, one),
        child(_use_cli, notes[each:-each], notes) as (_, two),
    ):

        def meet() -> None:
            for pipe in (one, two):
                pipe.recv()
            for pipe in (one, two):
                pipe.send(None)

        def recall(query: str) -> Any:
            return call("alex", "recall", query=query)["results"]

        recall("a first question, which loads the app's models")
        meet()
        for note in notes[-each:]:
            call("alex", "retain", text=note)
            recall(note)
        meet()
        missed = unrecalled(notes, recall) + one.recv() + two.recv()
    return {"Writes": len(notes), "Recalls": 3 * len(notes), "Missed": missed}


def crowd(at_once: int, banks: int, folder: Path, ollama: FakeOllama) -> dict[str, int]:
    """In one app that may open 256 files, some users chat at once, and then every bank is used in turn."""
    # The reply is the prompt, so that whatever reached the model can be seen.
    ollama.respond = lambda body: json.dumps(body["messages"]) if is_reply(body) else respond(body)
    users, answers = [f"user{number}" for number in range(banks)], list[tuple[int, Any]]()
    with _app(folder, users) as call:

        def chat(number: int) -> None:
            for text in (fact(number), "Which of my friends is a dentist?"):
                answers.append((number, call(users[number], "chat", text=text, stream=False)))

        with ThreadPoolExecutor(at_once) as pool:
            list(pool.map(chat, range(at_once)))
        for number in range(at_once, banks):
            call(users[number], "retain", text=fact(number))
        missed = 0
        for number, user in enumerate(users):
            found = call(user, "recall", query=fact(number))
            missed += unrecalled([fact(number)], lambda _, found=found: found["results"])
            answers += [(number, found), (number, call(user, "reflect", question="Who are my friends?"))]
            for route in (
                "memories",
                "conversations",
                "graph",
                "conflicts",
                "reflections",
                "cases",
                "disputes",
            ):
                answers.append((number, call(user, route)))
    seen = [
        {found.title() for found in NAME.findall(json.dumps(answer))} - {name(n)} for n, answer in answers
    ]
    return {
        "Users at once": at_once,
        "Banks": banks,
        "Answers read": len(answers),
        "Missed": missed,
        "Warnings": sum(isinstance(answer, dict) and bool(answer.get("warning")) for _, answer in answers),
        "Crossed": sum(map(bool, seen)),
    }


def _use_cli(pipe: Connection, own: list[str], every: list[str]) -> None:
    def run(*arguments: str) -> Any:
        result = CliRunner().invoke(cli, [*arguments, "--user", "alex", "--json"], catch_exceptions=False)
        if result.exit_code:
            raise RuntimeError(result.stderr)
        return json.loads(result.stdout)

    def meet() -> None:
        pipe.send(None)
        pipe.recv()

    run("recall", "a first question, which loads the models")
    meet()
    for note in own:
        run("retain", note)
        run("recall", note)
    meet()
    pipe.send(unrecalled(every, lambda query: run("recall", query)))


@contextmanager
def _app(folder: Path, users: list[str]) -> Iterator[Callable[..., Any]]:
    """A way to call the app's routes as one of its users. Any error ends the run."""
    with Kairo.open() as kairo:
        tokens = {user: kairo.access.tokens.create(kairo.user(user).id, "check")[1] for user in users}
    app = App(folder / "app.log", APP_WITH_256_FILES)

    def call(user: str, route: str, **body: object) -> Any:
        headers = {"Authorization": f"Bearer {tokens[user]}"}
        response = client.request("POST" if body else "GET", route, json=body or None, headers=headers)
        if not response.is_success:
            raise RuntimeError(f"{route}: {response.text}\n{app.log.read_text()}")
        return response.json()

    try:
        app.start()
        # No connection is kept, since the server may close an idle one just as it is used.
        limits = httpx.Limits(max_keepalive_connections=0)
        with httpx.Client(base_url=f"{app.url}/api", timeout=300, trust_env=False, limits=limits) as client:
            yield call
    finally:
        app.stop()
    if "Traceback" in app.log.read_text():
        raise RuntimeError(app.log.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=["writers", "crowd"])
    parser.add_argument("--limit", type=int, help="notes for each writer (50) or banks (100)")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="kairo-benchmark-") as scratch, FakeOllama() as ollama:
        folder, ollama.respond = Path(scratch), respond
        os.environ.update(KAIRO_HOME=str(folder / "home"), OLLAMA_HOST=ollama.url, KAIRO_MODEL="scripted")
        if options.check == "writers":
            result = writers(options.limit or 50, folder)
        else:
            result = crowd(min(options.limit or 20, 20), options.limit or 100, folder, ollama)
    print_table(list(result), [list(result.values())])


if __name__ == "__main__":
    main()
