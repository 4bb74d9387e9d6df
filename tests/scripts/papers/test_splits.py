import re
import shutil

import pytest

from scripts.papers.corpora import CORPORA
from spacy_multipointer import MultipointerError
from tests.distributions import CTB_ARCS, GERMAN, WSJ_ARCS, conll, repeat, write

EXPECTED = {
    "ptb": ([200, 2199], [2200], [2300]),
    "lctb": ([1, 270, 440, 816, 886, 1001, 1137, 1148], [301], [271]),
    "zctb": ([1, 270, 271, 301, 400, 440, 1001], [886, 1148], [816, 1137]),
    "negra": ([1, 18602], [19603, 20602], [18603, 19602]),
    "tiger": ([1, 2], [3], [4]),
    "dptb": ([3915, 43746], [43747, 45446], [45447, 47862]),
    "craft": ([11, 12], [13], [14]),
    "craft-traces": ([11, 12], [13], [14]),
    "pcc": ([2, 3, 4, 5, 6, 7, 8, 9, 12], [10], [11]),
}


def read(name, root, dependencies=True):
    splits = CORPORA[name].read(root, dependencies=dependencies).sentences
    return [list(splits[split]) for split in ("train", "dev", "test")]


def numbers(splits):
    return tuple([int(re.search(r"No(\d+)", s.text)[1]) for s in split] for split in splits)


@pytest.fixture
def root(treebanks, tmp_path):
    return shutil.copytree(treebanks, tmp_path / "copy")


@pytest.mark.parametrize("name", CORPORA)
def test_standard_splits(name, treebanks):
    is_joint = "joint" in CORPORA[name].configs
    splits = read(name, treebanks, is_joint)
    assert numbers(splits) == EXPECTED[name]
    for sentence in (sentence for split in splits for sentence in split):
        assert len(sentence.words) == 5
        assert (sentence.dependencies is not None) == (is_joint and name != "pcc")
        assert sentence.tree.is_discontinuous == (name not in ("ptb", "lctb", "zctb", "craft"))
        assert sentence.words[-1].tag in (".", "$.", "PU")
        assert sentence.words[3].text in ("paint", "雨伞", "geölt")


def test_the_whole_of_negra_goes_by_position(tmp_path):
    one_word = "#BOS {n}\nNo{n}\tNE\t--\t--\t0\n#EOS {n}\n"
    write(tmp_path / "negra/negra-corpus.export", repeat(one_word, range(20_602)))
    train, dev, test = numbers(read("negra", tmp_path, dependencies=False))
    assert (train[-1], test[0], test[-1], dev[0], len(dev)) == (18601, 18602, 19601, 19602, 1000)


def test_without_the_dptb_the_ptb_is_resolved_and_that_is_said(root):
    shutil.rmtree(root / "dptb")
    splits = read("dptb", root, dependencies=False)
    assert numbers(splits) == EXPECTED["ptb"]
    assert splits[0][0].tree.is_discontinuous
    assert "not Evang" in CORPORA["dptb"].read(root, dependencies=False).notes[0]


def test_each_split_of_the_ctb_has_its_own_dependency_files(root):
    shutil.rmtree(root / "ctb/dependencies")
    for name in ("lctb", "zctb"):
        for split, files in zip(("train", "dev", "test"), EXPECTED[name], strict=True):
            write(root / f"ctb/{name}/{split}.conll", conll(CTB_ARCS, files), "gb2312")
    for name in ("lctb", "zctb"):
        assert numbers(read(name, root)) == EXPECTED[name]


def test_an_archive_reads_like_its_folder_and_may_lie_beside_it(root):
    shutil.make_archive(root / "ptb/LDC99T42", "gztar", root / "ptb/treebank_3")
    assert numbers(read("ptb", root)) == EXPECTED["ptb"]
    shutil.rmtree(root / "ptb/treebank_3")
    assert numbers(read("ptb", root)) == EXPECTED["ptb"]


@pytest.mark.parametrize("name", CORPORA)
def test_a_missing_corpus_says_whence_and_where(name, tmp_path):
    with pytest.raises(MultipointerError, match=r"licensed by|free") as error:
        read(name, tmp_path)
    assert f"in {tmp_path / CORPORA[name].folder}" in str(error.value)


def test_missing_dependencies_name_the_converter(root):
    shutil.rmtree(root / "ptb/dependencies")
    with pytest.raises(MultipointerError, match=r"Stanford parser 3\.3\.0"):
        read("ptb", root)
    assert numbers(read("ptb", root, dependencies=False)) == EXPECTED["ptb"]


@pytest.mark.parametrize(
    ("name", "file", "text", "message"),
    [
        ("ptb", "ptb/dependencies/dev.conll", conll(WSJ_ARCS, [7]), r"dev\.conll does not.*No7"),
        ("ptb", "ptb/dependencies/train.conll", conll(WSJ_ARCS, [200]), "part ways at sentence 2"),
        ("ptb", "ptb/older/dev.conll", conll(WSJ_ARCS, [7]), "clash"),
        ("lctb", "ctb/dependencies/chtb_001.conll", "No1\tNR\t0\tROOT\n", r"chtb_001\.conll:1"),
        ("lctb", "ctb/data/bracketed/chtb_002.fid", "(IP (VV a))", r"Add chtb_002\.conll"),
        ("dptb", "dptb/dptb.export", repeat(GERMAN, [4000]), "lacks the dev and test split"),
    ],
)
def test_faults_name_their_file(name, file, text, message, root):
    write(root / file, text)
    with pytest.raises(MultipointerError, match=message):
        read(name, root, dependencies=name != "dptb")
