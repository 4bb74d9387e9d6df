"""The references' trees as they are trained on, whichever reader they came from.

`multipointer.Corpus.v1` attaches punctuation and marks heads by its settings. For the Docs of other
readers, such as spaCy's, the same is done here with the defaults, but heads that were marked stay.
"""

from collections.abc import Iterable
from functools import cache
from weakref import WeakSet

from spacy.tokens import Doc
from spacy.training import Example

from ..tokens.conversion import doc_to_sentences, entry_to_sentence
from ..tokens.storage.index import RecordIndex
from ..tokens.storage.keys import Key, find_records, user_data
from ..tokens.storage.layers import Record, is_retokenized, repair_layers, tree_layers
from ..tokens.storage.records import identify
from ..tokens.words import Words
from ..trees import Sentence
from ..trees.transforms.augmented import encode
from ..trees.transforms.head_rules import find_head_rules
from ..trees.transforms.heads import mark_heads
from ..trees.transforms.punctuation import attach_punctuation

PREPARED: WeakSet[Doc] = WeakSet()


def reference_words(examples: Iterable[Example]) -> Words:
    """Return the words of the examples' references, with their trees prepared for training."""
    return Words([example.reference for example in examples], records_of=cache(_prepared_records))


def reference_sentences(example: Example) -> list[Sentence]:
    """Return the sentences of an example's reference, with their trees prepared for training."""
    doc = example.reference
    sentences = doc_to_sentences(doc)
    return sentences if doc in PREPARED else [_prepare(s, doc.lang_) for s in sentences]


def _prepared_records(doc: Doc) -> dict[Key, Record]:
    if doc in PREPARED:
        return user_data(doc)
    records = dict(user_data(doc))
    # Not the cached index, which would keep a whole corpus's decoded trees.
    for entry in RecordIndex(doc, find_records(doc)).entries:
        if "constituents" in (record := entry.record):
            tree = _prepare(entry_to_sentence(doc, entry), doc.lang_).tree
            if is_retokenized(record, entry.texts):
                record = identify(entry.texts) | repair_layers(record, entry.texts)
            records[entry.key] = {**record, **(tree_layers(encode(tree)) if tree else {})}
    return records


def _prepare(sentence: Sentence, lang: str) -> Sentence:
    """Attach punctuation, and mark heads unless the tree has marked ones.

    Every phrase of a stored tree has a head, which is its first child if none was marked.
    """
    tree, attached = sentence.tree, attach_punctuation(sentence)
    firsts = (tree.nodes[children[0]] for children in tree.children if children) if tree else ()
    is_marked = not all(node.is_head for node in firsts)
    return attached if is_marked else mark_heads(attached, find_head_rules(None, lang))
