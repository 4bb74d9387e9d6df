"""The layers of annotation that a sentence can have, and a format can hold or not."""

from enum import Flag, auto

from ...trees import Sentence


class Layer(Flag):
    CONSTITUENTS = auto()
    DEPENDENCIES = auto()
    FUNCTIONS = auto()
    SECONDARY_EDGES = auto()
    EMPTY_ELEMENTS = auto()
    COINDICES = auto()
    TAGS = auto()
    COARSE_TAGS = auto()
    LEMMAS = auto()
    MORPHOLOGY = auto()
    SPACING = auto()
    UD_EXTRAS = auto()
    HEAD_MARKS = auto()
    CONFIDENCES = auto()
    ALTERNATIVES = auto()
    IDS = auto()
    COMMENTS = auto()
    DOCUMENTS = auto()


_DESCRIPTIONS = {
    Layer.COINDICES: "co-indices",
    Layer.IDS: "sentence ids",
    Layer.UD_EXTRAS: "multiword ranges, empty nodes and the DEPS and MISC columns",
}


def describe_layers(layers: Layer) -> str:
    return ", ".join(
        _DESCRIPTIONS.get(layer) or str(layer.name).lower().replace("_", " ") for layer in layers
    )


def find_layers(sentence: Sentence) -> Layer:
    """Return the layers in which the sentence has anything."""
    tree, dependencies = sentence.tree, sentence.dependencies
    _, tags, coarse_tags, lemmas, morphs, spaces, empties, enhanced, misc = (
        zip(*sentence.words, strict=True) if sentence.words else [()] * 9
    )
    _, _, functions, heads, coindices, phrase_morphs, confidences = (
        zip(*tree.nodes, strict=True) if tree else [()] * 7
    )
    present = {
        Layer.CONSTITUENTS: tree,
        Layer.DEPENDENCIES: dependencies,
        Layer.FUNCTIONS: any(functions),
        Layer.SECONDARY_EDGES: tree and tree.secondary_edges,
        Layer.EMPTY_ELEMENTS: any(empties),
        Layer.COINDICES: any(coindices),
        Layer.TAGS: any(tags),
        Layer.COARSE_TAGS: any(coarse_tags),
        Layer.LEMMAS: any(lemmas),
        Layer.MORPHOLOGY: any(morphs) or any(phrase_morphs),
        Layer.SPACING: not all(spaces[:-1]),
        Layer.UD_EXTRAS: sentence.extra_rows or any(enhanced) or any(misc),
        Layer.HEAD_MARKS: any(heads),
        Layer.CONFIDENCES: any(confidences) or (dependencies and dependencies.confidences),
        Layer.ALTERNATIVES: tree and tree.next_best,
        Layer.IDS: sentence.id,
        Layer.COMMENTS: sentence.comments,
        Layer.DOCUMENTS: sentence.document,
    }
    return Layer(sum(layer.value for layer, value in present.items() if value))
