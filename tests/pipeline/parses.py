"""Docs to parse, and what is compared of their trees."""

from spacy.tokens import Doc

from spacy_multipointer.tokens.conversion import doc_to_sentences


def one_sentence(vocab, words):
    texts = [getattr(word, "text", word) for word in words]
    return Doc(vocab, texts, sent_starts=[not n for n in range(len(texts))])


def brackets(sentence):
    tree = sentence.tree
    return [(tree.nodes[phrase].label, tree.yields[phrase]) for phrase in tree.phrases]


def doc_brackets(doc):
    return [brackets(sentence) for sentence in doc_to_sentences(doc)]
