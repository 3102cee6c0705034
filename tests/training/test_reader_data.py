import random

import pytest

from kairo.language.findings import column_name, findings
from kairo.language.labels import ATTRIBUTES, Act, Flag, Trait
from kairo.language.labels.support import Cue, Mark
from kairo.memory.store.slots import attributes
from kairo.paths import DATA_DIR
from training.reader.corpus import HERE
from training.reader.cued import AREAS, adapter_of, cued_examples, labels_of, read_cued
from training.reader.markup import read_example, read_examples
from training.reader.variation import varied, varied_cued


def test_markup_gives_the_plain_text_and_where_each_label_lies():
    example = read_example("@ask Any pets? ==> no⏎[[fact not pet: <my gran> has no {cat}]], why")
    [span] = example.spans
    assert (example.prev, example.text, example.flags) == (
        "Any pets?",
        "no\nmy gran has no cat, why",
        {Flag.ASK},
    )
    assert (span.act, span.traits, span.attribute) == (Act.FACT, {Trait.NOT}, "pet")
    marked = [example.text[start:end] for start, end in ((span.start, span.end), *span.who, *span.values)]
    assert marked == ["my gran has no cat", "my gran", "cat"]


@pytest.mark.parametrize("line", ["[[fakt: x]]", "[[fact: open", "[[fact name age: x]]", "@maybe hello"])
def test_bad_markup_is_refused(line):
    with pytest.raises(ValueError):
        read_example(line)


def test_variation_keeps_every_span_on_its_words():
    examples = [
        example for path in sorted((HERE / "examples").rglob("*.txt")) for example in read_examples(path)
    ]
    task = read_example("How do tides work?", "oasst1")
    for example in varied([*random.Random(0).sample(examples, 1500), task], random.Random(0)):
        for span in example.spans:
            assert 0 <= span.start < span.end <= len(example.text)
            assert all(span.start <= start < end <= span.end for start, end in (*span.values, *span.who))


def test_every_attribute_that_the_reader_finds_is_described():
    assert tuple(attributes()) == ATTRIBUTES


def test_marks_may_nest_and_share_a_run():
    example = read_cued(
        "@again Any luck? ==> [problem|[thing|wifi] is down], [tried restart|rebooted]", "", "support"
    )
    assert (example.prev, example.text, example.cues) == ("Any luck?", "wifi is down, rebooted", {Cue.AGAIN})
    assert {run.mark: example.text[run.start : run.end] for run in example.runs} == {
        Mark.THING: "wifi",
        Mark.PROBLEM: "wifi is down",
        Mark.TRIED: "rebooted",
        Mark.RESTART: "rebooted",
    }


@pytest.mark.parametrize("line", ["[danger|x]", "[thing|open", "shut]", "[x]", "[thing|]", "@thing x"])
def test_bad_marks_are_refused(line):
    with pytest.raises(ValueError):
        read_cued(line, "", "support")


def test_variation_keeps_every_run_inside_its_text():
    outside = [read_example(f"Nice. ==> we had rain on day {day}", "personachat") for day in range(10)]
    for example in varied_cued(random.Random(0).sample(cued_examples(), 1500), outside, random.Random(0)):
        assert all(0 <= run.start <= run.end <= len(example.text) for run in example.runs)


@pytest.mark.parametrize("area", AREAS)
def test_the_adapter_knows_every_label(area):
    labels, found = labels_of(area), findings("hello", "", adapter_of(area))
    assert [label for label in (*labels.Cue, *labels.Mark) if column_name(label) not in found.columns] == []


def test_our_weights_stay_under_25_megabytes():
    weights = [path for path in DATA_DIR.rglob("*") if path.suffix in (".onnx", ".npz")]
    assert len(weights) == 5
    assert sum(path.stat().st_size for path in weights) <= 25_000_000
