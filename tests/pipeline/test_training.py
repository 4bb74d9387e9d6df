"""The trainable components, through spaCy's training interface."""

import pickle
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import spacy
import srsly
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed

from spacy_multipointer import (
    MultipointerError,
    MultipointerWarning,
    attach_punctuation,
    doc_to_sentences,
    mark_heads,
    read_treebank,
    sentences_to_doc,
)
from spacy_multipointer.pipeline.loading import find_model

ENCODER = {
    "@architectures": "multipointer.SentenceEncoder.v1",
    "width": 48,
    "depth": 1,
    "word_size": 16,
    "char_size": 8,
    "char_filters": 16,
    "unk_replacement": 0.0,
}
PARSER = {"tok2vec": ENCODER, "decoder_size": 32, "arc_size": 32, "label_size": 16}
LISTENER = {"@architectures": "spacy.Tok2VecListener.v1", "width": 48}
TEXT = "Wie heeft de brief gelezen die op tafel ligt?"


@pytest.fixture(scope="module")
def sentences(sample_corpus):
    every = [
        mark_heads(attach_punctuation(s)) for s in read_treebank(sample_corpus / "train.spacy")
    ]
    crossing = (s for s in every if s.tree.is_discontinuous and not s.dependencies.is_projective)
    unary = (s for s in every if any(len(s.tree.yields[p]) == 1 for p in s.tree.phrases))
    return [*islice(crossing, 3), next(unary)]


def make_examples(nlp, sentences, *, tags=False):
    references = [sentences_to_doc(nlp.vocab, [sentence]) for sentence in sentences]
    return [
        Example(
            Doc(
                nlp.vocab,
                [token.text for token in gold],
                [bool(token.whitespace_) for token in gold],
                tags=[token.tag_ for token in gold] if tags else None,
            ),
            gold,
        )
        for gold in references
    ]


def parser_pipeline(**config):
    fix_random_seed(0)
    nlp = spacy.blank("nl")
    nlp.add_pipe("multitask_parser", config={"model": PARSER} | config)
    return nlp


def train(nlp, examples, steps=80):
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.02
    for _ in range(steps):
        losses = nlp.update(examples, sgd=optimizer)
    return losses


@pytest.fixture(scope="module")
def overfitted(sentences):
    fix_random_seed(0)
    nlp = spacy.blank("nl")
    nlp.add_pipe("multipointer_encoder", config={"model": ENCODER})
    nlp.add_pipe("multipointer_tagger", config={"model": {"tok2vec": LISTENER}})
    nlp.add_pipe("multitask_parser", config={"model": PARSER | {"tok2vec": LISTENER}})
    nlp.add_pipe("unary_tagger", config={"model": {"tok2vec": LISTENER}})
    train(nlp, make_examples(nlp, sentences), steps=120)
    return nlp


def test_a_shared_encoder_learns_every_layer(overfitted, sentences):
    scores = overfitted.evaluate(make_examples(overfitted, sentences))
    keys = "dep_las const_las const_f1 const_df1 function_f1 unary_f1 tag_acc pos_acc joint_las"
    assert {key: scores[key] for key in keys.split()} == dict.fromkeys(keys.split(), 1.0)


@pytest.mark.parametrize("way", ["disk", "bytes", "pickle"])
def test_a_reloaded_pipeline_parses_alike(overfitted, way, tmp_path):
    if way == "disk":
        overfitted.to_disk(tmp_path)
        assert (tmp_path / "multitask_parser" / "weights-0.safetensors").is_file()
        loaded = spacy.load(tmp_path)
    else:
        loaded = type(overfitted).from_config(overfitted.config).from_bytes(overfitted.to_bytes())
    if way == "pickle":
        # Not the trained object itself: spaCy's listeners keep a closure from the last update.
        loaded(TEXT)
        loaded = pickle.loads(pickle.dumps(loaded))
    assert doc_to_sentences(loaded(TEXT)) == doc_to_sentences(overfitted(TEXT))


def test_a_newer_format_and_damaged_weights_are_refused(overfitted, tmp_path):
    overfitted.to_disk(tmp_path)
    weights = tmp_path / "unary_tagger" / "weights-0.safetensors"
    weights.write_bytes(weights.read_bytes()[:-10])
    with pytest.raises(MultipointerError, match="damaged"):
        spacy.load(tmp_path)
    cfg = tmp_path / "multitask_parser" / "cfg"
    srsly.write_json(cfg, srsly.read_json(cfg) | {"format_version": 99})
    with pytest.raises(MultipointerError, match=r"format 99.*Upgrade"):
        spacy.load(tmp_path)


