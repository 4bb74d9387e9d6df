"""Sentences for the tests of the formats, and what each format keeps of them."""

from dataclasses import replace

from spacy_multipointer.treebanks import read_treebank, write_treebank
from spacy_multipointer.treebanks.formats import discbracket
from spacy_multipointer.trees import Node, SecondaryEdge, Sentence, Tree, Word
from tests.random_trees import random_dependencies, random_tree

TREE_FORMATS = ("bracket", "discbracket", "discobrackets", "export", "export3", "tiger", "alpino")
TEXT_FORMATS = (*TREE_FORMATS, "conllu", "conllx", "jsonl", "tokens")

PIECES = (
    *("a", "Zoë", "书", "😀", "0", "1", "500", "0=0", "#500", "#BOS", "#EOS", "%%", "--", "_", "*"),
    *("(", ")", "[", "]", "{", "}", "#", "=", "<", ">", "&", '"', "'", "\\", "/", "-", "&amp;"),
    *(" ", "\xa0", "\u2009", "\u2028", "\t", "\n", "-LRB-", "LRB", "#RRB#", "#x20#", "x20"),
)
TAGS = ("NN", "$(", "$.", "-LRB-", "PRP$", "#", "n")
FUNCTIONS = ("SB", "OA", "CJ", "LOC-PRD", None)


def parse_discbracket(text):
    (sentence,) = discbracket.read([text])
    assert isinstance(sentence, Sentence), sentence
    return sentence


def random_text(rng):
    return "".join(rng.choices(PIECES, k=rng.choice((1, 1, 2, 4))))


def random_sentence(rng, *, continuous=False):
    """A sentence with awkward words, and something in every layer."""
    n_words = rng.randint(1, 8)
    words = tuple(
        Word(
            random_text(rng),
            tag=rng.choice(TAGS),
            pos=rng.choice(("NOUN", "X")),
            lemma=rng.choice((None, "x" + random_text(rng))),
            morph=rng.choice((None, "Case=Nom|Number=Sing", "N(soort,ev)")),
            space_after=rng.random() < 0.8,
        )
        for _ in range(n_words)
    )
    tree = random_tree(rng, n_words, continuous=continuous, functions=FUNCTIONS)
    nodes = list(tree.nodes)
    edges = []
    for phrase in tree.phrases:
        nodes[phrase] = nodes[phrase]._replace(coindex=rng.choice((None, None, "-1", "=2", "-1=2")))
        if rng.random() < 0.3:
            child = rng.choice([*range(n_words), *tree.phrases])
            edges.append(SecondaryEdge(child, phrase, rng.choice(FUNCTIONS)))
    comments = tuple(rng.sample(("checked (twice)", "a < b & c", "größer"), rng.randint(0, 2)))
    tree, arcs = Tree.build(nodes, n_words, edges), random_dependencies(rng, n_words)
    return Sentence(words, tree, arcs, rng.choice(("7", "doc\\3", "a/b.1")), comments)


# For each format: the fields that it keeps of a sentence, of its words and of its nodes.
_KEPT = {
    "bracket": ("tree", "tag", "function coindex"),
    "discbracket": ("tree comments", "tag", "function coindex"),
    "discobrackets": ("tree", "tag", "function coindex"),
    "export": ("tree id comments secondary", "tag lemma morph", "function morph"),
    "export3": ("tree id comments secondary", "tag morph", "function morph"),
    "tiger": ("tree id comments secondary", "tag pos lemma morph", "function coindex morph"),
    "alpino": ("tree id comments secondary", "tag pos lemma morph", "function coindex morph"),
    "conllu": ("dependencies id comments", "tag pos lemma morph space_after", ""),
    "conllx": ("dependencies", "tag pos lemma morph", ""),
    "tokens": ("", "", ""),
}
_ROOT_LABELS = {"tiger": "VROOT", "alpino": "TOP"}


def kept_by(format, sentence):
    """What should come back when the sentence is written in the format."""
    if format not in _KEPT:
        return sentence
    own, of_words, of_nodes = map(str.split, _KEPT[format])
    words = tuple(Word(w.text, **{f: getattr(w, f) for f in of_words}) for w in sentence.words)
    kept = Sentence(words, **{f: getattr(sentence, f) for f in own if f != "secondary"})
    if kept.tree is None:
        return kept
    tree = kept.tree
    nodes = [Node(n.parent, n.label, **{f: getattr(n, f) for f in of_nodes}) for n in tree.nodes]
    nodes[tree.root] = Node(-1, _ROOT_LABELS.get(format, nodes[tree.root].label))
    edges = tree.secondary_edges if "secondary" in own else ()
    return replace(kept, tree=Tree(tuple(nodes), tree.n_words, edges))


def write_and_read(sentences, folder, format, **options):
    """The file has no suffix, so its content alone must show the format."""
    path = folder / "treebank"
    write_treebank(sentences, path, format=format, warn=False, **options)
    return list(read_treebank(path, format="tokens" if format == "tokens" else None))


def read_text(text, folder, **options):
    path = folder / "input"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return list(read_treebank(path, **options))


def texts(sentences):
    return [[word.text for word in sentence.words] for sentence in sentences]
