"""Records for sentences that were joined or divided, by merging tokens or correcting heads."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

from ...trees import NO_HEAD, Sentence
from ...trees.dependencies import select_arcs
from ...trees.transforms.retokenize import complete_heads
from .layers import Record, check_layers, repair_layers, stored_sentence, to_layers, word_lengths
from .records import OWN_HEADS, identify

_LAYERS = ("dependencies", "constituents", "unaries")


def regroup(
    records: Sequence[Record], texts: Sequence[str], bounds: Sequence[int]
) -> Iterator[tuple[int, int, Record]]:
    """Yield the first word, the end and the record of each new sentence.

    `texts` are the words that now spell the records' sentences, and `bounds` those of them that
    start a sentence. A new sentence takes each old tree's part over its own words.
    """
    characters, old, starts = "".join("".join(texts).split()), [], [0]
    for record in records:
        check_layers(record)
        old.append(stored_sentence(record, [characters[starts[-1] :]]))
        starts.append(starts[-1] + sum(record["lengths"]))
    old_edges = set(accumulate(length for record in records for length in record["lengths"]))
    edges = [0, *accumulate(word_lengths(texts))]
    cuts = sorted({0, len(texts), *(bound for bound in bounds if edges[bound] in old_edges)})
    for first, end in pairwise(cuts):
        parts = [
            _select(sentence, edges[first] - start, edges[end] - start)
            for sentence, start in zip(old, starts, strict=False)
        ]
        own = texts[first:end]
        joined = _join(_without_remnants([part for part in parts if part.words], own))
        record = identify(own) | repair_layers(joined, own)
        if "dependencies" in record:
            _keep_one_root(record["dependencies"])
        if first == 0 and old[0].id is not None:
            record["source"] = {"id": old[0].id}
        if all(OWN_HEADS in each for each in records):
            record[OWN_HEADS] = {}
        yield first, end, record


def _select(sentence: Sentence, start: int, end: int) -> Sentence:
    """Return the part of the sentence between two of its characters."""
    ends = accumulate(len(word.text) for word in sentence.words)
    kept = [word for word, edge in enumerate(ends) if start < edge <= end]
    if not kept:
        return Sentence(())
    tree, arcs = sentence.tree, sentence.dependencies
    words = tuple(sentence.words[word] for word in kept)
    return complete_heads(
        Sentence(words, tree and tree.select_words(kept), arcs and select_arcs(arcs, kept))
    )


def _without_remnants(parts: list[Sentence], texts: Sequence[str]) -> list[Sentence]:
    """Drop the trees that lie within the first or last token, which has its place in the next."""
    for side in (0, -1):
        room = word_lengths(texts)[side]
        while len(parts) > 1 and len(text := "".join(w.text for w in parts[side].words)) < room:
            del parts[side]
            words = list(parts[side].words)
            own = words[side].text
            words[side] = words[side]._replace(text=own + text if side else text + own)
            parts[side] = replace(parts[side], words=tuple(words))
    return parts


def _join(parts: Sequence[Sentence]) -> Record:
    """Return one record with the parts' trees side by side."""
    record = identify([word.text for part in parts for word in part.words])
    shifts = list(accumulate((len(part.words) for part in parts), initial=0))
    every = [to_layers(part) for part in parts]
    for name in _LAYERS:
        layers = [each.get(name, {}) for each in every]
        for layer, shift in zip(layers, shifts, strict=False):
            if "heads" in layer:
                layer["heads"] = [h if h == NO_HEAD else h + shift for h in layer["heads"]]
        if columns := [column for column in layers[0] if all(column in each for each in layers)]:
            record[name] = {c: [value for layer in layers for value in layer[c]] for c in columns}
    return record


def _keep_one_root(layer: dict[str, Any]) -> None:
    """Attach further roots to the first, as those of an over-long sentence's parts are."""
    first, *others = (word for word, head in enumerate(layer["heads"]) if head == NO_HEAD)
    for word in others:
        layer["heads"][word], layer["labels"][word] = first, "dep"
        if "confidences" in layer:
            layer["confidences"][word] = 0.0
