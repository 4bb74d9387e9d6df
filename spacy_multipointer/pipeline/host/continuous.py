"""The setting `continuous`, which replaces the stored trees with trees without gaps."""

from collections.abc import Sequence
from dataclasses import replace

from spacy.tokens import Doc

from ...tokens.given.reading import Given
from ...tokens.storage.index import get_index
from ...tokens.storage.keys import user_data
from ...tokens.storage.layers import ABOUT_TREE, is_retokenized, repair_layers, to_layers
from ...tokens.storage.records import identify
from ...tokens.tables import whole_table
from ...trees import Sentence
from ...trees.alternatives import for_each_alternative
from ...trees.constraints import Constraints
from ...trees.given import has_phrases
from ...trees.transforms.continuous import make_continuous
from ...trees.transforms.raising import raise_gaps


def store_continuous_trees(doc: Doc, given: Given | None = None, n_best: int | None = None) -> None:
    """Make each stored tree continuous, and keep at most `n_best`. All other layers stay."""
    for entry in get_index(doc).entries:
        if "constituents" not in entry.record:
            continue
        sentence = whole_table(doc, entry, dependencies=False).sentence()
        if given is None:
            tree = make_continuous(sentence).tree
        else:
            tree = _make_continuous(sentence, _phrases_of(given, entry.rows)).tree
        if tree is sentence.tree:
            continue
        if tree and tree.next_best and n_best:
            tree = replace(tree, next_best=tree.next_best[: n_best - 1])
        record = dict(entry.record)
        if is_retokenized(record, entry.texts):
            record |= identify(entry.texts) | repair_layers(entry.record, entry.texts)
        for name in ABOUT_TREE:
            record.pop(name, None)
        layers = to_layers(Sentence(entry.table.sentence().words, tree))
        layers.pop("source", None)
        user_data(doc)[entry.key] = record | layers


@for_each_alternative
def _make_continuous(sentence: Sentence, constraints: Constraints) -> Sentence:
    """Where the treebank's style would change a given phrase, only raise what makes the gaps."""
    styled = make_continuous(sentence)
    if sentence.tree is None or styled.tree is None or has_phrases(styled.tree, constraints):
        return styled
    return replace(sentence, tree=raise_gaps(sentence.tree))


def _phrases_of(given: Given, rows: Sequence[int]) -> Constraints:
    """Return the given phrases and functions of the sentence whose words are these tokens."""
    numbers, constraints = {row: word for word, row in enumerate(rows)}, given.constraints
    phrases = [
        phrase._replace(words=tuple(numbers[row] for row in phrase.words))
        for phrase in constraints.phrases
        if phrase.words[0] in numbers
    ]
    functions = {numbers[r]: constraints.functions[r] for r in rows if r in constraints.functions}
    return Constraints(phrases, functions=functions)
