import json
import subprocess
import sys

import pytest

from training import overlap

HELD = "I keep a heron in Tromsø."
FRAMES = """\
[values]
town = "Ely Rye"
port = "Bodø Tromsø"

[new-value]
town = ["I keep a heron in {}."]
port = [
    "I row to {}.",
    "I keep a heron in {}.",
]
"""


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")

    write("training/stock-phrases.txt", "# Formulas.\nhow are you today\n")
    write("data/set.jsonl", json.dumps({"text": f"How are you today? {HELD} I like moss."}) + "\n\n")
    return write


@pytest.fixture
def check(tmp_path, capsys):
    def check(data="data"):
        status = overlap.main([str(tmp_path / data)], tmp_path / "training")
        places = [line.split(": ")[0] for line in capsys.readouterr().out.splitlines()[:-1]]
        assert status == (1 if places else 0)
        return [place.removeprefix("training/") for place in places]

    return check


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("conflicts/training.txt", f"# Pairs.\n\n[ended]\nI whittle spoons | {HELD}", 4),
        ("conflicts/people.txt", f"[a rower]\nI row. | It is cold. {HELD} It bites.", 2),
        ("conflicts/frames.toml", FRAMES, 9),
        ("reader/examples/a.txt", "hi\n@ask [[fact pet: I keep {a heron} in Tromsø]]. What now?", 2),
        ("reader/support/a.txt", "@again I keep [thing|a heron] in Tromsø", 1),
        ("reader/examples/a.txt", f"@ask {HELD} ==> does it bite", 1),
        ("reader/examples/a.txt", "fix this⏎[[pasted: I keep a heron in Tromsø⏎Yours, Ulf]]", 1),
    ],
)
def test_a_copy_is_listed_with_its_line(write, check, name, text, line):
    write(f"training/{name}", text)
    assert check() == [f"{name}:{line}"]


@pytest.mark.parametrize(
    ("held", "copy"),
    [
        ("I'm Ulf's oldest lodger!", "im ulfs OLDEST lodger"),
        ("i ' m ulf ' s oldest lodger .", "I’m Ulf’s oldest lodger."),
        ("Well. Dr. Ulf mends my e-bike.", "dr ulf mends my ebike"),
        ("No herons. Only two storks.", "no herons, only two storks"),
        ("你好。我养了一只苍鹭。", "我养了一只苍鹭"),
    ],
)
def test_case_and_punctuation_do_not_hide_a_copy(write, check, held, copy):
    write("data/more.json", json.dumps([held]))
    write("training/reader/examples/a.txt", copy)
    assert check() == ["reader/examples/a.txt:1"]


@pytest.mark.parametrize(
    "text", ["I like moss.", "How are you, today?", "I keep a heron in Ely.", f"# {HELD}"]
)
def test_short_stock_different_and_commented_sentences_pass(write, check, text):
    write("training/conflicts/training.txt", text)
    assert check() == []


@pytest.mark.parametrize(
    ("name", "text", "counts"),
    [
        ("data/deep/chat.json", '\ufeff{"a": [{"b": [null, 3, "Ulf hid the ladle"]}]}', True),
        ("data/log.csv", 'who,what\nUlf,"Again, sadly.\nUlf hid the ladle"\n', True),
        ("user-cases.md", '| # | Input | Today |\n| 1 | "Hi" → "Oh⏎Ulf hid the ladle." | Nothing |', True),
        ("user-cases.md", '| # | Input | Today |\n| 1 | "Hi" | "Ulf hid the ladle." |', False),
        ("data/texts.jsonl", '{"text": "Ulf hid the ladle"}', False),
        ("data/README.md", "Ulf hid the ladle", False),
    ],
)
def test_what_counts_as_evaluation_text(write, check, name, text, counts):
    write(name, text)
    write("training/conflicts/training.txt", "Ulf hid the ladle.")
    assert bool(check()) == counts


@pytest.mark.parametrize(
    ("name", "text", "data", "message"),
    [
        ("other/a.txt", "", "absent", "is not a folder"),
        ("other/a.txt", "", "other", "holds no evaluation text"),
        ("other/set.jsonl", "\n", "other", "holds no evaluation text"),
        ("other/texts.jsonl", '{"text": "for training"}', "other", "holds no evaluation text"),
        ("data/cut.json", '{"text": ', "data", "cut.json"),
        ("training/reader/examples/a.txt", "hi\n[[fact: never closed", "data", "a.txt:2"),
    ],
)
def test_a_check_that_cannot_be_made_is_an_error(write, check, capsys, name, text, data, message):
    write("user-cases.md", '| Input |\n| "These alone are not the evaluation sets." |')
    write(name, text)
    with pytest.raises(SystemExit) as stopped:
        check(data)
    assert stopped.value.code == 2
    assert message in capsys.readouterr().err


def test_the_command_finds_a_copy_in_the_projects_own_files(write, tmp_path):
    pairs = overlap.pair_texts(overlap.TRAINING / "conflicts/training.txt")
    line, text = next(pair for pair in pairs if len(pair[1].split()) >= overlap.FEWEST_WORDS)
    write("data/more.json", json.dumps(text))
    command = [sys.executable, "-m", "training.overlap", tmp_path / "data"]
    done = subprocess.run(command, cwd=overlap.TRAINING.parent, capture_output=True, text=True)
    assert done.returncode == 1
    assert f'training/conflicts/training.txt:{line}: "' in done.stdout
