import math
import re
import shutil

import pytest
import spacy
from spacy.training import Example

from spacy_multipointer import MultipointerError, sentences_to_doc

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


@pytest.mark.parametrize("value", [math.nan, math.inf, -math.inf])
def test_weights_that_are_not_finite_are_damage(tiny_model, tmp_path, value):
    nlp = spacy.load(tiny_model)
    nlp.get_pipe("parser").model.shims[0].weights[0].data.view(-1)[3] = value
    nlp.to_disk(tmp_path)
    with pytest.raises(MultipointerError, match=r"parser.weights-0.*damaged.*not finite"):
        spacy.load(tmp_path)
    with pytest.raises(MultipointerError, match=r"damaged.*not finite"):
        spacy.load(tiny_model).from_bytes(nlp.to_bytes())


def test_so_are_those_of_spacys_own_layers(sample, tmp_path):
    nlp = spacy.blank("nl")
    tok2vec = spacy.pipeline.tok2vec.DEFAULT_TOK2VEC_MODEL
    tagger = nlp.add_pipe("multipointer_tagger", config={"model": {"tok2vec": tok2vec}})
    doc = sentences_to_doc(nlp.vocab, sample[:2])
    nlp.initialize(lambda: [Example(doc, doc)])
    next(node for node in tagger.model.walk() if node.has_param("E")).get_param("E")[0] = math.nan
    nlp.to_disk(tmp_path)
    with pytest.raises(MultipointerError, match=r"tagger.model.*damaged.*not finite"):
        spacy.load(tmp_path)
