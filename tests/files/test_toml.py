from dataclasses import dataclass

import pytest

from kairo.errors import InvalidInputError
from kairo.files.toml import read_toml


@dataclass
class Shop:
    name: str
    prices: tuple[int, ...] = ()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_toml_reads_alike_as_notepad_saves_it(tmp_path, encoding):
    (path := tmp_path / "shop.toml").write_bytes('name = "£4 Café"\r\nprices = [4]\r\n'.encode(encoding))
    assert read_toml(path, Shop) == Shop("£4 Café", (4,))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name =", "not valid TOML.*"),
        ("", '"name" is missing'),
        ('nmae = "a"', '"nmae" is an unknown key'),
        ('name = "a"\nprices = [4, "dear"]', '"prices.2" cannot be "dear"'),
    ],
)
def test_a_fault_names_the_file_and_the_key(tmp_path, text, cause):
    (path := tmp_path / "shop.toml").write_text(text, encoding="utf-8")
    with pytest.raises(InvalidInputError, match=f"shop.toml: .*{cause}"):
        read_toml(path, Shop)
