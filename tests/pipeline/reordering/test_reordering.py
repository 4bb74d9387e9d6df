import pickle
import warnings
from dataclasses import replace
from itertools import product
from types import SimpleNamespace

import pytest
import spacy
import torch
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed
from thinc.api import Adam

from spacy_multipointer.errors import MultipointerError, MultipointerWarning
from spacy_multipointer.scoring import score
from spacy_multipointer.tokens.conversion import doc_to_sentences, sentences_to_doc
from spacy_multipointer.tokens.storage.records import write_layers
from spacy_multipointer.tokens.words import Words
from spacy_multipointer.treebanks.formats.bracket import parse_tree
from spacy_multipointer.trees.transforms.arrangement import arrange, canonical_positions, restore
from tests.pipeline.parses import brackets, doc_brackets, one_sentence

ENCODER = {"width": 48, "depth": 1, "word_size": 16, "char_size": 8, "char_filters": 16}
SMALL = {"model": {"tok2vec": ENCODER}}
ATTENTION = {"attention_depth": 1, "attention_size": 32, "attention_heads": 2, "hidden_size": 32}
TRANSITIONS = "multipointer_attach_juxtapose"
PARSERS = {
    "chart": {"chart_parser": SMALL},
    "Kitaev's": {"chart_parser": {"loss": "margin", "model": SMALL["model"] | ATTENTION}},
    "greedy": {TRANSITIONS: {"model": SMALL["model"] | {"hidden_size": 32}}},
    "beam": {TRANSITIONS: {"beam_size": 4, "model": SMALL["model"] | ATTENTION}},
}


@pytest.fixture(scope="module")
def nlp(reorder_model):
    return spacy.load(reorder_model)


@pytest.fixture(scope="module")
def crossing(sample):
    return [sentence for sentence in sample if sentence.tree.is_discontinuous][:4]


def make_examples(nlp, sentences):
    return [
        Example(one_sentence(nlp.vocab, s.words), sentences_to_doc(nlp.vocab, [s]))
        for s in sentences
    ]


def overfit(configs, sentences, steps=60):
    fix_random_seed(0)
    nlp = spacy.blank("nl")
    for factory, config in configs.items():
        nlp.add_pipe(factory, config=config)
    examples, optimizer = make_examples(nlp, sentences), Adam(0.01)
    nlp.initialize(lambda: examples)
    for _ in range(steps):
        nlp.update(examples, sgd=optimizer)
    return nlp


def positions(doc):
    return [token._.canonical_position for token in doc]


def analysis(doc):
    return positions(doc), [sentence.tree for sentence in doc_to_sentences(doc)]


def test_default_configs_overfit_and_survive_saving(crossing, tmp_path):
    nlp = overfit({"reorderer": {}, "chart_parser": {}}, crossing[:2], steps=40)
    scores = nlp.evaluate(make_examples(nlp, crossing[:2]))
    for name in ("order_acc", "order_las", "moved_f", "const_f1", "const_df1", "function_f1"):
        assert scores[name] == 1, name

    nlp.to_disk(tmp_path)
    from_bytes = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    expected = analysis(nlp(one_sentence(nlp.vocab, crossing[0].words)))
    for other in (spacy.load(tmp_path), from_bytes, pickle.loads(pickle.dumps(nlp))):
        assert analysis(other(one_sentence(other.vocab, crossing[0].words))) == expected


@pytest.mark.parametrize(
    ("target", "labeller", "decoder"),
    [("positions", True, "Beam"), ("positions", False, "Greedy"), ("successors", False, "Beam")],
)
def test_each_setting_learns_the_arrangement(crossing, target, labeller, decoder):
    config = SMALL | {"target": target, "labeller": labeller}
    config["decoder"] = {"@misc": f"multipointer.{decoder}PermutationDecoder.v1"}
    nlp = overfit({"reorderer": config}, crossing)
    for sentence in crossing:
        doc = nlp(one_sentence(nlp.vocab, sentence.words))
        assert positions(doc) == canonical_positions(sentence.tree)


@pytest.mark.filterwarnings("error::spacy_multipointer.MultipointerWarning")
@pytest.mark.parametrize("parser", PARSERS)
def test_alone_a_parser_is_continuous_and_keeps_unary_chains(parser):
    sentence = parse_tree("(TOP (S (VP (NP (QP (n ten))) (v go) (PP (p to) (n bed)))) (x .))")
    nlp = overfit(PARSERS[parser], [sentence])
    assert doc_brackets(nlp(one_sentence(nlp.vocab, sentence.words))) == [brackets(sentence)]


@pytest.mark.parametrize("parser", ["Kitaev's", "greedy", "beam"])
def test_after_the_reorderer_a_parser_gives_gaps_in_any_batch(parser, crossing, sample, tmp_path):
    nlp = overfit({"reorderer": SMALL} | PARSERS[parser], crossing, steps=80)
    scores = nlp.evaluate(make_examples(nlp, crossing))
    assert min(scores["const_df1"], scores["function_f1"]) > 0.9
    nlp.to_disk(tmp_path)
    host = spacy.blank("nl")
    host.add_pipe("multipointer", config={"model": str(tmp_path)})
    together = host.pipe(one_sentence(host.vocab, s.words) for s in sample[:12])
    alone = (nlp(one_sentence(nlp.vocab, s.words)) for s in sample[:12])
    assert list(map(doc_brackets, together)) == list(map(doc_brackets, alone))


