import pickle
import random
from dataclasses import replace
from itertools import product

import pytest

from spacy_multipointer.query import Pattern, PatternError
from spacy_multipointer.query.fields import Texts
from spacy_multipointer.trees import DependencyTree, Node, Sentence, Tree, Word
from tests.random_trees import random_tree

WORDS = (
    Word("Zij", "VNW|pers", "PRON", "zij"),
    Word("heeft", "WW|pv", "AUX", "hebben", "Number=Sing|Tense=Pres"),
    Word("een", "LID|onbep", "DET", "een"),
    Word("boek", "N|soort|ev", "NOUN", "boek"),
    Word("gelezen", "WW|vd", "VERB", "lezen"),
    Word("dat", "VNW|betr", "PRON", "dat"),
    Word("boeit", "WW|pv", "VERB", "boeien", space_after=False),
    Word(".", ".", "PUNCT", "."),
)
NODES = (
    *(Node(9, "", "su"), Node(9, "", "hd", True), Node(11, "", "det"), Node(11, "", "hd", True)),
    *(Node(10, "", "hd", True), Node(12, "", "rhd", True), Node(12, "", "body"), Node(8)),
    Node(-1, "TOP"),
    Node(8, "SMAIN", is_head=True),
    Node(9, "PPART", "vc"),
    Node(10, "NP", "obj1", confidence=0.6),
    Node(11, "REL", "LOC-PRD", confidence=0.9),
)
ARCS = DependencyTree(
    (4, 4, 3, 4, -1, 6, 3, 4), ("nsubj", "aux", "det", "obj", "root", "nsubj", "acl:relcl", "punct")
)
SENTENCE = Sentence(WORDS, Tree.build(NODES, 8), ARCS)
NP, REL, PPART = "een boek ... dat boeit", "dat boeit", "een boek gelezen dat boeit"


def node_text(sentence, node):
    return Texts(sentence).of(node)


def texts(pattern, sentence=SENTENCE):
    return [node_text(sentence, match.node) for match in Pattern(pattern).find(sentence)]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("NP", [NP]),
        ("np", []),
        ("@NP", [NP]),
        ("/^np$/i", [NP]),
        ('i@"ZIJ"', ["Zij"]),
        ("NOUN | DET", ["een", "boek"]),
        ('"N|soort|ev"', ["boek"]),
        (r"/^WW\|/", ["heeft", "gelezen", "boeit"]),
        ('"."', ["."]),
        ("boek > NOUN", ["boek"]),
        ("ROOT < PUNCT", [SENTENCE.text]),
        ("TOP", [SENTENCE.text]),
        ("NP:obj1", [NP]),
        ("NP-obj1", [NP]),
        ("*:su", ["Zij"]),
        ("*:PRD", [REL]),
        ("*:/^r/", ["dat"]),
        ("{function=su|det}", ["Zij", "een"]),
        ("{lemma=lezen, pos=VERB}", ["gelezen"]),
        ("{tag=/^WW/ & pos!=VERB}", ["heeft"]),
        ("{morph=Tense=Pres}", ["heeft"]),
        ("{dep=acl:relcl}", ["boeit"]),
        ("{word=/^b/}", ["boek", "boeit"]),
        ("{label=/^[NP]/}", [PPART, NP]),
        ("{gap}", [NP]),
        ("{!gap, length=2}", [REL]),
        ("{gaps>=2}", []),
        ("{confidence<0.7}", [NP]),
        ("{head} > NP", ["boek"]),
        ("{!head, word} > NP", ["een"]),
        ("{phrase} <# NOUN", [NP]),
        ("{phrase} <<# heeft", ["Zij heeft een boek gelezen dat boeit"]),
        ("VERB ># PPART", ["gelezen"]),
        ("NP <^ VERB", [NP]),
        ("{word} >^ NP", ["gelezen"]),
        ("NP . PUNCT", [NP]),
        ("NP . gelezen", []),
        ("NP [.. gelezen | ,, gelezen]", []),
        ("NOUN . gelezen", ["boek"]),
        ("REL $,, NOUN !$, *", [REL]),
        ("REL $-- NOUN", [REL]),
        ("PPART <- NP <, NP", [PPART]),
        ("REL|NP{gap}", [NP]),
        ("REL | PPART | NP{gap}", [NP]),
        ("REL|NP:obj1", [NP]),
        ("REL|NP=x{gap}", [NP]),
        ("REL|(NP{gap})", [NP, REL]),
        ("NP{gap}|REL", [NP, REL]),
        ("REL|{gap}", [NP, REL]),
        ("REL|*:su", ["Zij", REL]),
        ("NP:obj1|PRON:su", ["Zij", NP]),
        ("(NP:obj1)|REL", [NP, REL]),
        ("NP:/obj/|/PRON/:su", ["Zij", NP]),
        ("(PRON:su|NP:obj1){gap}", [NP]),
        ("PRON:su|(NP:obj1{gap})", ["Zij", NP]),
        ("NP{length=2}|PPART|REL{length=2}", [REL]),
        ("* < REL|PPART{gap}", []),
        ("NP < DET | REL < VERB", [NP, REL]),
        ("NP < DET |REL < VERB | PPART < DET", [NP, REL]),
        ("(NP < DET) | REL < VERB", [NP, REL]),
        ("(NP < DET) | REL", [NP, REL]),
        ("NP < DET | (REL)", [NP, REL]),
        ("NP < VERB | < DET | REL < DET|VERB", [NP, REL]),
        ("PPART < (REL < DET | NP < DET)", [PPART]),
        ("REL < (DET | VERB)", [REL]),
        ("NP < DET | REL < VERB : absent", [NP]),
        ("NP < !NOUN|DET", [NP]),
        ("REL < !PRON|VERB", []),
        ("{phrase} <+(NP) REL", [PPART, NP]),
        ("boeit >+(VERB|REL) NP", ["boeit"]),
        ("gelezen ~> (NOUN ~> {dep=acl:relcl})", ["gelezen"]),
        ("PRON <~ boeit", ["dat"]),
        ("(NP < DET) > PPART", [NP]),
        ("NP<DET<NOUN", [NP]),
        ("PRON=a ,, (PRON !== =a)", ["dat"]),
        ("PRON=a : PRON !== =a .. =a", ["dat"]),
        ("VERB=v >> (PPART !< =v)", ["boeit"]),
    ],
)
def test_pattern(pattern, expected):
    assert texts(pattern) == expected


