"""What a cold `kairo recall` has to load."""

import subprocess
import sys

import numpy as np

from kairo.models import embedder
from kairo.settings import DEFAULT_EMBEDDER, Settings

HEAVY = {
    *("clevercsv", "dateparser", "fastembed", "httpx", "ijson", "langchain_community", "langchain_core"),
    *("pandas", "pydantic", "pypdf", "python_calamine", "scipy"),
}


def test_the_core_and_an_english_date_import_no_heavy_library():
    script = (
        "import sys, kairo.core, kairo.inputs, kairo.language.dates as dates;"
        "assert dates.find_period('on 3 March', kairo.inputs.moment()); print(*sys.modules)"
    )
    assert HEAVY.isdisjoint(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_the_default_embedder_gives_the_vectors_that_fastembed_gives():
    settings, texts = Settings.from_env(), ["I keep bees.", "", "東京 😀", "a long note " * 300]
    ours = embedder.Embedder(settings, None).embed(texts)
    theirs = embedder._other_model(DEFAULT_EMBEDDER, embedder._folder(DEFAULT_EMBEDDER, settings.cache))
    assert np.allclose(ours, list(theirs(texts)), atol=1e-5)
