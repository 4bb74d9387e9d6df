"""The setting `continuous`, which replaces the stored trees with trees without gaps."""

from spacy.tokens import Doc

from ...tokens.storage.index import get_index
from ...tokens.storage.keys import user_data
from ...tokens.storage.layers import ABOUT_TREE, is_retokenized, repair_layers, to_layers
from ...tokens.storage.records import identify
from ...tokens.tables import whole_table
from ...trees import Sentence
from ...trees.transforms.continuous import make_continuous


def store_continuous_trees(doc: Doc) -> None:
    """Make each stored tree continuous. All other layers stay as they are."""
    for entry in get_index(doc).entries:
        if "constituents" not in entry.record:
            continue
        sentence = whole_table(doc, entry, dependencies=False).sentence()
        if (tree := make_continuous(sentence).tree) is sentence.tree:
            continue
        record = dict(entry.record)
        if is_retokenized(record, entry.texts):
            record |= identify(entry.texts) | repair_layers(entry.record, entry.texts)
        for name in ABOUT_TREE:
            record.pop(name, None)
        layers = to_layers(Sentence(entry.table.sentence().words, tree))
        layers.pop("source", None)
        user_data(doc)[entry.key] = record | layers
