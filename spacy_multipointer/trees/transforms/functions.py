"""Trees without their grammatical functions."""

from dataclasses import replace

from .. import Sentence, Tree
from ..alternatives import for_each_alternative


@for_each_alternative
def drop_functions(sentence: Sentence) -> Sentence:
    """Return the sentence without functions and secondary edges. Head marks stay."""
    if sentence.tree is None:
        return sentence
    nodes = tuple(node._replace(function=None) for node in sentence.tree.nodes)
    return replace(sentence, tree=Tree(nodes, sentence.tree.n_words))
