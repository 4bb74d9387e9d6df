"""Agreement with disco-dop and udeval themselves, on seeded random trees."""

import random
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.scoring import PROPER, load_convention
from spacy_multipointer.scoring.evaluation import evaluate
from spacy_multipointer.treebanks import write_treebank
from spacy_multipointer.trees import Sentence, Word
from spacy_multipointer.trees.discodop import from_discodop, to_discodop
from tests.random_trees import random_dependencies, random_tree
from tests.trees.transforms.notation import parse, show

LABELS = ("NP", "NP", "ADVP", "PRT", "NOPARSE")
FIGURES = {"precision": "lp", "recall": "lr", "f1": "lf", "exact_match": "ex"}


def proper_file(module):
    return Path(module.__file__).with_name("proper.prm")


def test_the_built_in_convention_is_proper_prm(oracle):
    read = load_convention(proper_file(oracle("discodop.eval")))
    assert replace(read, name=PROPER.name) == PROPER


@pytest.mark.parametrize("extra", ["", "LABELED 0", "DELETE_ROOT_PRETERMS 1", "EQ_LABEL NP PRT"])
@pytest.mark.parametrize("format", ["discbracket", "bracket"])
def test_brackets_score_as_in_disco_dop(oracle, tmp_path, format, extra):
    module = oracle("discodop.eval")
    params = tmp_path / "my.prm"
    text = proper_file(module).read_text("utf8").replace("LABELED 1", "")
    params.write_text(f"{text}\n{extra}".replace("LEN 40", "LEN 8"), "utf8")
    rng = random.Random(0)
    options = {"continuous": format == "bracket", "labels": LABELS, "functions": (None,)}
    sides = [], []
    for _ in range(200):
        texts = rng.choices("abcdefg(&", k=rng.randint(1, 12))
        trees = [random_tree(rng, len(texts), **options) for _ in range(2)]
        for side in sides:
            words = tuple(Word(text, rng.choice([*"NNNNVVV", "$,"])) for text in texts)
            side.append(Sentence(words, rng.choice(trees)))
    paths = tmp_path / "gold", tmp_path / "predicted"
    for side, path in zip(sides, paths, strict=True):
        write_treebank(side, path, format=format)

    result = evaluate(*paths, params=params)
    for prefix in ("", "d") if format == "discbracket" else ("",):
        evaluator = module.Evaluator(module.readparam(params) | {"DISC_ONLY": bool(prefix)})
        readers = [module.READERS[format](str(path)).itertrees() for path in paths]
        for (key, gold), (_, predicted) in zip(*readers, strict=True):
            evaluator.add(key, gold.tree, gold.sent, predicted.tree, predicted.sent)
        for ours, theirs in ((result, evaluator.acc), (result["up_to_cutoff"], evaluator.acc40)):
            expected = {k: v.strip() for k, v in theirs.scores().items()}
            assert ours[f"{prefix}gold"] == theirs.goldb.total()
            assert f"{ours['tag_accuracy']:.2f}" == expected["tag"]
            for name, key in FIGURES.items():
                assert f"{ours[prefix + name]:.2f}" == expected[key], name


def test_attachments_score_as_in_udeval_whatever_the_tokens(oracle, tmp_path):
    udeval = oracle("udtools.udeval")
    paths = tmp_path / "gold.conllu", tmp_path / "predicted.conllu"
    rng = random.Random(0)
    for path in paths:
        sentences, words = [], []
        for last in [False] * 1500 + [True]:
            texts = ["a", "b"] if rng.random() < 0.1 else ["ab"]
            words += [Word(text, rng.choice("NV"), rng.choice(("X", "SYM"))) for text in texts]
            if last or rng.random() < 0.3:
                arcs = random_dependencies(rng, len(words), labels=("obj", "nmod", "nmod:poss"))
                sentences.append(Sentence(tuple(words), None, arcs))
                words = []
        write_treebank(sentences, path)
    result = evaluate(*paths, align=True)
    expected = udeval.evaluate(*(udeval.load_conllu_file(str(path)) for path in paths))
    names = {"uas": "UAS", "las_no_subtypes": "LAS", "upos": "UPOS", "xpos": "XPOS"}
    for ours, theirs in (names | {"word_f1": "Words", "sentence_f1": "Sentences"}).items():
        assert 0 < result[ours] == pytest.approx(100 * expected[theirs].f1)


def test_trees_go_to_disco_dop_and_back(oracle):
    oracle("discodop.tree")
    rng = random.Random(0)
    for _ in range(100):
        words = [
            Word("(", "N", lemma="x", morph="sg"),
            Word("b"),
            Word("*", "-NONE-", is_empty=True),
        ]
        words = tuple(rng.choices(words, k=rng.randint(1, 9)))
        sentence = Sentence(words, random_tree(rng, len(words), heads=True))
        assert from_discodop(*to_discodop(sentence)) == sentence


def test_disco_dop_s_own_trees_convert(oracle):
    trees = oracle("discodop.tree")
    text = "(S (VP (VB 0) (JJ 2)) (NP (NN 1)))"
    sentence = from_discodop(trees.Tree(text), ["is", "it", "so"])
    assert show(sentence) == "(S (VP is so) (NP it))"
    assert to_discodop(sentence) == (trees.ParentedTree(f"(ROOT {text})"), ["is", "it", "so"])
    for faulty in ("(S (A 0) (B 0))", "(S (A 0))", "(S 0 1)", "(S (A 0) (B 2))"):
        with pytest.raises(MultipointerError, match="lea"):
            from_discodop(trees.Tree(faulty), ["a", "b"])


def test_without_disco_dop_the_error_says_where_to_look(monkeypatch):
    monkeypatch.setitem(sys.modules, "discodop.tree", None)
    with pytest.raises(MultipointerError, match=r"docs/scoring\.md"):
        to_discodop(parse("(S (N a))"))
