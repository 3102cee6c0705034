import random

import pytest

from kairo.language.labels import ATTRIBUTES, Act, Flag, Trait
from kairo.memory.store.slots import attributes
from training.reader.corpus import HERE
from training.reader.markup import read_example, read_examples
from training.reader.variation import varied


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