def captures(pattern):
    matches = Pattern(pattern).find(SENTENCE)
    return [{name: node_text(SENTENCE, n) for name, n in m.captures.items()} for m in matches]


def test_each_choice_of_captures_is_a_match():
    assert captures("NP=np < {word}=w") == [{"np": NP, "w": "een"}, {"np": NP, "w": "boek"}]
    assert captures("NP < {word}") == [{}]
    assert captures("NP [< REL=x | < DET=x | < PP=y]") == [{"x": "een"}, {"x": REL}]
    assert captures("NP < DET=x | REL < VERB=x") == [{"x": "een"}, {"x": "boeit"}]
    assert captures("REL << (*=x , dat)") == [{"x": "boeit"}]
    assert captures("NP !< (PP=x < =x)") == [{}]


def test_sentences_that_lack_something():
    assert texts("VERB ~> NOUN", replace(SENTENCE, tree=None)) == ["gelezen"]
    assert texts("ROOT < DET", replace(SENTENCE, tree=None)) == [SENTENCE.text]
    assert texts("* ~> * | < {dep=obj}", replace(SENTENCE, dependencies=None)) == []
    assert texts("/o/ . *", Sentence((Word("to"), Word("do")))) == ["to"]
    assert texts("*", Sentence(())) == []


DEFINITIONS = {
    "..": lambda a, b: max(a) < min(b),
    ",,": lambda a, b: min(a) > max(b),
    ".": lambda a, b: max(a) + 1 == min(b),
    ",": lambda a, b: min(a) == max(b) + 1,
    "<^": lambda a, b: all(min(a) < word < max(a) and word not in a for word in b),
    ">^": lambda a, b: all(min(b) < word < max(b) and word not in b for word in a),
}


