import re

import pytest
import spacy
from spacy.util import registry

from spacy_multipointer.errors import MultipointerError, MultipointerWarning
from spacy_multipointer.tokens.storage.records import write_layers
from spacy_multipointer.tokens.words import Words
from spacy_multipointer.treebanks.formats.bracket import format_tree, parse_tree
from spacy_multipointer.trees import Sentence
from spacy_multipointer.trees.transforms.arrangement import arrange, canonical_positions, wrap
from spacy_multipointer.trees.transforms.functions import drop_functions
from tests.pipeline.parses import brackets, doc_brackets, one_sentence

FACTORY = "multipointer_outside_parser"


def flat(words):
    return f"(S {' '.join(f'(x {word})' for word in words)})"


@registry.misc("tests.FlatParser.v1")
def flat_parser():
    return lambda sentences: map(flat, sentences)


def pipeline(parser=None, nlp=None, **config):
    nlp = nlp or spacy.blank("nl")
    pipe = nlp.add_pipe(FACTORY, config={"parser": {"@misc": "tests.FlatParser.v1"}, **config})
    pipe.parser = parser or pipe.parser
    return nlp


def arranged_tree(sentence):
    arranged = arrange(sentence, canonical_positions(sentence.tree))
    return format_tree(drop_functions(Sentence(arranged.words, wrap(arranged.tree))))


def test_a_perfect_parser_gives_the_gold_trees(sample):
    nlp = pipeline(lambda _: map(arranged_tree, sample))
    docs = [one_sentence(nlp.vocab, sentence.words) for sentence in sample]
    positions = [place for sentence in sample for place in canonical_positions(sentence.tree)]
    write_layers(Words(docs), {"order": {"positions": positions}})
    docs = list(nlp.pipe(docs))
    assert [doc_brackets(doc) for doc in docs] == [[brackets(sentence)] for sentence in sample]
    assert {phrase.confidence for doc in docs for phrase in doc._.constituents} == {None}


def test_heads_come_from_rules_over_the_parsers_tags():
    nlp = pipeline(lambda _: ["(S (NP-SBJ (DT the) (NN cat)) (VP (VBD sat)))"], spacy.blank("en"))
    found = [(c.label, c.function, c.head.text) for c in nlp("the cat sat")._.constituents]
    assert found == [("S", None, "sat"), ("NP", "SBJ", "cat"), ("VP", None, "sat")]


def test_odd_words_white_space_and_empty_docs():
    nlp = pipeline()
    words = ["(", ":-)", "\n", "a b", "-LRB-", "1\\/2", "[", "0=a"]
    docs = list(nlp.pipe(["", one_sentence(nlp.vocab, words), " "]))
    assert [doc_brackets(doc) for doc in docs] == [[], [[("S", tuple(range(7)))]], []]


def test_a_long_sentence_is_given_in_parts():
    with pytest.warns(MultipointerWarning, match="over 3 words"):
        doc = pipeline(max_length=3)("a b c d e")
    assert doc_brackets(doc) == [[("S", (0, 1, 2)), ("S", (3, 4))]]


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ([flat("df")], "dropped word 2, 'e'"),
        ([flat("dexf")], "added 'x' as word 3"),
        ([flat("dEf")], "rewrote word 2, 'e', as 'E'"),
        ([], "skipped"),
        ([None], "no tree"),
        (["(S (x d"], "broken"),
    ],
)
def test_a_fault_names_the_sentence(second, cause):
    nlp = pipeline(lambda _: [flat("abc"), *second, flat("gh")])
    with pytest.raises(MultipointerError, match=f"'d e f'.*{re.escape(cause)}"):
        list(nlp.pipe(["a b c", "d e f", "g h"]))


@pytest.mark.parametrize(("n_trees", "cause"), [(0, "no tree"), (2, "more trees")])
def test_a_wrong_number_of_trees_is_refused(n_trees, cause):
    with pytest.raises(MultipointerError, match=f"'a b'.*{cause}"):
        pipeline(lambda _: [flat("ab")] * n_trees)("a b")


