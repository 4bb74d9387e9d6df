import gzip
import io
from dataclasses import replace

import pytest
import spacy
import torch
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from spacy_multipointer import MultipointerError, MultipointerWarning, sentences_to_doc
from spacy_multipointer.treebanks.formats.bracket import parse_tree
from spacy_multipointer.trees import DependencyTree

NLP = spacy.blank("en")


def test_the_rate_falls_after_each_run_of_scores_without_a_best():
    schedule = registry.schedules.get("multipointer.PlateauDecay.v1")(1.0, decay=0.5, patience=2)
    rates = []
    for score in [1, 1, 2, 1, 2, 1, 1, 3, 2]:
        schedule.observe(score)
        rates.append(next(schedule))
    assert rates == [1, 1, 1, 1, 0.5, 0.5, 0.25, 0.25, 0.25]


def test_a_schedule_without_its_logger_warns():
    schedule = registry.schedules.get("multipointer.PlateauDecay.v1")(1.0)
    with pytest.warns(MultipointerWarning, match="PlateauLogger"):
        assert [next(schedule) for _ in range(3)] == [1, 1, 1]


def test_a_later_run_s_scores_do_not_reach_an_earlier_run_s_schedule():
    schedule = registry.schedules.get("multipointer.PlateauDecay.v1")(1.0, decay=0.5, patience=1)
    logger = registry.loggers.get("multipointer.PlateauLogger.v1")(lambda *_: (repr, None))
    for _ in range(2):
        log, _ = logger(NLP, io.StringIO(), io.StringIO())
        log({"score": 1})
        log({"score": 1})
        assert next(schedule) == 0.5


def test_batches_count_sentences_and_bound_their_padded_size():
    def example(*lengths):
        starts = [place == 0 for length in lengths for place in range(length)]
        doc = Doc(NLP.vocab, ["a"] * len(starts), sent_starts=starts)
        return Example(doc, doc)

    batcher = registry.batchers.get("multipointer.SentenceBatcher.v1")(size=4, max_padded=20)
    examples = [example(*lengths) for lengths in [(2, 2), (3, 3), (1,), (11,), (30,), (1,), (5,)]]
    sizes = [[len(eg) for eg in batch] for batch in batcher(examples)]
    assert sizes == [[4, 6], [1], [11], [30], [1, 5]]


def start_encoder(path, extra_words=2):
    model = {"@architectures": "multipointer.SentenceEncoder.v1", "width": 8, "word_size": 2}
    callback = {"@callbacks": "multipointer.Word2Vec.v1", "extra_words": extra_words}
    nlp = spacy.blank("xx", config={"initialize": {"before_init": callback | {"path": str(path)}}})
    encoder = nlp.add_pipe("multipointer_encoder", config={"model": model})
    nlp.initialize(lambda: [Example.from_dict(nlp.make_doc("Öl fließt 42"), {})])
    assert nlp.vocab.vectors_length == 0
    return encoder.model.shims[0].network


VECTORS = "der 1 0\nzwei Worte 0 1\nselten 1 1\nöl 3 -4\n17 -6 8 \n"


@pytest.mark.parametrize(
    "data",
    [
        VECTORS.encode(),
        gzip.compress(f"5 2\n{VECTORS}".encode()),
        f"5 2\n{VECTORS}".replace("\n", "\r\n").encode("utf-8-sig"),
        VECTORS.encode("latin-1"),
    ],
    ids=["no header", "compressed", "windows", "latin-1"],
)
def test_embeddings_start_from_word2vec(data, tmp_path):
    (tmp_path / "vectors").write_bytes(data)
    network = start_encoder(tmp_path / "vectors")
    rows = network.lexicon.words
    assert set(rows) == {"der", "zwei worte", "öl", "fließt", "00"}
    found = network.words.weight[[rows["der"], rows["öl"], rows["00"]]]
    assert torch.allclose(found / found[0, 0], torch.tensor([[1.0, 0], [3, -4], [-6, 8]]))
    assert network.words.weight.requires_grad


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"2 2\nder 1 0\ndie 1\n", "vectors:3: expected 2 numbers"),
        (b"der 1 0\ndie nan 1\n", "vectors:2: this is no vector"),
        (b"1 2\nder \x00\x00\x80?\x00\x00\x00@\n", "-binary 0"),
        (b"the 1 0\n", "no word of the training data"),
        (b"", "no word of the training data"),
    ],
)
def test_unusable_vectors(data, message, tmp_path):
    (tmp_path / "vectors").write_bytes(data)
    with pytest.raises(MultipointerError, match=message):
        start_encoder(tmp_path / "vectors")


def test_scores_follow_the_named_convention():
    def doc(tree, heads):
        arcs = DependencyTree(heads, ("a", "b", "c", "d"))
        return sentences_to_doc(NLP.vocab, [replace(parse_tree(tree), dependencies=arcs)])

    # Only proper.prm deletes the word `$`. The full stop is mistagged, which stops no scoring.
    gold = doc("(S (NP ($ $) (CD 5)) (VP (VBD fell)) (. .))", (1, 2, -1, 2))
    predicted = doc("(S ($ $) (NP (CD 5)) (VP (VBD fell)) (NN .))", (1, 2, -1, 0))
    make, examples = registry.scorers.get("multipointer.TreeScorer.v1"), [Example(predicted, gold)]
    default, penn = make()(examples), make(params="COLLINS.prm", punctuation=False)(examples)
    assert (default["const_f1"], default["dep_las"]) == (1, 0.75)
    assert (penn["const_f1"], penn["dep_las"]) == (pytest.approx(2 / 3), 1)
