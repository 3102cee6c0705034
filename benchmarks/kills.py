"""Does kill -9 lose what was acknowledged, or leave a forget half done? The tests run it smaller.

    python -m benchmarks.kills [--limit N] [--seed N]

Each process does one thing over and over, against the scripted Ollama, and is killed at a random point of it.
"""

import argparse
import io
import itertools
import json
import os
import random
import shutil
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from unittest.mock import patch

from benchmarks.common import print_table
from benchmarks.processes import child, fact, unrecalled
from kairo import Kairo, Message, User
from kairo.errors import InvalidInputError
from kairo.language.secrets import GAP
from kairo.storage import migrations
from tests.fake_ollama import FakeOllama, Script
from tests.helpers import NAME, files_holding, is_reply, name, respond

# Each kill falls within this many seconds, which is time for the work to be done more than once.
KILL_WITHIN = {
    **{"chat": 0.8, "learn": 0.8, "bring_in": 0.35, "back_up": 0.2, "forget": 1.5},
    **{"migrate": 0.2, "tidy_up": 1.0, "apply_tidy_up": 0.05, "restore": 0.4},
}
ROUND = 3 * len(KILL_WITHIN)  # kills of one bank; a large one would never get past the start of a forget
FILE_MESSAGES = 300
# A format that rewrites every message, so that one half applied would show.
NEXT_FORMAT = """CREATE TABLE moved AS SELECT * FROM messages;
DELETE FROM messages;
INSERT INTO messages SELECT * FROM moved;
DROP TABLE moved;
"""


@dataclass
class Work:
    """A method for each activity. `tell` passes on what has been acknowledged."""

    kairo: Kairo
    user: User
    tell: Callable[[str, list[str]], None]

    def chat(self, number: int) -> None:
        reply = self.user.chat(fact(number))
        self.tell("saved", [fact(number)])
        reply.wait()

    def learn(self, number: int) -> None:
        self.user.memory.retain(fact(number))
        self.tell("saved", [fact(number)])
        self.user.bank.jobs.run_next(self.user.handlers())
        self.user.index.embed(limit=16)
        self.user.bank.vectors.catch_up()

    def bring_in(self, number: int) -> None:
        said = [{"role": "user", "content": fact(number)}]
        said += [
            {"role": "assistant", "content": f"Line {n} of file {number}."} for n in range(1, FILE_MESSAGES)
        ]
        self.tell("importing", [str(number)])
        self.user.transfer.import_file(
            io.BytesIO(json.dumps({"messages": said}).encode()), "a.json", embed=False
        )
        self.tell("saved", [message["content"] for message in said])

    def back_up(self, number: int) -> str:
        self._note(number)
        self.kairo.backups.of_user_list().take()
        return self.kairo.backups.of_user("alex").take().id

    def restore(self, number: int) -> None:
        self.kairo.backups.of_user("alex").restore(self.back_up(number))
        self.kairo.backups.of_user_list().restore()

    def forget(self, number: int) -> None:
        [memory] = self.user.memory.retain(fact(number))
        self.back_up(number)
        self.tell("forgetting", [name(number)])
        self.user.memory.forget(memory.id)
        self.tell("forgotten", [name(number)])

    def migrate(self, number: int) -> None:
        self._note(number)
        (draft := migrations.SCHEMAS / f"draft-{number}").mkdir()
        (draft / "10_next.sql").write_text(NEXT_FORMAT)
        draft.rename(migrations.SCHEMAS / f"bank_{migrations.latest_version('bank') + 1}")
        self.user.bank.open()

    def tidy_up(self, number: int) -> None:
        self.overlook(number)
        self.user.tidy_up.apply()

    def apply_tidy_up(self, number: int) -> None:
        self.user.tidy_up.apply()
        with suppress(InvalidInputError):  # The last one was killed with nothing left to change.
            self.user.tidy_up.undo()
        self.overlook(number)

    def overlook(self, number: int) -> None:
        """Read the bank again, with a message from which nothing was learned."""
        with self.user.all_or_none():
            self.user.messages.mark_learned(self.user.messages.add(Message(fact(number))).id)
        self.tell("saved", [fact(number)])
        self.user.tidy_up.read()

    def _note(self, number: int) -> None:
        self.user.messages.add(Message(text := f"Note {number}.", role="assistant", ref=str(number)))
        self.tell("saved", [text])