@pytest.mark.parametrize("encoder", [ENCODER, "spacy"])
def test_the_chart_parser_encodes_the_stored_order(crossing, encoder):
    if encoder == "spacy":
        encoder = {"@architectures": "spacy.HashEmbedCNN.v2", "width": 32, "depth": 1}
        encoder |= {"embed_size": 300, "window_size": 1, "maxout_pieces": 2}
        encoder |= {"subword_features": True, "pretrained_vectors": None}
    with pytest.warns(MultipointerWarning, match="has no reorderer"):
        nlp = overfit({"chart_parser": {"model": {"tok2vec": encoder}}}, crossing, steps=25)
    for sentence in crossing:
        order = canonical_positions(sentence.tree)
        doc = one_sentence(nlp.vocab, sentence.words)
        write_layers(Words([doc]), {"order": {"positions": order}})
        (moved,) = doc_to_sentences(nlp(one_sentence(nlp.vocab, arrange(sentence, order).words)))
        assert doc_brackets(nlp(doc)) == [brackets(restore(moved, order))] != [[]]


def test_the_config_trains_a_model_for_the_front_door(reorder_model, sample):
    nlp = spacy.blank("nl")
    nlp.add_pipe("multipointer", config={"model": str(reorder_model)})
    docs = list(nlp.pipe(one_sentence(nlp.vocab, sentence.words) for sentence in sample))
    scores = score(sample, [sentence for doc in docs for sentence in doc_to_sentences(doc)])
    assert scores.brackets.f1 > 0.8 and scores.discontinuous.f1 > 0.4
    phrases = [phrase for doc in docs for phrase in doc._.constituents]
    assert all(0 <= phrase.confidence <= 1 for phrase in phrases)
    assert {phrase.head.pos_ for phrase in phrases if phrase.label == "PP"} >= {"ADP"}
    assert "su" in {phrase.function for phrase in phrases}
    assert not docs[0].has_annotation("DEP")


def test_confidences_are_calibrated_in_training(nlp):
    weights = nlp.get_pipe("parser").cfg["calibration"]["constituents"]
    assert weights[0] > 0 and any(weights[1:])


def test_results_do_not_depend_on_the_batch(nlp, sample):
    texts = [sentence.text for sentence in sample[:15]]
    texts += ["", " \n", " ".join(texts[:4]), "Ja"]
    assert [analysis(doc) for doc in nlp.pipe(texts)] == [analysis(nlp(text)) for text in texts]


def test_white_space_is_in_no_tree(nlp, crossing):
    words = [word.text for word in crossing[0].words]
    plain = nlp(one_sentence(nlp.vocab, words))
    spaced = nlp(one_sentence(nlp.vocab, [" ", *words[:2], "\n", *words[2:], "\t"]))
    assert doc_brackets(spaced) == doc_brackets(plain)
    assert [place for place in positions(spaced) if place is not None] == positions(plain)
    assert nlp("")._.trees == nlp(" \n")._.trees == []


def test_a_long_sentence_is_parsed_in_parts_with_one_warning(reorder_model, sample):
    nlp = spacy.blank("nl")
    nlp.add_pipe("multipointer", config={"model": str(reorder_model), "max_length": 12})
    words = [word for sentence in sample[:6] for word in sentence.words]
    with pytest.warns(MultipointerWarning, match="over 12 words") as caught:
        doc = nlp(one_sentence(nlp.vocab, words))
    assert len(caught) == 1
    assert sorted(positions(doc)) == list(range(len(words)))
    (root,) = doc._.trees
    assert len(root.tokens) == len(words)
    assert 1 < max(len(phrase.tokens) for phrase in doc._.constituents) <= 12


@pytest.mark.parametrize("parser", PARSERS)
def test_training_passes_over_what_is_unknown(crossing, parser):
    def loss(examples):
        losses = nlp.update(examples, sgd=False)
        return [losses[name] for name in nlp.pipe_names]

    nlp = overfit({"reorderer": SMALL} | PARSERS[parser], crossing, steps=3)
    for _, pipe in nlp.pipeline:
        pipe.model.get_ref("tok2vec").shims[0].network.unk_replacement = 0.0
    known = make_examples(nlp, crossing[:2])
    unknown = make_examples(nlp, [replace(crossing[2], tree=None)])
    other_tokens = Doc(nlp.vocab, list("".join(word.text for word in crossing[3].words)))
    unknown.append(Example(other_tokens, sentences_to_doc(nlp.vocab, [crossing[3]])))
    unknown.append(Example(nlp.make_doc(""), nlp.make_doc("")))
    assert loss(unknown) == [0, 0]
    assert loss([*unknown, known[0], unknown[0], known[1]]) == pytest.approx(loss(known), rel=1e-4)


