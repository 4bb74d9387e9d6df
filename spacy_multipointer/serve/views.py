"""A sentence as the page shows it: its pictures, and the facts about each word and phrase."""

from dataclasses import replace
from itertools import accumulate
from math import ceil
from typing import Any

from ..draw import Figure, Layer, printable
from ..draw.layout import lay_out
from ..draw.picture import PIXELS, Picture
from ..draw.svg import svg_element
from ..treebanks.formats import jsonl
from ..treebanks.formats.json_line import format_line
from ..trees import NO_HEAD, ROOT_LABEL, Sentence
from ..trees.tags import short_tag
from .labels import explain

# Closer than in a paper, so that a long sentence fits a screen.
_METRICS = PIXELS._replace(space=5, offset=4, clearance=3)
_EXPLAINED = ("label", "function", "tag", "pos", "relation")


def view_of(sentence: Sentence) -> dict[str, Any]:
    """Return a sentence's view. Its `source` is the sentence itself, for `read_source`."""
    words = tuple(w._replace(tag=short_tag(w.tag)) for w in sentence.words)
    figure = Figure(replace(sentence, words=words), tags="full")
    pictures = {"constituents": sentence.tree, "dependencies": sentence.dependencies}
    layers: list[Any] = [layer for layer, tree in pictures.items() if tree]
    n_nodes = len(sentence.tree.nodes if sentence.tree else words)
    return {
        "source": write_source(sentence),
        "nWords": len(words),
        "nodes": [_describe(sentence, node) for node in range(n_nodes)],
        "pictures": {layer: _picture(figure, layer) for layer in layers or ["words"]},
    }


def write_source(sentence: Sentence) -> str:
    """Return the sentence as a line of JSON Lines."""
    return format_line(sentence.table())


def read_source(line: str) -> Sentence:
    """Return the sentence in a line of JSON Lines."""
    result = next(jsonl.read([line.strip() or "{}"]))
    if not isinstance(result, Sentence):
        raise result
    return result


def _picture(figure: Figure, layer: Layer) -> str:
    (picture,) = lay_out(figure, layer, _METRICS)
    picture = _flattened(picture) if layer == "constituents" else picture
    return svg_element([picture], figure.text, numbered=True)


def _flattened(picture: Picture) -> Picture:
    """Halve the rows that hold no text, so that a deep tree and its words fit one screen."""
    filled = {text.y for text in picture.texts}
    heights = [1 if row in filled else 0.5 for row in range(picture.height)]
    tops = list(accumulate(heights, initial=-0.5))

    def place(y: float) -> Any:
        row, part = divmod(y + 0.5, 1)
        return tops[int(row)] + part * heights[int(row)]

    texts = [text._replace(y=place(text.y)) for text in picture.texts]
    lines = [line._replace(y1=place(line.y1), y2=place(line.y2)) for line in picture.lines]
    return Picture(picture.width, ceil(sum(heights)), texts, lines)


def _describe(sentence: Sentence, node: int) -> dict[str, Any]:
    tree, arcs = sentence.tree, sentence.dependencies
    facts: dict[str, Any] = {"words": tree.yields[node] if tree else [node]}
    if tree:
        own = tree.nodes[node]
        facts |= {"parent": None if own.parent < 0 else own.parent, "function": own.function}
        if node >= tree.root:
            facts |= {"label": own.label or ROOT_LABEL, "confidence": own.confidence}
    if node < len(sentence.words):
        word = sentence.words[node]
        facts |= {"text": printable(word.text), "space": word.space_after}
        facts |= {"tag": word.tag, "pos": word.pos, "lemma": word.lemma, "morph": word.morph}
        if arcs:
            head = arcs.heads[node]
            facts |= {"head": None if head == NO_HEAD else head, "relation": arcs.labels[node]}
            facts["confidence"] = arcs.confidences[node] if arcs.confidences else None
    facts["meanings"] = {f: explain(f, facts[f]) for f in _EXPLAINED if facts.get(f)}
    return facts
