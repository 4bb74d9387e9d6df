"""The references' morphological features, where no features and unknown ones look alike."""

import numpy as np
from spacy.attrs import LEMMA, MORPH, POS
from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS

from ..decoding.arrays import Flags
from ..tokens.attributes import NO_FEATURES
from ..tokens.words import Words

_INFLECTED = [int(UNIVERSAL_TAGS[name]) for name in ("AUX", "NOUN", "PRON", "PROPN", "VERB")]


def token_features(words: Words) -> list[str | None]:
    """Each word's bundle of features; `None` where it is unknown.

    CoNLL-U writes `_` both for a word without features and in a treebank without any, and the
    token's are then unset. They count as empty if the word has a universal tag, and its sentence
    either has features or has no word that would be expected to.
    """
    if not len(words):
        return []

    def in_sentence(flags: Flags) -> Flags:
        return np.logical_or.reduceat(flags, words.bounds[:-1]).repeat(np.diff(words.bounds))

    morphs, tags, lemmas = words.attributes([MORPH, POS, LEMMA]).T
    is_annotated = in_sentence(morphs != 0) | ~in_sentence(np.isin(tags, _INFLECTED))
    # A piece that retokenizing cut off a word has its tags, but neither its lemma nor its features.
    is_piece = (lemmas == 0) & in_sentence(lemmas != 0)
    is_empty = (tags != 0) & is_annotated & ~is_piece
    pairs = zip(words.strings(MORPH), is_empty.tolist(), strict=True)
    return [bundle or (NO_FEATURES if empty else None) for bundle, empty in pairs]