@pytest.mark.parametrize("operator", [*DEFINITIONS, "$..", "$,,", "$.", "$,"])
def test_order_is_that_of_the_words(operator):
    rng, n_pairs = random.Random(3), 0
    holds = DEFINITIONS[operator.removeprefix("$")]
    for _ in range(40):
        tree = random_tree(rng, rng.randint(1, 9))
        sentence = Sentence((Word("w"),) * tree.n_words, tree)
        expected = {
            (a, b)
            for a, b in product(range(len(tree.nodes)), repeat=2)
            if holds(tree.yields[a], tree.yields[b])
            and (operator[0] != "$" or tree.nodes[a].parent == tree.nodes[b].parent)
        }
        found = Pattern(f"* {operator} *=b").find(sentence)
        assert sorted((match.node, match.captures["b"]) for match in found) == sorted(expected)
        n_pairs += len(expected)
    assert n_pairs > 20


def test_deep_trees_and_nested_patterns():
    depth = 3000
    nodes = [Node(depth + 1), Node(-1), *(Node(n, "X") for n in range(1, depth + 1))]
    sentence = Sentence((Word("w", "T"),), Tree.build(nodes, 1))
    assert len(texts("w >> ROOT", sentence)) == len(texts("ROOT <<# w", sentence)) == 1
    # Trying each way to nest these would never end.
    assert texts("* .. " + "(* << " * 30 + "absent" + ")" * 30) == []
    assert texts("NP=a" + " !< (* " + "!== (* " * 28 + "== =a" + ")" * 29) == [NP]


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        ("", "", "expected a node"),
        ("NP < ", "", "expected a node"),
        ("NP ", "PP", "expected an operator"),
        ("NP ", "<<<< PP", "no operator <<<<"),
        ("NP ", "<0 PP", "no operator <0"),
        ("NP < ", "(PP < IN", "never closed"),
        ("NP ", "[< PP | < S", "never closed"),
        ("NP", "{gap", "never closed"),
        ("NP < PP", ")", "closes nothing"),
        ("NP < ", "/ab", "never closed"),
        ("NP < ", '"ab', "never closed"),
        ("NP < /ab(c", "/", "regular expression"),
        ("NP < DT ", "| JJ", "two labels or two patterns"),
        ("NP ", "| PP < DT", "two labels or two patterns"),
        ("NP:SBJ", "|OBJ", "two functions or two labels"),
        ("NP:SBJ", '|"OBJ"', "two functions or two labels"),
        ("NP:/SBJ/", "|/OBJ/i", "two functions or two labels"),
        ("NP:SBJ", "|PP:LOC{gap}", "one node or for both"),
        ("*:su", "|*:obj1{gap}", "one node or for both"),
        ("NP{", "gappy}", "no attribute 'gappy': use"),
        ("NP{gaps>", "x}", "expected a number"),
        ("NP{lemma", "}", "expected = or !="),
        ("NP < ", "=x", "no earlier node is named 'x'"),
        ("NP !< PP=x . ", "=x", "no earlier node"),
        ("NP=x < PP=", "x", "is taken"),
        ("PRP$ ", ". NN", "needs quotes"),
        ("(" * 30, "(" * 5000, "nest more than 30"),
    ],
)
def test_errors_point_at_the_place(before, after, cause):
    with pytest.raises(PatternError, match=cause) as caught:
        Pattern(before + after)
    assert str(caught.value).splitlines()[1:] == [f"  {before}{after}", f"  {' ' * len(before)}^"]


def test_the_pointer_counts_columns():
    with pytest.raises(PatternError) as caught:
        Pattern("我们\n< )")
    assert str(caught.value).endswith("\n  我们 < )\n" + " " * 9 + "^")


def test_any_text_is_a_pattern_or_a_pattern_error():
    rng = random.Random(4)
    pieces = [*'()[]{}<>.,$!&|=:/"\\*@^~+-#1 ', "NP", "=a", " < ", "gap", "word", "i@", "<+("]
    n_valid = 0
    for _ in range(4000):
        text = "NP" + "".join(rng.choices(pieces, k=rng.randint(1, 5)))
        try:
            Pattern(text).find(SENTENCE)
            n_valid += 1
        except PatternError as error:
            assert 0 <= error.position <= len(text)
    assert n_valid > 100


def test_pickle():
    pattern = pickle.loads(pickle.dumps(Pattern("/^N/{gap}=x")))
    assert [match.captures for match in pattern.find(SENTENCE)] == [{"x": 11}]
