import random
from dataclasses import replace

import pytest

from spacy_multipointer.errors import InputError, MultipointerError
from spacy_multipointer.trees import Sentence, Word
from spacy_multipointer.trees.transforms.heads import load_head_rules, mark_heads
from spacy_multipointer.trees.transforms.punctuation import is_punctuation
from tests.random_trees import random_tree
from tests.trees.transforms.notation import parse


def head(tree, rules=None, *, functions=(), tagged=True):
    """The head word of the tree, once its words have these functions."""
    sentence = parse(f"(TOP {tree})")
    nodes = list(sentence.tree.nodes)
    for word, function in enumerate(functions):
        nodes[word] = nodes[word]._replace(function=function)
    words = sentence.words if tagged else tuple(Word(word.text) for word in sentence.words)
    sentence = Sentence(words, replace(sentence.tree, nodes=tuple(nodes)))
    marked = mark_heads(sentence, rules and load_head_rules(rules)).tree
    return words[marked.head_words[marked.root]].text


@pytest.mark.parametrize(
    ("rules", "tree", "expected"),
    [
        ("en", "(S (NP (PRP we)) (VP (MD can) (VP (VB row))) (. .))", "can"),
        ("en", "(NP (DT the) (NN boat) (NNS races))", "races"),
        ("en", "(NP (NP (NN cup)) (PP (IN of) (NP (NN tea))))", "cup"),
        ("en", "(NP (NNS cats) (CC and) (NNS dogs))", "cats"),
        ("en", "(SBAR (WHNP (-NONE- 0)) (S (NP (PRP we)) (VP (VBD saw))))", "saw"),
        ("en", "(FRAG (RB not) (NP (NN today)) (. .))", "today"),
        ("de", "(S (PPER wir) (VAFIN haben) (VP (ADV gut) (VVPP geschlafen)))", "haben"),
        ("tiger", "(PP (APPR mit) (ART dem) (NN Rad))", "mit"),
        ("negra", "(NP (ART der) (NN Hut) (NP (ART des) (NN Kindes)))", "Hut"),
        ("negra", "(NP (ART ein) (NN Glas) (NN Wasser))", "Glas"),
        ("negra-last", "(NP (ART ein) (NN Glas) (NN Wasser))", "Wasser"),
        ("negra", "(CNP (NN Salz) (KON und) (NN Brot))", "Salz"),
        ("negra-last", "(CNP (NN Salz) (KON und) (NN Brot))", "Brot"),
        ("negra-last", "(PP (APPR mit) (ART dem) (NN Rad))", "mit"),
        ("zh", "(IP (NP (PN 我)) (VP (VV 喝) (NP (NN 茶))) (PU 。))", "喝"),
        ("zh", "(NP (NN 茶) (CC 和) (NN 水))", "水"),
        ("zh", "(LCP (NP (NN 桌子)) (LC 上))", "上"),
        ("nl", "(NP (lid de) (adj oude) (n fiets) (PP (vz van) (n Kees)))", "fiets"),
        ("nl", "(SMAIN (VNW|pers ik) (WW|pv|tgw slaap))", "slaap"),
        ("nl", "(CP (vg omdat) (SSUB (vnw ik) (ww slaap)))", "omdat"),
    ],
)
def test_built_in_rules(rules, tree, expected):
    assert head(tree, rules) == expected


@pytest.mark.parametrize("rules", [None, "nl"])
@pytest.mark.parametrize(
    ("label", "functions"),
    [
        ("NP", ("det", "hd", "app")),
        ("CP", ("mod", "cmp", "body")),
        ("REL", ("mod", "rhd", "body")),
        ("WHQ", ("mod", "whd", "body")),
        ("DU", ("dp", "nucl", "tag")),
        ("CONJ", ("crd", "cnj", "cnj")),
    ],
)
def test_alpino_functions_name_the_head(rules, label, functions):
    assert head(f"({label} (vg a) (vz b) (n c))", rules, functions=functions) == "b"


def test_a_word_without_a_tag_matches_any_tag():
    assert head("(PP (X in) (NP (X a) (X box)))", "en", tagged=False) == "in"
    assert head("(S (NP (X a) (X box)) (VP (X fell)) (X .))", "en", tagged=False) == "fell"


@pytest.mark.parametrize("rules", [None, "en", "de", "zh", "nl"])
def test_each_phrase_gets_one_head_that_is_not_punctuation_if_it_can(rules):
    rng = random.Random(0)
    for _ in range(200):
        words = tuple(
            rng.choices((Word("a", "NN"), Word("b"), Word(",", ":")), k=rng.randint(1, 9))
        )
        tree = random_tree(rng, len(words), functions=("su", "cnj", None), heads=True)
        tree = mark_heads(Sentence(words, tree), rules and load_head_rules(rules)).tree
        for phrase in (tree.root, *tree.phrases):
            assert sum(tree.nodes[child].is_head for child in tree.children[phrase]) == 1
            only_marks = all(is_punctuation(words[word]) for word in tree.yields[phrase])
            assert is_punctuation(words[tree.head_words[phrase]]) == only_marks


@pytest.mark.parametrize("encoding", ["utf8", "utf-8-sig", "utf-16", "latin-1"])
def test_a_file_in_disco_dop_s_format(tmp_path, encoding):
    path = tmp_path / "my.headrules"
    lines = ["% für uns", "a right-to-left x y", "b\tleftdis x y", "", "c like a", "d right"]
    path.write_bytes("\r\n".join(lines).encode(encoding))
    heads = [head(f"({label} (Y p) (X q) (X r) (Y s))", path) for label in "ABCDE"]
    assert heads == ["r", "p", "r", "s", "p"]
    assert head("(A (X p) (CONJP (X q)) (X r))", path) == "p"


@pytest.mark.parametrize("line", ["NP UP NN", "NP", "NP LIKE PP"])
def test_a_faulty_rule_is_named_by_its_line(tmp_path, line):
    path = tmp_path / "my.rules"
    path.write_text(f"VP LEFT VB\n{line}\n")
    with pytest.raises(InputError, match=r"my\.rules:2: "):
        load_head_rules(path)


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(MultipointerError, match="en, ptb, de"):
        load_head_rules("klingon")


def test_rules_can_be_given_by_name():
    sentence = parse("(NP (DT the) (NN dog))")
    assert mark_heads(sentence, "en") == mark_heads(sentence, load_head_rules("en"))
    assert mark_heads(sentence, "en") != mark_heads(sentence)
