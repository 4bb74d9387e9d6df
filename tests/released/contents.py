"""The text that every release's files hold, and what is compared of its parse."""

from spacy_multipointer import read_treebank

TEXT = "Zij heeft een boek gelezen dat niemand kent.\n\nWat koopt de buurman?"


def describe(doc):
    return {
        "trees": [tree.to_discbracket() for tree in doc._.trees],
        "functions": [phrase.function for phrase in doc._.constituents],
        "tokens": [[token.tag_, token.head.i, token.dep_] for token in doc],
        "morphology": [[token.lemma_, str(token.morph)] for token in doc],
    }


def confidences(doc):
    return [item.confidence for item in [*doc._.constituents, *doc._.dependencies]]


def describe_treebank(path):
    return [
        {
            "id": sentence.id,
            "text": sentence.text,
            "words": [[w.text, w.tag, w.pos, w.lemma, w.morph] for w in sentence.words],
            "nodes": [[n.parent, n.label, n.function, n.is_head] for n in sentence.tree.nodes],
            "arcs": [list(sentence.dependencies.heads), list(sentence.dependencies.labels)],
        }
        for sentence in read_treebank(path)
    ]
