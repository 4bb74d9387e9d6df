"""Docs with known trees, and a component that stores random ones as the real parser does."""

import random

import numpy as np
from spacy.attrs import POS
from spacy.language import Language
from spacy.tokens import Doc

from spacy_multipointer.tokens.attributes import LabelColumn
from spacy_multipointer.tokens.batch import DocBatch
from spacy_multipointer.tokens.conversion import sentences_to_doc
from spacy_multipointer.tokens.storage.records import write_layers
from spacy_multipointer.tokens.words import Words
from spacy_multipointer.trees import DependencyTree, Sentence
from spacy_multipointer.trees.transforms.augmented import encode
from tests.random_trees import random_dependencies, random_tree
from tests.treebanks.helpers import parse_discbracket

TEXT = "\n Ik las een  boek over Delft.\nHet was mooi. Jan de Vries vond dat (niet) zo-zo!  "


def sentence(brackets, arcs=None):
    """`arcs` has `POS/head/label` for each word, with heads from 0."""
    parsed = parse_discbracket(brackets)
    if arcs is None:
        return parsed
    tags, heads, labels = zip(*(arc.split("/") for arc in arcs.split()), strict=True)
    words = tuple(word._replace(pos=pos) for word, pos in zip(parsed.words, tags, strict=True))
    return Sentence(words, parsed.tree, DependencyTree(tuple(map(int, heads)), labels))


BOOK = sentence(
    "(ROOT (SMAIN (vnw-su 0=Ik) (ww-hd 1=heb) (PPART-vc (NP-obj1 (lid-det 2=een) (n-hd 3=boek)"
    " (PP-mod (vz-hd 5=over) (n-obj1 6=Zuid-Holland))) (ww-hd 4=gelezen))) (let 7=.))",
    "PRON/4/nsubj AUX/4/aux DET/3/det NOUN/4/obj VERB/-1/root ADP/6/case PROPN/3/nmod"
    " PUNCT/4/punct",
)
RAIN = sentence(
    "(ROOT (SMAIN (NP-su (vnw-hd 0=Het)) (ww-hd 1=regent)) (let 2=.))",
    "PRON/1/nsubj VERB/-1/root PUNCT/1/punct",
)


def gold_doc(nlp):
    return sentences_to_doc(nlp.vocab, [BOOK, RAIN])


def describe(doc):
    """All that the extensions say, as plain values."""
    return (
        [describe_tree(tree) for tree in doc._.trees],
        [
            (arc.dependent.text, arc.head and arc.head.text, arc.label, arc.confidence)
            for arc in doc._.dependencies
        ],
    )


def describe_tree(tree):
    pending, found = [tree], []
    for node in pending:
        found.append((node.label, node.function, node.text, node.head.text, node.confidence))
        pending += [child for child in node.children if hasattr(child, "spans")]
    return found


def assert_covers(doc):
    """Every word is in exactly one tree of each kind."""
    words = [token for token in doc if not token.is_space]
    assert [token for tree in doc._.trees for token in tree.tokens] == words
    assert [arc.dependent for arc in doc._.dependencies] == words
    assert sum(arc.head is None for arc in doc._.dependencies) == len(doc._.trees)
    assert all(token in token._.constituent.children for token in words)


@Language.component("random_parser")
def random_parser(doc: Doc) -> Doc:
    """A sentence's trees depend on its words alone."""
    words = Words([doc])
    layers = {"dependencies": {}, "constituents": {}, "unaries": {}}

    def extend(layer, **columns):
        for name, values in columns.items():
            layers[layer].setdefault(name, []).extend(values)

    for _, start, end in words.sentences():
        rng = random.Random(" ".join(words.texts[start:end]))
        arcs = random_dependencies(rng, end - start)
        tree = encode(random_tree(rng, end - start, heads=True))
        confidences = [round(rng.random(), 3) for _ in arcs.heads]
        extend("dependencies", heads=arcs.heads, labels=arcs.labels, confidences=confidences)
        extend("constituents", heads=tree.heads, labels=tree.labels, confidences=confidences)
        extend("constituents", functions=tree.functions, head_functions=tree.head_functions)
        extend("unaries", labels=tree.unaries, functions=tree.unary_functions)
    write_layers(words, {"unaries": layers.pop("unaries")})
    write_layers(words, layers)
    arcs = layers["dependencies"]
    heads, each = np.array(arcs.get("heads", []), np.int64), np.arange(len(words))
    batch = DocBatch(words)
    batch.set_heads(heads, LabelColumn(arcs.get("labels", []), each), overwrite=False)
    batch.set_tagging({POS: LabelColumn(["NOUN"], each * 0)}, overwrite=False)
    batch.write()
    return doc