def test_training_cuts_long_sentences(crossing):
    config = SMALL | {"max_length": 4}
    nlp = overfit({"reorderer": config, "chart_parser": config}, crossing)
    with warnings.catch_warnings(action="ignore"):
        doc = nlp(one_sentence(nlp.vocab, crossing[0].words))
    assert 1 < max(len(phrase.tokens) for phrase in doc._.constituents) <= 4


def test_order_scores():
    nlp = spacy.blank("nl")
    reorderer = nlp.add_pipe("reorderer")
    gold = restore(parse_tree("(S (VP (a 0) (a 3)) (a 1) (a 2) (a 4))"), [0, 2, 3, 1, 4])
    (example,) = make_examples(nlp, [gold])
    layer = {"positions": [0, 2, 1, 3, 4], "moved": [1, 1, 1, 0, 0]}
    write_layers(Words([example.predicted]), {"order": layer})
    assert reorderer.score([example]) == pytest.approx(
        {"order_acc": 3 / 5, "order_las": 2 / 5, "moved_p": 1 / 2, "moved_r": 1 / 3}
        | {"moved_f": 2 / 5, "moved_gold": 3 / 5, "moved_pred": 2 / 5}
    )


@pytest.mark.parametrize("factory", ["reorderer", "chart_parser", TRANSITIONS])
def test_labels_can_be_given_and_trees_are_needed(crossing, factory):
    trained = overfit({factory: SMALL}, crossing, steps=0).get_pipe(factory)
    nlp = spacy.blank("nl")
    pipe = nlp.add_pipe(factory, config=SMALL)
    examples = make_examples(nlp, [replace(crossing[0], tree=None)])
    with pytest.raises(MultipointerError, match="store_user_data"):
        pipe.initialize(lambda: examples)
    pipe.initialize(lambda: examples, labels=trained.label_data)
    assert pipe.labels == trained.labels != ()


def test_head_rules_from_a_file_are_saved_with_the_parser(tmp_path):
    (rules := tmp_path / "own.rules").write_text("XP RIGHT\n")
    sentence = parse_tree("(TOP (XP (a one) (a two) (a three)))")
    nlp = overfit({"chart_parser": SMALL | {"head_rules": str(rules)}}, [sentence])
    nlp.to_disk(tmp_path / "model")
    rules.unlink()
    (phrase,) = spacy.load(tmp_path / "model")("one two three")._.constituents
    assert phrase.head.text == "three"


@pytest.mark.parametrize(
    ("factory", "other", "own"),
    [("chart_parser", "AttachJuxtapose", "Chart"), (TRANSITIONS, "Chart", "AttachJuxtapose")],
)
def test_the_other_parsers_network_is_refused(factory, other, own):
    model = {"@architectures": f"multipointer.{other}Network.v1"}
    model["tok2vec"] = ENCODER | {"@architectures": "multipointer.SentenceEncoder.v1"}
    with pytest.raises(MultipointerError, match=f"to multipointer.{own}Network.v1"):
        spacy.blank("nl").add_pipe(factory, config={"model": model})


def test_the_margin_loss_is_the_worst_trees_lead_with_its_mistakes():
    sentence = parse_tree("(TOP (S (NP (d the) (n cat)) (v sleeps)))")
    nlp = overfit(PARSERS["Kitaev's"], [sentence], steps=0)
    parser, examples = nlp.get_pipe("chart_parser"), make_examples(nlp, [sentence])
    objective, words = parser.objective(), Words([examples[0].predicted])
    targets = objective.targets(words, examples)
    gold = {(start, end): label for start, end, label, _ in targets.spans.tolist()}
    scores, _ = parser.begin_update(words, targets)
    n_labels = len(parser.label_data["labels"])
    for seed in range(5):
        table = 2 * torch.randn(4, 4, n_labels, generator=torch.Generator().manual_seed(seed))
        fixed = SimpleNamespace(groups=scores.groups, labels=lambda *span, t=table: t[span])
        fixed.label_logits = lambda *span, t=table: t[span].numpy()

        def total(tree, table=table):
            return sum(table[span][label] - table[span][0] for span, label in tree.items())

        trees = [
            dict(zip([(0, 1), (1, 2), (2, 3), inner, (0, 3)], labels, strict=True))
            for inner in [(0, 2), (1, 3)]
            for labels in product(range(n_labels), repeat=5)
        ]
        worst = max(
            total(tree) + sum(tree.get(span, 0) != gold.get(span, 0) for span in {*tree, *gold})
            for tree in trees
        )
        found = objective.phrase_loss(words, fixed, targets)
        assert found.item() == pytest.approx((worst - total(gold)).item(), abs=1e-4)


def test_wrong_settings_are_refused():
    nlp = spacy.blank("nl")
    with pytest.raises(MultipointerError, match="successors"):
        nlp.add_pipe("reorderer", config={"target": "heads"})
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": 8}
    with pytest.raises(MultipointerError, match="arrange_input"):
        nlp.add_pipe("chart_parser", config={"model": {"tok2vec": listener}})
