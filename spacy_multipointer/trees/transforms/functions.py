"""Trees without their grammatical functions."""

from dataclasses import replace

from .. import Sentence, Tree


def drop_functions(sentence: Sentence) -> Sentence:
    """Drop functions, and the secondary edges, which say nothing without them. Head marks stay."""
    if sentence.tree is None:
        return sentence
    nodes = tuple(node._replace(function=None) for node in sentence.tree.nodes)
    return replace(sentence, tree=Tree(nodes, sentence.tree.n_words))
