import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kairo.errors import InvalidInputError, ModelUnavailableError
from kairo.models.ollama.address import url_of
from kairo.models.ollama.names import ModelName, text_of
from kairo.models.ollama.templates import format_of

seeded = settings(derandomize=True, deadline=None, database=None)
hub_words = st.lists(st.sampled_from(["a", "Lm2", "1.7B", "q8_0", "kairo"]), min_size=1, max_size=4).map(
    "-".join
)


@pytest.mark.parametrize(
    ("value", "url"),
    [
        ("box", "http://box:11434"),
        ("box.lan:8080", "http://box.lan:8080"),
        (":8080", "http://127.0.0.1:8080"),
        ("8080", "http://127.0.0.1:8080"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("http://0.0.0.0:9000/", "http://127.0.0.1:9000"),
        ("[::]:9000", "http://127.0.0.1:9000"),
        ("::1", "http://[::1]:11434"),
        ("http://box", "http://box:80"),
        ("HTTPS://box/ollama/", "https://box:443/ollama"),
        ("https://me:pw@box:1", "https://me:pw@box:1"),
        (' "localhost:1" ', "http://localhost:1"),
    ],
)
def test_each_spelling_of_ollama_host_gives_a_url(value, url):
    assert url_of(value) == url


@pytest.mark.parametrize(
    "value", ["box:port", "box:70000", "box:0", "ftp://box", "two words", "[::1", "a..b"]
)
def test_a_bad_ollama_host_is_named(value):
    with pytest.raises(ModelUnavailableError, match="OLLAMA_HOST is not an address"):
        url_of(value)


@seeded
@given(st.text("abh1.:/[]@ 0\n", max_size=14))
def test_any_host_is_refused_in_one_line_or_settles_on_one_url(value):
    try:
        url = url_of(value)
    except ModelUnavailableError as error:
        assert "\n" not in str(error)
    else:
        assert url_of(url) == url


@pytest.mark.parametrize(
    "name", ["", "hf:", "hf:solo", "hf:a/b/c", "hf:../x", "two words", "-rf", "a\nb", "a:"]
)
def test_a_bad_model_name_is_refused(name):
    with pytest.raises(InvalidInputError, match="not a model name"):
        ModelName.parse(name)


def test_spellings_of_one_model_share_a_key():
    names = ["llama3", "Llama3:latest", "library/llama3", "registry.ollama.ai/library/llama3:latest"]
    assert {ModelName.parse(name).key for name in names} == {"llama3"}


@seeded
@given(hub_words, hub_words)
def test_an_imported_model_is_listed_as_it_was_named(owner, repo):
    name = f"hf:{owner}/{repo}"
    assert text_of(ModelName.parse(name).in_ollama) == name


def test_long_repository_names_stay_apart_within_ollamas_limit():
    first, second = (ModelName.parse(f"hf:owner/{'x' * 90}{end}").in_ollama for end in "ab")
    assert first != second
    assert len(first) < 80


@pytest.mark.parametrize(
    ("name", "cloud"),
    [("big:cloud", True), ("big:120b-cloud", True), ("cloud", False), ("me/cloud:7b", False)],
)
def test_only_the_tag_marks_a_cloud_model(name, cloud):
    assert ModelName.parse(name).is_cloud is cloud


@pytest.mark.parametrize(
    ("jinja", "opening"),
    [
        ("<|im_start|> <|im_end|>", "<|im_start|>assistant\n"),
        ("<|im_start|> <|im_sep|> <|im_end|>", "<|im_start|>assistant<|im_sep|>"),
        ("<|im_start|> <|im_end|> enable_thinking", "</think>\n\n"),
        ("<|start_header_id|> <|eot_id|>", "assistant<|end_header_id|>\n\n"),
        ("<start_of_turn> <end_of_turn>", "<start_of_turn>model\n"),
        ("<|user|> <|end|> <|assistant|>", "<|assistant|>\n"),
    ],
)
def test_each_chat_format_opens_the_reply_its_own_way(jinja, opening):
    assert format_of(jinja).template.endswith(opening)
