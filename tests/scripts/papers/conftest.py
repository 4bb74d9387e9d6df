import pytest

from scripts import paper
from tests.distributions import lay_out, write

_ENCODER = "width = 16\ndepth = 1\nword_size = 4\nchar_size = 4\nchar_filters = 8\n"
_POINTER = "decoder_size = 8\narc_size = 8\nlabel_size = 4\n"
_TINY = {
    "joint": "[components.encoder]\n[components.encoder.model]\n"
    f"{_ENCODER}[components.parser]\n[components.parser.model]\n{_POINTER}",
    "reorder": f"[components.reorderer]\n[components.reorderer.model]\n{_POINTER}"
    f"[components.reorderer.model.tok2vec]\n{_ENCODER}"
    "[components.parser]\n[components.parser.model]\nhidden_size = 8\nattention_size = 8\n",
}


@pytest.fixture(scope="session")
def treebanks(tmp_path_factory):
    return lay_out(tmp_path_factory.mktemp("treebanks"))


@pytest.fixture
def experiment(treebanks, tmp_path, monkeypatch, capsys):
    """Run steps of the workflow `paper` at a tiny size, in an empty folder, for their output."""
    monkeypatch.chdir(tmp_path)

    def run(corpus, recipe, *variants, steps=("prepare", "train", "score"), options=()):
        write(tmp_path / "tiny.cfg", "[components]\n" + _TINY[recipe])
        common = ["--recipe", recipe, "--variants", ",".join([*variants, "tiny.cfg"])]
        common += ["--treebanks", str(treebanks), "--steps", "1", *map(str, options)]
        for step in steps:
            paper.main([step, corpus, *common])
        return capsys.readouterr().out

    return run