def test_label_data_initializes_another_pipeline(overfitted):
    nlp = parser_pipeline()
    labels = overfitted.get_pipe("multitask_parser").label_data
    parser = nlp.get_pipe("multitask_parser")
    parser.initialize(lambda: [Example.from_dict(nlp.make_doc("ja"), {})], labels=labels)
    assert parser.label_data == labels
    assert {"nsubj", "ROOT", "NP#1"} <= set(parser.labels)
    assert len(nlp(TEXT)._.trees) == 1


def test_wrong_settings_are_explained(sentences):
    with pytest.raises(MultipointerError, match="max_length must be at least 1, not 0"):
        parser_pipeline(max_length=0)
    nlp = parser_pipeline()
    assert nlp.analyze_pipes()["problems"] == {"multitask_parser": ["token.is_sent_start"]}
    parser, examples = nlp.get_pipe("multitask_parser"), make_examples(nlp, sentences)
    with pytest.raises(MultipointerError, match="label_data"):
        parser.initialize(lambda: examples, labels=["nsubj"])
    parser.initialize(lambda: examples)
    parser.max_length = -1
    with pytest.raises(MultipointerError, match="max_length must be at least 1, not -1"):
        nlp(TEXT)


def test_labels_can_be_added_before_and_after_initializing():
    nlp = parser_pipeline()
    parser = nlp.get_pipe("multitask_parser")
    with pytest.raises(MultipointerError, match="no weights"):
        nlp(TEXT)
    with pytest.raises(MultipointerError, match="no labels"):
        nlp.initialize()
    assert [parser.add_label(label) for label in ("obj", "NP#1", "obj")] == [1, 1, 0]
    nlp.initialize()
    assert parser.tasks == ["dependencies", "constituents"]
    assert parser.add_label("nsubj") == 1 and "nsubj" in parser.labels and nlp(TEXT)._.trees


@pytest.mark.parametrize(
    ("off", "on", "score"),
    [("dependencies", "constituents", "const_las"), ("constituents", "dependencies", "dep_las")],
)
@pytest.mark.parametrize("by", ["config", "data"])
def test_either_task_can_be_off(sentences, off, on, score, by):
    nlp = parser_pipeline(**({off: False} if by == "config" else {}))
    if by == "data":
        field = "tree" if off == "constituents" else off
        sentences = [replace(sentence, **{field: None}) for sentence in sentences]
    examples = make_examples(nlp, sentences)
    warning = pytest.warns(MultipointerWarning, match=f"will not learn {off}")
    with warning if by == "data" else nullcontext():
        train(nlp, examples, steps=120)
    scores = nlp.evaluate(examples)
    assert scores[score] == scores["joint_las"] == 1.0
    doc = nlp(TEXT)
    assert doc._.get(on)
    with pytest.raises(MultipointerError, match="multitask_parser"):
        doc._.get(off)


def test_sentences_with_one_layer_each_train_both_tasks(sentences):
    nlp = parser_pipeline()
    halves = [replace(s, **{field: None}) for s in sentences for field in ("tree", "dependencies")]
    train(nlp, make_examples(nlp, halves))
    # Whether the last arc is learned by then depends on the processor's rounding.
    assert nlp.evaluate(make_examples(nlp, sentences))["joint_las"] > 0.95


def test_unknown_heads_other_tokens_and_empty_docs_leave_the_rest_to_learn():
    nlp = parser_pipeline()
    gold = {
        "words": ["Zij", "leest", "een", "dik", "boek", "."],
        "heads": [1, 1, 4, 4, 1, None],
        "deps": ["nsubj", "ROOT", "det", "amod", "obj", None],
    }
    doc = Doc(nlp.vocab, ["Zij", "\n", "leest", "een", "d", "ik", "boek", "."])
    examples = [Example.from_dict(doc, gold), Example.from_dict(nlp.make_doc(""), {})]
    assert train(nlp, examples)["multitask_parser"] < 0.05
    parsed = nlp(doc.copy())
    assert [(parsed[i].head.text, parsed[i].dep_) for i in (0, 2, 3, 6)] == [
        ("leest", "nsubj"),
        ("leest", "ROOT"),
        ("boek", "det"),
        ("leest", "obj"),
    ]
    assert nlp.update(examples[1:]) == {"multitask_parser": 0.0}


@pytest.mark.parametrize("name", ["Exact", "Greedy", "Beam"])
def test_projective_decoders_leave_no_gap_and_no_crossing(sentences, name):
    decoder = {"@misc": f"multipointer.{name}Decoder.v1", "projective": True}
    nlp = parser_pipeline(dependency_decoder=decoder, constituent_decoder=decoder)
    examples = make_examples(nlp, sentences)
    train(nlp, examples, steps=25)
    for doc in nlp.pipe([*(example.predicted for example in examples), TEXT]):
        (sentence,) = doc_to_sentences(doc)
        assert sentence.tree.phrases
        assert not sentence.tree.is_discontinuous
        assert sentence.dependencies.is_projective