def kills(count: int, ollama: FakeOllama, seed: int = 0) -> Counter[str]:
    ollama.respond = lambda body: (
        Script(["Noted", " with", " care."], delay=0.02) if is_reply(body) else respond(body)
    )
    chance, found = random.Random(seed), Counter[str]()
    for done in range(0, count, ROUND):
        with tempfile.TemporaryDirectory(prefix="kairo-benchmark-") as scratch:
            home, schemas = (
                Path(scratch, "home"),
                shutil.copytree(migrations.SCHEMAS, Path(scratch, "schema")),
            )
            with patch.dict(os.environ, KAIRO_HOME=str(home)), patch.object(migrations, "SCHEMAS", schemas):
                found.update(_round(min(ROUND, count - done), chance, home))
    return found


def _round(count: int, chance: random.Random, home: Path) -> dict[str, int]:
    told, unfinished = defaultdict[str, list[str]](list), 0
    for number, activity in zip(range(count), itertools.cycle(KILL_WITHIN)):
        with child(_work, activity, number * 1000, migrations.SCHEMAS) as (process, pipe):
            pipe.recv()
            time.sleep(chance.uniform(0, KILL_WITHIN[activity]))
            if not process.is_alive():
                raise RuntimeError(f"The process failed by itself in {activity}.")
            process.kill()
            with suppress(EOFError, OSError):
                while news := pipe.recv():
                    told[news[0]] += news[1]
        if activity == "forget":
            unfinished += _unfinished(told, home)
    with Kairo.open() as kairo:
        user = kairo.user("alex")
        stored = _messages(user)
        lost = sum(text not in stored for text in told["saved"])
        # Whoever was cut off in an import or a tidy-up runs it again.
        work = Work(kairo, user, lambda kind, texts: told[f"again {kind}"].extend(texts))
        for number in told["importing"]:
            work.bring_in(int(number))
        user.run_jobs()
        user.tidy_up.discard()
        user.tidy_up.read()
        user.tidy_up.apply()
        user.index.sync()
        audit = _audit(user, told["again saved"])
    return {
        **{"Kills": count, "Messages acknowledged": len(told["saved"]), "Lost": lost},
        **{
            "Forgets acknowledged": len(told["forgotten"]),
            "Unfinished": unfinished + _unfinished(told, home),
        },
        **audit,
    }


def _work(pipe: Connection, activity: str, first: int, schemas: Path) -> None:
    migrations.SCHEMAS = schemas
    with Kairo.open() as kairo:
        early: list[tuple[str, list[str]]] = []
        work = Work(kairo, kairo.user("alex"), lambda *news: early.append(news))
        if activity in (
            "chat",
            "learn",
            "bring_in",
            "forget",
            "tidy_up",
        ):  # so that it is not killed while models load
            getattr(work, "learn" if activity == "tidy_up" else activity)(first + 999)
        if activity == "apply_tidy_up":
            work.overlook(first + 999)
        for news in (None, *early):
            pipe.send(news)
        work.tell = lambda *news: pipe.send(news)
        for number in itertools.count(first):
            getattr(work, activity)(number)


def _unfinished(told: dict[str, list[str]], home: Path) -> int:
    """A forget that was cut off may leave its memory. Once that is gone, no file may hold its word."""
    with Kairo.open() as kairo:
        held = " ".join(memory.text for memory in kairo.user("alex").memory.all())
        gone = [word for word in told["forgetting"] if word in told["forgotten"] or word not in held]
        return sum(bool(files_holding(home, word)) for word in gone)


def _messages(user: User) -> Counter[str]:
    return Counter(m.text for m in user.messages.select("NOT muted AND (role = 'user' OR ref IS NOT NULL)"))


def _audit(user: User, imported: list[str]) -> dict[str, int]:
    db, messages = user.bank.db, _messages(user)
    facts = [text for text in messages if NAME.search(text)]
    memories = Counter(memory.text for memory in user.memory.all())
    sound = db.value("PRAGMA integrity_check") == "ok" and not db.rows("PRAGMA foreign_key_check")
    snapshots = sum(not snapshot.is_whole(thorough=True) for snapshot in user.bank.snapshots.all())
    sample = random.Random(0).sample(facts, min(len(facts), 10))
    return {
        "Stored twice": sum(
            n - 1 for text, n in (messages + memories - Counter(facts)).items() if GAP not in text
        ),
        "Never learned": sum(text not in memories for text in facts),
        "Not recalled": unrecalled(
            sample, lambda query: [vars(found) for found in user.memory.recall(query)]
        ),
        "Damage": (not sound) + snapshots + sum(text not in messages for text in imported),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--limit", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with FakeOllama() as ollama:
        os.environ.update(OLLAMA_HOST=ollama.url, KAIRO_MODEL="scripted")
        result = kills(options.limit, ollama, options.seed)
    print_table(list(result), [list(result.values())])


if __name__ == "__main__":
    main()
