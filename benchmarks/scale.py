"""Recall and ingest at 5,000 and 50,000 messages beside plain Chroma, and the app's memory use. Linux only.

python -m benchmarks.scale DATA_FOLDER

The messages are LoCoMo's sentences, paired at random. The reranker is off, and the questions are read
beforehand: neither cost depends on the size.
"""

import os
import random
import re
import sys
import tempfile
from datetime import timedelta
from pathlib import Path
from statistics import median

import chromadb
from playwright.sync_api import sync_playwright

from benchmarks.common import print_table, scratch_kairo, seconds
from benchmarks.locomo import read_dialogues
from kairo import Message
from kairo.language.sentences import sentences
from tests import browser
from tests.fake_ollama import FakeOllama

SMALL, LARGE = 5_000, 50_000
QUESTIONS = 200
PER_CONVERSATION = 25
CHROMA_BATCH = 5_000


def messages(dialogues, count):
    chance = random.Random(1)
    said = [(m.speaker, s) for dialogue in dialogues for m in dialogue.messages for s in sentences(m.text)]
    start = dialogues[0].asked_at - timedelta(days=1000)
    for number in range(count):
        (speaker, first), (_, second) = chance.sample(said, 2)
        at = start + timedelta(days=1000 * number / count)
        yield Message(f"{first} {second}", speaker, at, f"c{number // PER_CONVERSATION}", str(number))


def plain_chroma(folder, embedder, texts):
    client = chromadb.PersistentClient(folder, chromadb.Settings(anonymized_telemetry=False))
    collection = client.create_collection("plain", embedding_function=None, metadata={"hnsw:space": "cosine"})
    for start in range(0, len(texts), CHROMA_BATCH):
        batch = texts[start : start + CHROMA_BATCH]
        collection.add([str(start + i) for i in range(len(batch))], embedder.embed(batch), documents=batch)
    return collection


def app_megabytes(home, name, questions):
    """The peak resident memory of the app's process, after chatting, a conflict check and opening the Memory page."""
    with FakeOllama() as ollama, sync_playwright() as playwright:
        app = browser.App(home / "app.log").start(
            KAIRO_HOME=str(home), OLLAMA_HOST=ollama.url, KAIRO_MODEL="scripted"
        )
        try:
            page = browser.launch(playwright).new_page()
            page.set_default_timeout(browser.WAIT_MS)
            browser.enter(page, app, name)
            for number, text in enumerate([*questions, "I live in Ghent.", "I moved to Porto."]):
                browser.send(page, text)
                page.get_by_test_id("stFeedback").nth(number).wait_for()
            page.get_by_text("Remembered: I moved to Porto").wait_for()
            browser.go_to(page, "Memory")
            page.get_by_role("heading", name="Memory").first.wait_for()
            page.wait_for_timeout(3000)
            return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{app.pid}/status").read_text())[1]) // 1024
        finally:
            app.stop()


def main(folder):
    dialogues = read_dialogues(folder)
    questions = random.Random(2).sample([asked.text for d in dialogues for asked in d.questions], QUESTIONS)
    now = dialogues[0].asked_at
    with scratch_kairo(reranker=None) as kairo, tempfile.TemporaryDirectory() as plain_folder:
        kairo.user("warm-up").memory.ingest(messages(dialogues, 50))
        small, large, plain = kairo.user("small"), kairo.user("large"), []
        few = list(messages(dialogues, SMALL))
        texts = [message.text for message in few]
        plain_ingest = seconds(lambda: plain.append(plain_chroma(plain_folder, kairo.embedder, texts)))
        ingest = seconds(lambda: small.memory.ingest(few))
        large.memory.ingest(messages(dialogues, LARGE))
        searches = (
            lambda text: plain[0].query(kairo.embedder.embed([text]), n_results=5),
            lambda text: small.memory.recall(text, at=now),
            lambda text: large.memory.recall(text, at=now),
        )
        for text in questions:  # The reader keeps what it has found.
            small.recaller.read(text, now)

        def afresh(search, text):
            kairo.embedder.vector.cache_clear()
            return seconds(lambda: search(text))

        # In turns, so that whatever else the machine does slows all three alike.
        times = [[afresh(search, text) for search in searches] for text in questions]
        plain_ms, small_ms, large_ms = (1000 * median(column) for column in zip(*times, strict=True))
        print_table(
            ["Measure", "KAIRO", "Compared with", "Ratio", "Target"],
            [
                [
                    f"Median recall at {SMALL:,}",
                    f"{small_ms:.1f} ms",
                    f"embed and query on Chroma, {plain_ms:.1f} ms",
                    f"{small_ms / plain_ms:.2f}",
                    "3",
                ],
                [
                    f"Median recall at {LARGE:,}",
                    f"{large_ms:.1f} ms",
                    f"KAIRO at {SMALL:,}",
                    f"{large_ms / small_ms:.2f}",
                    "2",
                ],
                [
                    f"Ingest of {SMALL:,}",
                    f"{ingest:.1f} s",
                    f"embed and add to Chroma, {plain_ingest:.1f} s",
                    f"{ingest / plain_ingest:.2f}",
                    "1.5",
                ],
            ],
        )
        megabytes = app_megabytes(kairo.settings.home, "large", questions[:3])
        print(f"The app's peak memory at {LARGE:,} messages: {megabytes} MB, on {os.cpu_count()} cores.\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
