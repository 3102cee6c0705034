"""What the user has dismissed or had forgotten stays gone when a later version stems words differently."""

import io
import sys
from dataclasses import dataclass

import pytest
import snowballstemmer

from kairo import Kairo, Message
from kairo.language.words import stem
from tests.durability.test_fixtures import unpack
from tests.helpers import files_holding, stored
from tests.reflections.test_verdicts import DISMISSED, FOLDER, dwell_on
from tests.transfer.samples import exported

# Their caches hold models, which are slow to load and know no stems.
MODELS = ("kairo.language.reader", "kairo.language.windows", "kairo.models")


@dataclass
class Truncating:
    letters: int

    def stemWord(self, word):
        return word[: self.letters]

    def stemWords(self, words):
        return list(map(self.stemWord, words))


STEMMERS = {
    "porter": snowballstemmer.stemmer("porter"),
    "five letters": Truncating(5),
    "none": Truncating(99),
}


def clear_caches():
    for name, module in list(sys.modules.items()):
        if name.startswith("kairo.") and not name.startswith(MODELS):
            for thing in vars(module).values():
                if hasattr(thing, "cache_clear") and thing.__module__ == name:
                    thing.cache_clear()


@pytest.fixture(params=STEMMERS)
def change_stemmer(request):
    """Call it to have every part of KAIRO use another stemmer from then on."""
    with pytest.MonkeyPatch.context() as patch:

        def change():
            before = stem("generously")
            patch.setattr(snowballstemmer, "stemmer", lambda _: STEMMERS[request.param])
            clear_caches()
            assert stem("generously") != before

        yield change
    clear_caches()


def test_dismissed_topics_stay_dismissed(ollama, change_stemmer):
    subjects = ("cranberries", "meditation", "chess")
    with Kairo.open() as kairo:
        alex = kairo.user("alex")
        assert len(dwell_on(alex, *subjects)) == len(subjects)
        for reflection in alex.reflections.all():
            alex.reflections.dismiss(reflection.id)
        # Of all but the last subject, only a hash is then left.
        for conversation in alex.conversations.all():
            if subjects[-1] not in conversation.title:
                alex.delete_conversation(conversation.id)

    change_stemmer()
    with Kairo.open() as kairo:
        found = dwell_on(kairo.user("alex"), *subjects, "quince")
    assert found == {("You keep coming back to “quince”.", "inferred")}


def test_the_dismissals_of_format_1_hold(ollama, home, change_stemmer):
    user_id = unpack(FOLDER, home)
    change_stemmer()
    with Kairo.open() as kairo:
        assert dwell_on(kairo.user_by_id(user_id), *DISMISSED, "astronomy", "quince") == {
            ("You keep coming back to “astronomy”.", "confirmed"),
            ("You keep coming back to “quince”.", "inferred"),
        }


def test_forgotten_words_stay_gone(ollama, home, change_stemmer):
    said = (
        "I collect fossils.",
        "Where can I sell old fossils?",
        "How do I store my fossils?",
        "I keep bees.",
    )
    history = [Message(text, conversation=f"c{number}", ref="1") for number, text in enumerate(said)]
    with Kairo.open() as kairo:
        alex = kairo.user("alex")
        alex.memory.ingest(history, learn=True)
        kairo.wait_until_idle()
        assert any("fossils" in reflection.text for reflection in alex.reflections.all())
        earlier = exported(alex)
        alex.memory.forget_many(memory.id for memory in alex.memory.all() if "fossil" in memory.text)

    change_stemmer()
    with Kairo.open() as kairo:
        alex = kairo.user("alex")
        assert alex.memory.ingest(history, learn=True) == 0
        alex.transfer.import_file(io.BytesIO(earlier), "export.json")
        alex.memory.reindex()
        alex.tidy_up.read()
        alex.tidy_up.apply()
        kairo.wait_until_idle()
        assert stored(alex) == ["I keep bees."]
        assert alex.memory.recall("bees")[0].text == "I keep bees."
    assert files_holding(home, "fossil") == []
