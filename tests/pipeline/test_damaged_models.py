import re
import shutil

import pytest
import spacy

from spacy_multipointer import MultipointerError

DAMAGES = {
    "cut": lambda data: data[: len(data) // 2],
    "half zeros": lambda data: data[: len(data) // 2].ljust(len(data), b"\0"),
    "empty": lambda data: b"",
}
FILES = [
    "parser/weights-0.safetensors",
    "encoder/weights-0.safetensors",
    "tagger/cfg",
    "tagger/model",
    "meta.json",
    "vocab/strings.json",
]


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_is_named(tiny_model, tmp_path, name, damage):
    path = shutil.copytree(tiny_model, tmp_path / "model") / name
    path.write_bytes(DAMAGES[damage](path.read_bytes()))
    with pytest.raises(MultipointerError, match=re.escape(str(path))):
        spacy.blank("nl").add_pipe("multipointer", config={"model": str(tmp_path / "model")})


def test_damaged_bytes_are_refused(tiny_model):
    tagger = spacy.load(tiny_model).get_pipe("tagger")
    data, weights = tagger.to_bytes(), tagger.model.shims[0].to_bytes()
    with pytest.raises(MultipointerError, match="checksum"):
        tagger.from_bytes(data.replace(weights[-64:], bytes(64)))
