"""Questions about long files, and the time that indexing takes.

python -m benchmarks.files [--speed]

The files are made from texts on this machine: Python's own reference, and Debian's /usr/share/common-licenses.
Each case is a model-written question, a pattern for its answer, and one for the pages that hold it.
"""

import argparse
import json
import re
import textwrap
from functools import partial
from pathlib import Path
from pydoc_data.topics import topics

from benchmarks.common import print_table, scratch_kairo, seconds
from tests.everyday.documents import docx, pdf

REPLY_TOKENS = 60
PAGE = 2400  # characters
LICENCES = ("Apache-2.0", "GFDL-1.3", "GPL-3", "LGPL-2.1", "MPL-2.0")
SUBJECTS = (
    "assert atom-identifiers binary customization debugger formatstrings nonlocal sequence-types while with"
)
PREFACE = "My name is Ottokar and I live in Zagora. I am allergic to quinces. Remember that. "


def paged(texts):
    text = " ".join((PREFACE + " ".join(texts)).split())
    return textwrap.wrap(text.encode("latin-1", "ignore").decode("latin-1"), PAGE)


def ask(user, pages, cases, start):
    """`start` gives the arguments of each message, from the reply before it."""
    marks, reply = [], None
    for question, answer, evidence in cases:
        holding = {number for number, page in enumerate(pages, 1) if re.search(evidence, page)}
        assert holding, evidence
        reply = user.chat(question, **start(reply))
        words, _, source = reply.text.partition("*Source: ")
        cited = {int(number) for number in re.findall(r"page (\d+)", source)}
        right = bool(re.search(answer, words.partition("*Looked at")[0], re.IGNORECASE))
        marks.append((right, bool(cited & holding), right and bool(cited & holding)))
        print(marks[-1], sorted(holding), question, repr(reply.text), flush=True)
    return marks


def questions(kairo):
    cases = json.loads((Path(__file__).with_name("cases") / "files.json").read_text(encoding="utf-8"))
    reference = paged(topics[subject] for subject in SUBJECTS.split())
    licences = paged(Path("/usr/share/common-licenses", name).read_text() for name in LICENCES)
    user = kairo.user("reader")
    user.projects.create("Python")
    user.files.add(pdf(reference), "python.pdf", project="Python")
    attached = user.files.read(docx(licences), "licences.docx")
    marks = {
        f"A project's PDF of {len(reference)} pages, each question in a new chat": ask(
            user, reference, cases["python.pdf"], lambda _: {"project": "Python"}
        ),
        f"An attached Word file of {len(licences)} pages, in one chat": ask(
            user,
            licences,
            cases["licences.docx"],
            lambda last: {"conversation": last.conversation} if last else {"files": [attached]},
        ),
    }
    kairo.wait_until_idle()
    print_table(
        ["File", "Questions", "Right answer", "Right page", "Both"],
        [[name, len(some), *map(sum, zip(*some, strict=True))] for name, some in marks.items()],
    )
    print("Memories:", [memory.text for memory in user.memory.all()])


def speed(kairo):
    pages, times = paged(topics.values()) * 2, {}
    kairo.user("warm").files.add(pdf(pages[:3]), "a.pdf")
    for count in (30, 300):  # The short file has every tenth page, since some cost more to embed than others.
        data, user = pdf(pages[: 300 : 300 // count]), kairo.user(f"{count} pages")
        texts = [passage.text for passage in user.files.read(data, "a.pdf").passages]
        times[count] = (
            seconds(partial(user.files.add, data, "a.pdf")),
            seconds(partial(kairo.embedder.embed, texts)),
        )
    print_table(
        ["Pages", "Reading and indexing, s", "Embedding alone, s", "Ratio", "Against 30 pages"],
        [
            [count, whole, alone, f"{whole / alone:.2f}", whole / times[30][0]]
            for count, (whole, alone) in times.items()
        ],
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speed", action="store_true", help="time indexing, and ask nothing")
    with scratch_kairo(reply_tokens=REPLY_TOKENS) as opened:
        (speed if parser.parse_args().speed else questions)(opened)