def test_spacys_own_tok2vec_serves_and_runs_as_a_guest(sentences, tmp_path):
    fix_random_seed(0)
    nlp = spacy.blank("nl")
    nlp.add_pipe("tok2vec", config={"model": {"width": 48, "depth": 2, "embed_size": 300}})
    nlp.add_pipe("multipointer_tagger", config={"model": {"tok2vec": LISTENER}})
    nlp.add_pipe("multitask_parser", config={"model": PARSER | {"tok2vec": LISTENER}})
    examples = make_examples(nlp, sentences)
    train(nlp, examples)
    assert nlp.evaluate(examples)["joint_las"] > 0.9
    nlp.to_disk(tmp_path)
    host = spacy.blank("nl")
    host.add_pipe("multipointer", config={"model": str(tmp_path)})
    doc, expected = host(f"{TEXT}\n"), nlp(f"{TEXT}\n")
    assert doc_to_sentences(doc) == doc_to_sentences(expected)
    assert [(t.head.i, t.dep_) for t in doc] == [(t.head.i, t.dep_) for t in expected]
    assert doc.tensor.size == 0


def test_gold_tags_are_read_where_the_encoder_asks_for_them(sentences):
    nlp = parser_pipeline(model=PARSER | {"tok2vec": ENCODER | {"tag_size": 8}})
    examples = make_examples(nlp, sentences, tags=True)
    train(nlp, examples, steps=10)
    tagged, untagged = examples[0].predicted, make_examples(nlp, sentences)[0].predicted
    one, other = ([arc.confidence for arc in nlp(doc)._.dependencies] for doc in (tagged, untagged))
    assert one != other


def test_embeddings_start_from_the_vocabularys_vectors(sentences):
    nlp = spacy.blank("nl")
    config = {"model": ENCODER | {"pretrained_words": 3}}
    encoder = nlp.add_pipe("multipointer_encoder", config=config)
    examples = make_examples(nlp, sentences)
    with pytest.raises(MultipointerError, match=r"initialize\.vectors"):
        encoder.initialize(lambda: examples)
    rng = np.random.default_rng(0)
    one, other = rng.normal(size=(2, 20)).astype("f")
    # None of these characters is in the training data, so only the vectors tell the words apart.
    for word, vector in {"ж": one, "ц": one, "ю": other}.items():
        nlp.vocab.set_vector(word, vector)
    encoder.initialize(lambda: examples)
    first, twin, third = (nlp(word).tensor for word in "жцю")
    assert np.allclose(first, twin, atol=1e-3)
    assert not np.allclose(first, third, atol=1e-3)


def test_references_without_trees_score_none_with_a_warning(overfitted, sentences):
    examples = make_examples(overfitted, [replace(s, tree=None) for s in sentences])
    with pytest.warns(MultipointerWarning, match="store_user_data"):
        scores = overfitted.evaluate(examples)
    assert (scores["const_f1"], scores["const_df1"], scores["dep_las"]) == (None, None, 1.0)


def test_scores_align_other_tokens_by_their_characters(overfitted, sentences):
    (example,) = make_examples(overfitted, sentences[:1])
    doc = overfitted(example.predicted)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[-2:])
    scores = overfitted.get_pipe("multitask_parser").score([Example(doc, example.reference)])
    assert 0.5 < scores["dep_las"] < 1.0


@pytest.mark.parametrize(
    ("model", "name"),
    [
        ({"arc_size": 0}, "arc_size"),
        ({"decoder_size": -1}, "decoder_size"),
        ({"tok2vec": {"word_dropout": 1.5}}, "word_dropout"),
    ],
)
def test_a_setting_out_of_range_is_named(model, name):
    with pytest.raises(MultipointerError, match=f"{name} must be at least"):
        parser_pipeline(model=model)


def test_the_built_in_pipeline_can_be_trained_further(sentences):
    nlp = spacy.load(find_model("nl", None))
    nlp.remove_pipe("tagger")
    examples, optimizer = make_examples(nlp, sentences), nlp.resume_training()
    optimizer.learn_rate = 0.001
    losses = [nlp.update(examples, sgd=optimizer)["parser"] for _ in range(8)]
    assert losses[-1] < losses[0]
    assert nlp.config.interpolate()["components"]["parser"]["model"]["tok2vec"]["width"] == 256
