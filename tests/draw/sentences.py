"""Sentences to draw."""

from dataclasses import replace

from spacy_multipointer.trees import DependencyTree, Node, Sentence, Tree, Word
from tests.random_trees import random_dependencies, random_tree

ODD_WORDS = (
    *("<script>alert(1)</script>", "&amp;", "]]>", r"\input{/x}", "%$#_^~", '"a"', "--", "[1]"),
    *(
        "我们",
        "😀",
        "e\u0301e\u0301n",
        "α≤β",
        "«ja»",
        "a\u00a0b",
        "\x1b[2J",
        "\u202eab",
        "\ud800\uffff",
    ),
)


def odd_sentence():
    """Odd words, which are the tags, functions and labels too."""
    n = len(ODD_WORDS)
    nodes = [Node(n + 1 + word % 3, function=text) for word, text in enumerate(ODD_WORDS)]
    nodes += [Node(-1), *(Node(n, label) for label in ODD_WORDS[2:5])]
    words = tuple(Word(text, pos=text) for text in ODD_WORDS)
    arcs = DependencyTree(tuple(range(-1, n - 1)), ODD_WORDS)
    return Sentence(words, Tree.build(nodes, n), arcs, id="<i>")


def random_sentence(rng, n_words):
    """Every word, label, function and relation is a different text, of a random length."""

    def name(kind, number):
        return f"{kind}{number}" + "m" * rng.choice([0, 0, 1, 2, 9])

    tree = random_tree(rng, n_words)
    nodes = tuple(
        node._replace(label=node.label and name("P", n), function=node.function and name("f", n))
        for n, node in enumerate(tree.nodes)
    )
    arcs = random_dependencies(rng, n_words)
    return Sentence(
        tuple(Word(name("w", n)) for n in range(n_words)),
        replace(tree, nodes=nodes),
        replace(arcs, labels=tuple(name("d", n) for n in range(n_words))),
    )
