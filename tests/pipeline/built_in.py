"""A blank pipeline with its language's small built-in model."""

import spacy


def load(lang):
    nlp = spacy.blank(lang)
    nlp.add_pipe("multipointer")
    return nlp