def test_it_is_saved_with_a_reorderer_and_runs_in_the_front_door(reorder_model, tmp_path):
    pipeline(nlp=spacy.load(reorder_model, exclude=["parser"])).to_disk(tmp_path)
    nlp = spacy.blank("nl")
    nlp.add_pipe("multipointer", config={"model": str(tmp_path)})
    doc = nlp(one_sentence(nlp.vocab, ["Ik", "slaap"]))
    assert doc_brackets(doc) == [[("S", (0, 1))]]
    assert doc[0]._.canonical_position == 0


@pytest.mark.parametrize("adapter", ["SuPar", "Benepar"])
def test_a_saved_config_loads_no_pickle_unasked(adapter, monkeypatch):
    monkeypatch.delenv("MULTIPOINTER_ALLOW_PICKLE", raising=False)
    config = pipeline().config
    config["components"][FACTORY]["parser"] = {"@misc": f"multipointer.{adapter}.v1", "model": "m"}
    with pytest.raises(MultipointerError, match="MULTIPOINTER_ALLOW_PICKLE=1"):
        spacy.util.load_model_from_config(config)


def check_adapter(adapter, model, parse_directly, folder, monkeypatch):
    nlp = spacy.blank("nl")
    parser = {"@misc": f"multipointer.{adapter}.v1", "model": str(model)}
    monkeypatch.setenv("MULTIPOINTER_ALLOW_PICKLE", "1")
    nlp.add_pipe(FACTORY, config={"parser": parser})
    nlp.to_disk(folder)
    nlp = spacy.load(folder)
    sentences = [["Ik", "slaap", "(", "soms", ")", "."], ["Ja"], ["Wij", "lezen", ":-)"]]
    docs = nlp.pipe(one_sentence(nlp.vocab, words) for words in sentences)
    escaped = [[w.replace("(", "-LRB-").replace(")", "-RRB-") for w in s] for s in sentences]
    expected = [brackets(parse_tree(str(parse_directly(words)))) for words in escaped]
    assert any(expected)
    assert [doc_brackets(doc)[0] for doc in docs] == expected


@pytest.mark.transformers
@pytest.mark.filterwarnings("ignore")
def test_supar(sample, tmp_path, monkeypatch):
    supar = pytest.importorskip("supar")
    trees = "".join(arranged_tree(sentence).replace("ROOTSPAN", "S") + "\n" for sentence in sample)
    (tmp_path / "trees").write_text(trees, "utf8")
    sizes = dict.fromkeys(["n_lstm_hidden", "n_span_mlp", "n_label_mlp"], 8)
    spacy.util.fix_random_seed(0)
    parser = supar.CRFConstituencyParser.build(
        str(model := tmp_path / "model"),
        train=str(tmp_path / "trees"),
        encoder="lstm",
        feat=["char"],
        embed=None,
        **sizes,
    )
    for weights in parser.model.parameters():
        weights.data.normal_()
    parser.save(str(model))

    def parse(words):
        return parser.predict([words], verbose=False).trees[0]

    check_adapter("SuPar", model, parse, tmp_path / "nlp", monkeypatch)


@pytest.mark.transformers
@pytest.mark.filterwarnings("ignore")
def test_benepar(tmp_path, monkeypatch):
    benepar = pytest.importorskip("benepar")
    import torch
    from benepar import char_lstm, nkutil, parse_chart

    sizes = dict.fromkeys(["d_model", "d_char_emb", "d_label_hidden"], 8)
    hparams = nkutil.HParams(
        use_chars_lstm=True,
        char_lstm_input_dropout=0.0,
        use_pretrained=False,
        use_encoder=True,
        predict_tags=False,
        force_root_constituent=True,
        encoder_max_len=20,
        **dict.fromkeys(["num_heads", "num_layers"], 1),
        **dict.fromkeys(["d_kv", "d_ff"], 8),
        **{f"{kind}_dropout": 0.0 for kind in ("morpho_emb", "relu", "residual", "attention")},
        **sizes,
    )
    characters = char_lstm.RetokenizerForCharLSTM.build_vocab([["Ik", "slaap"]])
    network = parse_chart.ChartParser({}, {"": 0, "S": 1, "NP": 2}, characters, hparams)
    torch.save({"config": network.config, "state_dict": network.state_dict()}, tmp_path / "model")
    parser = benepar.Parser(str(tmp_path / "model"))

    def parse(words):
        return parser.parse(benepar.InputSentence(escaped_words=words))

    check_adapter("Benepar", tmp_path / "model", parse, tmp_path / "nlp", monkeypatch)
