import os
import shutil
from dataclasses import replace

import pytest
from scipy import special

from kairo.models.deberta import Deberta, pooled
from kairo.models.scorer import MODEL, REVISION, Scorer


def conflicts_of(kairo, earlier, later):
    user = kairo.user("alex")
    user.memory.retain(earlier)
    user.memory.retain(later)
    return user.conflicts.all()


@pytest.mark.parametrize(
    ("earlier", "later", "count"),
    [
        ("I've never been on a boat.", "I got seasick on the ferry last week.", 1),
        ("I use Windows at work.", "My own laptop runs Debian.", 0),
    ],
)
def test_the_scorer_decides_what_no_slot_shows(kairo, earlier, later, count):
    assert len(conflicts_of(kairo, earlier, later)) == count


def test_the_forward_pass_equals_the_reference_implementation(kairo):
    reference = pytest.importorskip("sentence_transformers", reason="needs the rerank extra")
    pairs = [
        ("I keep bees.", "I have never owned an animal of any sort."),
        ("Zoë is six.", "She is a child."),
    ]
    kairo.scorer.fetch()
    model = Deberta(kairo.scorer.folder)
    head = model.weights("classifier.")
    logits = (
        pooled(model.encode(pairs, {})[0], model.weights("pooler."), special) @ head["weight"].T
        + head["bias"]
    )
    assert logits == pytest.approx(reference.CrossEncoder(MODEL, revision=REVISION).predict(pairs), abs=1e-3)


def test_without_the_download_the_slots_stand_in(kairo, monkeypatch, tmp_path, caplog):
    def offline(*arguments, **options):
        raise OSError("no network")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    kairo.scorer.folder = tmp_path / "scorer"
    assert len(conflicts_of(kairo, "I live in Ghent.", "I moved to Porto.")) == 1
    assert caplog.text.count("could not be downloaded") == 1


def test_a_damaged_download_is_dropped(kairo, tmp_path):
    scorer = Scorer(replace(kairo.settings, cache=tmp_path))
    scorer.folder.mkdir(parents=True)
    for name in (".complete", "tokenizer.json", "model.safetensors"):
        (scorer.folder / name).write_text("cut off")
    assert scorer.chances([("I keep bees.", "I sold my bees.")]) is None
    assert not scorer.ready


@pytest.mark.parametrize("error", [MemoryError(), OSError(12, "Cannot allocate memory")])
def test_running_out_of_memory_keeps_the_download(kairo, tmp_path, monkeypatch, error):
    def exhausted(*arguments):
        raise error

    kairo.scorer.fetch()
    scorer = Scorer(replace(kairo.settings, cache=tmp_path))
    shutil.copytree(kairo.scorer.folder, scorer.folder, copy_function=os.symlink)
    with monkeypatch.context() as short:
        short.setattr(Deberta, "encode", exhausted)
        assert scorer.chances([("I keep bees.", "I sold my bees.")]) is None
    assert scorer.ready and scorer.chances([("I keep bees.", "I sold my bees.")])


def test_the_scorer_is_neither_fetched_nor_run_while_writers_wait(kairo, alex, monkeypatch):
    inside = []

    def watch(method):
        def watched(*arguments):
            with alex.bank.db.connection() as connection:
                inside.append(connection.in_transaction)
            return method(*arguments)

        monkeypatch.setattr(kairo.scorer, method.__name__, watched)

    for method in (kairo.scorer.fetch, kairo.scorer.chances, kairo.scorer.entailment):
        watch(method)
    [conflict] = conflicts_of(kairo, "I live in Ghent.", "I live in Porto.")
    alex.conflicts.resolve(conflict.id, "merge")
    alex.memory.edit(alex.memory.add("I am vegan.").id, "I eat steak every week.")
    alex.memory.retain("I moved to Riga.")
    alex.tidy_up.read()
    alex.tidy_up.apply()
    alex.memory.forget(conflict.older.id)
    alex.run_jobs()
    assert inside and not any(inside)
