import pytest

from spacy_multipointer.errors import InputError, MultipointerWarning
from spacy_multipointer.workflows.distillation.texts import Sources, read_chunks


def test_text_in_another_encoding_must_be_named_and_a_guess_is_told(tmp_path):
    (path := tmp_path / "text").write_bytes("Это книга.".encode("cp1251"))
    sources = Sources(sentences=(str(path),))
    with pytest.raises(InputError, match=r"text:1: .*--encoding"):
        list(read_chunks(sources))
    assert list(read_chunks(sources._replace(encoding="cp1251"))) == [[("Это книга.", True)]]
    path.write_bytes("Eén café.".encode("cp1252"))
    with pytest.warns(MultipointerWarning, match="read as Latin-1"):
        assert list(read_chunks(sources)) == [[("Eén café.", True)]]
