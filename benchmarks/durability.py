"""Kills, simultaneous writers and many users, against the scripted Ollama. The tests run these smaller.

python -m benchmarks.durability kills|writers|crowd
"""

import argparse
import io
import itertools
import json
import multiprocessing
import os
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import httpx
from click.testing import CliRunner

from benchmarks.common import print_table
from kairo import Kairo, User
from kairo.cli import main as cli
from tests.browser import App
from tests.fake_ollama import FakeOllama, Script
from tests.helpers import NAME, is_reply, name, respond

# Each kill falls at random within this many seconds of work: several turns, or several files.
KILL_WITHIN = {"chatting": 0.8, "learning": 0.8, "importing": 0.35}
FILE_MESSAGES = 300
APP_WITH_256_FILES = ("sh", "-c", 'ulimit -n 256 && exec "$0" -m kairo', sys.executable)

# Children are forked from a process that has done the imports, which take longer than their work.
_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(
    ["kairo.core", "kairo.cli", "tests.browser", "chromadb", "fastembed", "langchain_ollama.chat_models"]
)


def fact(number: int) -> str:
    return f"My friend {name(number)} is a dentist."


def kills(count: int, ollama: FakeOllama, seed: int = 0) -> dict[str, int]:
    """Kill a process that chats, learns or imports, `count` times over one bank; then audit the bank."""
    ollama.respond = lambda body: (
        Script(["Noted", " with", " care."], delay=0.02) if is_reply(body) else respond(body)
    )
    chance, acknowledged, files = random.Random(seed), list[str](), 0
    for number, activity in zip(range(count), itertools.cycle(KILL_WITHIN)):
        first = files if activity == "importing" else number * 1000
        with _child(_work, activity, first) as (process, pipe):
            pipe.recv()
            time.sleep(chance.uniform(0, KILL_WITHIN[activity]))
            if not process.is_alive():
                raise RuntimeError(f"The process failed by itself while {activity}.")
            process.kill()
            with suppress(EOFError, OSError):
                while True:
                    acknowledged += pipe.recv()
                    files += activity == "importing"
    with Kairo.open() as kairo:
        user = kairo.user("alex")
        stored = Counter(message.text for message in user.messages.select("role = 'user' OR ref IS NOT NULL"))
        # Whoever was cut off in an import runs it again.
        last = _import(user, files)
        kairo.wait_until_idle()
        user.index.sync()
        return {
            "Kills": count,
            "Messages acknowledged": len(acknowledged),
            "Lost": sum(text not in stored for text in acknowledged),
            **_audit(user, last),
        }


def writers(each: int, folder: Path) -> dict[str, int]:
    """The app and two CLI processes retain `each` notes at once; then all three look for every note."""
    notes = [fact(number) for number in range(3 * each)]
    with (
        _app(folder, ["alex"]) as call,
        _child(_use_cli, notes[:each], notes) as (_, one),
        _child(_use_cli, notes[each:-each], notes) as (_, two),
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
        missed = _missed(notes, recall) + one.recv() + two.recv()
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
            missed += _missed([fact(number)], lambda _, found=found: found["results"])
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


def _work(pipe: Connection, activity: str, first: int) -> None:
    with Kairo.open() as kairo:
        user = kairo.user("alex")
        if activity != "importing":
            user.chat("Which of my friends is a dentist?", off_record=True).wait()
            kairo.embedder.embed(["ready?"])
        pipe.send(None)
        for number in itertools.count(first):
            if activity == "importing":
                pipe.send(_import(user, number))
            elif activity == "chatting":
                reply = user.chat(fact(number))
                pipe.send([fact(number)])
                reply.wait()
            else:
                user.memory.retain(fact(number))
                pipe.send([fact(number)])
                user.bank.jobs.run_next(user.handlers())
                user.index.embed(limit=16)
                user.bank.vectors.catch_up()


def _import(user: User, number: int) -> list[str]:
    said = [{"role": "user", "content": fact(100_000 + number)}]
    said += [
        {"role": "assistant", "content": f"Line {line} of file {number}."}
        for line in range(FILE_MESSAGES - 1)
    ]
    user.transfer.import_file(io.BytesIO(json.dumps({"messages": said}).encode()), "chat.json", embed=False)
    return [message["content"] for message in said]


def _audit(user: User, last_file: list[str]) -> dict[str, int]:
    db = user.bank.db
    messages = Counter(message.text for message in user.messages.select("role = 'user' OR ref IS NOT NULL"))
    facts = [text for text in messages if NAME.search(text)]
    memories = Counter(memory.text for memory in user.memory.all())
    sound = db.value("PRAGMA integrity_check") == "ok" and not db.rows("PRAGMA foreign_key_check")
    sample = random.Random(0).sample(facts, min(len(facts), 50))
    return {
        "Messages twice": messages.total() - len(messages),
        "Memories": memories.total(),
        "Memories twice": memories.total() - len(memories),
        "Never learned": sum(text not in memories for text in facts),
        "Not recalled": _missed(sample, lambda query: [vars(found) for found in user.memory.recall(query)]),
        "Damage": (not sound) + sum(text not in messages for text in last_file),
    }


def _missed(notes: list[str], recall: Callable[[str], Any]) -> int:
    """Keywords would find a note whose vector is lost, so only a find by vector counts."""
    return sum(
        not any(found["text"] == note and "vector" in found["found_by"] for found in recall(note))
        for note in notes
    )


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
    pipe.send(_missed(every, lambda query: run("recall", query)))


@contextmanager
def _child(work: Callable[..., None], *arguments: object) -> Iterator[tuple[Any, Connection]]:
    ours, theirs = _processes.Pipe()
    process = _processes.Process(target=_with_environment, args=(dict(os.environ), work, theirs, *arguments))
    process.start()
    theirs.close()
    try:
        yield process, ours
    finally:
        process.kill()
        process.join()
        ours.close()


def _with_environment(environment: dict[str, str], work: Callable[..., None], *arguments: object) -> None:
    os.environ.update(environment)
    work(*arguments)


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
    parser.add_argument("check", choices=["kills", "writers", "crowd"])
    parser.add_argument("--limit", type=int, help="kills (50), notes for each writer (50) or banks (100)")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="kairo-benchmark-") as scratch, FakeOllama() as ollama:
        folder, ollama.respond = Path(scratch), respond
        os.environ.update(KAIRO_HOME=str(folder / "home"), OLLAMA_HOST=ollama.url, KAIRO_MODEL="scripted")
        if options.check == "kills":
            result = kills(options.limit or 50, ollama)
        elif options.check == "writers":
            result = writers(options.limit or 50, folder)
        else:
            result = crowd(min(options.limit or 20, 20), options.limit or 100, folder, ollama)
    print_table(list(result), [list(result.values())])


if __name__ == "__main__":
    main()
