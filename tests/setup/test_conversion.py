import json

import gguf
import numpy as np
import pytest

from kairo.models.conversion import Architecture, Vocabulary, write_gguf
from tests.setup.tiny_model import CONFIG, TENSORS, TOKENIZER, safetensors


@pytest.fixture
def convert(tmp_path, monkeypatch):
    monkeypatch.setattr("kairo.models.conversion.writing._VALUES_AT_ONCE", 500)

    def run(dtype="F32", tokenizer=TOKENIZER, **config):
        shards = [tmp_path / "first", tmp_path / "second"]
        for start, shard in enumerate(shards):
            shard.write_bytes(safetensors(dict(list(TENSORS.items())[start::2]), dtype))
        architecture = Architecture.of(json.dumps(CONFIG | config).encode("utf-8-sig"))
        vocabulary = Vocabulary(tokenizer, {}, "the template")
        write_gguf(tmp_path / "out", "Tiny", architecture, vocabulary, shards, lambda *_: None)
        reader = gguf.GGUFReader(tmp_path / "out")
        fields = {name.removeprefix("tokenizer."): field.contents() for name, field in reader.fields.items()}
        return fields, {tensor.name: tensor for tensor in reader.tensors}

    return run


def values(tensor):
    return gguf.dequantize(tensor.data, tensor.tensor_type)


@pytest.mark.parametrize("dtype", ["F32", "F16", "BF16"])
def test_weights_survive_as_q8_0_where_their_rows_allow_it(convert, dtype):
    _, tensors = convert(dtype)
    assert len(tensors) == len(TENSORS)
    for ours, theirs, kind in [
        ("blk.0.ffn_up", "layers.0.mlp.up_proj", "Q8_0"),
        ("blk.0.ffn_down", "layers.0.mlp.down_proj", "F16"),
        ("output_norm", "norm", "F32"),
    ]:
        assert tensors[f"{ours}.weight"].tensor_type.name == kind
        assert np.allclose(values(tensors[f"{ours}.weight"]), TENSORS[f"model.{theirs}.weight"], atol=0.04)


@pytest.mark.parametrize("letter", ["q", "k"])
def test_the_halves_of_each_head_become_neighbours(convert, letter):
    ours = values(convert()[1][f"blk.0.attn_{letter}.weight"])
    theirs = TENSORS[f"model.layers.0.self_attn.{letter}_proj.weight"]
    assert np.allclose(ours[[0, 1, 2, 15, 16, 17]], theirs[[0, 8, 1, 15, 16, 24]], atol=0.04)


def test_each_row_of_the_embedding_has_a_token_of_the_right_kind(convert):
    fields, _ = convert()
    assert fields["ggml.tokens"] == ["a", "b", "ab", "<think>", "<|im_end|>", "[PAD5]", "[PAD6]", "[PAD7]"]
    kinds = [gguf.TokenType(kind).name for kind in fields["ggml.token_type"][2:6]]
    assert kinds == ["NORMAL", "USER_DEFINED", "CONTROL", "UNUSED"]
    assert (fields["ggml.merges"], fields["ggml.eos_token_id"]) == (["a b"], 4)
    assert (fields["chat_template"], fields["ggml.add_bos_token"]) == ("the template", False)


def test_smollm3_has_its_own_architecture_and_splitter(convert):
    fields, _ = convert(architectures=["SmolLM3ForCausalLM"])
    assert (fields["general.architecture"], fields["ggml.pre"]) == ("smollm3", "smaug-bpe")
    assert fields["smollm3.attention.head_count_kv"] == 2


def test_llama_3_slows_only_its_slow_rotations_and_begins_with_its_token(convert):
    tokenizer = TOKENIZER | {
        "pre_tokenizer": {"type": "Split", "pattern": {"Regex": r"\p{N}{1,3}"}},
        "post_processor": {"processors": [{"type": "ByteLevel"}, {"single": [{"SpecialToken": {}}]}]},
    }
    rope = {"rope_type": "llama3", "factor": 32.0}
    fields, tensors = convert(tokenizer=tokenizer, rope_scaling=rope, rope_theta=500_000)
    factors = list(values(tensors["rope_freqs.weight"]))
    assert factors[:4] == [1] * 4 and 1 < factors[4] < 32 and factors[5:] == [32] * 3
    assert (fields["ggml.pre"], fields["ggml.add_bos_token"]) == ("llama-bpe", True)


def test_a_sentencepiece_vocabulary_scores_the_earlier_merge_higher(convert):
    model = {"byte_fallback": True, "vocab": {"<0x41>": 0, "ab": 1, "ba": 2}, "merges": ["b a", "a b"]}
    fields, _ = convert(tokenizer={"model": model})
    assert fields["ggml.model"] == "llama" and fields["ggml.token_type"][0] == gguf.TokenType.BYTE
    assert fields["ggml.scores"][2] > fields["ggml.scores"][1]


@pytest.mark.parametrize(
    "config",
    [
        {"architectures": ["Qwen3ForCausalLM"]},
        {"rope_scaling": {"rope_type": "yarn", "factor": 2}},
        {"quantization_config": {"bits": 4}},
        {"hidden_act": "gelu"},
        {"hidden_size": None},
    ],
)
def test_a_model_that_we_would_write_wrongly_is_not_ours(config):
    assert Architecture.of(json.dumps(CONFIG | config).encode()) is None
