from dataclasses import replace

import pytest

from spacy_multipointer.treebanks import read_treebank, write_treebank
from tests.treebanks.helpers import kept_by, write_and_read

pytestmark = pytest.mark.filterwarnings("ignore:passed over", "ignore:.*its own head")

# Large treebanks are counted whole, and a part of each is written and read again.
ROUND_TRIP_STEP = 50


@pytest.mark.parametrize(
    ("path", "format", "n_sentences", "n_words"),
    [
        ("nl-alpino/ud/dev.conllu.gz", "conllu", 695, 13551),
        ("nl-ud-alpino", "conllu", 1314, 22587),
        ("nl-lassysmall", "conllu", 8594, 128123),
        ("en-craft/craft.tar.xz", "bracket", 29787, 764442),
        ("en-gum/gum.tar.xz", "bracket", 4117, 87491),
        ("en-gum/gum.tar.xz", "conllu", 4117, 87491),
        ("en-ewt/ewt.tar.xz", "conllu", 16622, 254818),
        ("de-gsd", "conllu", 1776, 28979),
        ("de-pcc/pcc-syntax.tar.xz", "tiger", 2193, 33222),
        ("de-squoia", "tiger", 3616, 68686),
    ],
)
def test_counts_and_round_trip(test_data, tmp_path, path, format, n_sentences, n_words):
    lengths, sample = [], []
    for sentence in read_treebank(test_data / "treebanks" / path, format=format):
        if len(lengths) % ROUND_TRIP_STEP == 0:
            sample.append(sentence)
        lengths.append(sum(not word.is_empty for word in sentence.words))
    assert (len(lengths), sum(lengths)) == (n_sentences, n_words)
    # A sample enters documents in their middle, where CoNLL-U then needs a comment to start them.
    assert without_newdoc(write_and_read(sample, tmp_path, format)) == without_newdoc(sample)
    assert write_and_read(sample, tmp_path, "jsonl") == sample


def without_newdoc(sentences):
    """The fields `document` and `id` say the same. An id is a comment only if it is not first."""
    said = "newdoc", "sent_id"
    return [
        replace(s, comments=[c for c in s.comments if not c.startswith(said)]) for s in sentences
    ]


def test_conllu_is_written_back_byte_for_byte(test_data, tmp_path):
    path = test_data / "treebanks" / "nl-ud-alpino" / "nl_alpino-ud-dev.conllu"
    write_treebank(read_treebank(path), tmp_path / "copy.conllu")
    assert (tmp_path / "copy.conllu").read_bytes() == path.read_bytes()


def test_a_treebank_reads_alike_in_every_form_that_other_programs_gave_it(test_data):
    def shape(sentence):
        tree = sentence.tree
        phrases = [(tree.nodes[phrase].label, tree.yields[phrase]) for phrase in tree.phrases]
        return [(word.text, word.tag) for word in sentence.words], phrases

    folder, shapes = test_data / "treebanks" / "de-pcc", {}
    reader = read_treebank(folder / "pcc-converted.tar.xz")
    for sentence in reader:
        shapes.setdefault(reader.source, []).append(shape(sentence))
    original = sorted(map(shape, read_treebank(folder / "pcc-syntax.tar.xz")))
    assert [sorted(found) == original for found in shapes.values()] == [True] * 4


def test_alpino_has_its_counts_and_converts_to_the_reference_trees(test_data, tmp_path):
    folder, reference = test_data / "treebanks" / "nl-alpino", test_data / "reference"
    archive = folder / "alpino-xml.tar.xz"
    names = (folder / "splits" / "dev.txt").read_text().split()
    dev, lengths = dict.fromkeys(f"{archive}/{name}" for name in names), []
    for sentence in (reader := read_treebank(archive)):
        lengths.append(len(sentence.words))
        if reader.source in dev:
            dev[reader.source] = sentence
    assert (len(lengths), sum(lengths)) == (6438 + 8757, 126492 + 75399)
    sentences = list(dev.values())
    assert write_and_read(sentences, tmp_path, "alpino") == sentences

    write_treebank(sentences, tmp_path / "dev.discbracket", warn=False)
    written = (tmp_path / "dev.discbracket").read_text("utf8").splitlines()
    wanted = (reference / "alpino-dev.discbracket").read_text("utf8").splitlines()
    assert written == [line.rstrip() for line in wanted]

    # The reference has an underscore for a space in a lemma, and export has no root label.
    as_export = write_and_read(sentences, tmp_path, "export3")
    wanted = read_treebank(reference / "alpino-dev.export")
    assert as_export == [kept_by("export3", sentence) for sentence in wanted]
