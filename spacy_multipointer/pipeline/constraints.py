"""How the joint recipe's components take a batch's constraints, and keep what no score can."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy as np

from ..decoding.alternatives import Alternatives
from ..decoding.arrays import Floats
from ..errors import MultipointerError
from ..settings import GREATEST_MAX_LENGTH
from ..tokens.attributes import LabelColumn
from ..tokens.batch import DocBatch
from ..tokens.storage.records import read_columns
from ..tokens.words import Words
from ..trees import NO_HEAD, ROOT_LABEL, NodeTable
from ..trees.alternatives import tree_identity
from ..trees.constraints import Constraints
from ..trees.transforms.augmented import AugmentedTree, decode, encode_table
from ..trees.transforms.imposing import impose

_UNARY_COLUMNS = "labels", "functions", "confidences"


def by_first_word(
    constraints: Mapping[int, Constraints], words: Words, tasks: Collection[str]
) -> dict[int, Constraints]:
    """Return each sentence's constraints by its first word, or refuse those that cannot hold."""
    found = {}
    for start, end, own in _sentences(constraints, words):
        opening = " ".join(words.texts[start:end][:5])
        if end - start > GREATEST_MAX_LENGTH:
            raise MultipointerError(
                f"The sentence that starts {opening!r} has {end - start} words, and one with given "
                f"phrases or heads can have {GREATEST_MAX_LENGTH}. Set more sentence boundaries."
            )
        given = {"constituents": own.phrases, "dependencies": own.heads or own.relations}
        for task in (task for task in given if given[task] and task not in tasks):
            raise MultipointerError(
                f"The sentence that starts {opening!r} has given {task}, which this model does not "
                "predict. Use a model that does, or leave them out of `given`."
            )
        found[start] = own
    return found


def with_given_relations(column: LabelColumn, batch: DocBatch) -> LabelColumn:
    """Return the words' relations with the given ones, of which the model may lack some."""
    if not batch.constraints:
        return column
    labels, indices = list(column.labels), column.indices.copy()
    for start, _, own in _sentences(batch.constraints, batch.words):
        for word, relation in own.relations.items():
            if relation not in labels:
                labels.append(relation)
            indices[start + word] = labels.index(relation)
    return LabelColumn(labels, indices)


def require_chains(logits: Floats, batch: DocBatch) -> None:
    """Rule out the empty chain, which is the first, for the words that are given phrases."""
    for start, _, own in _sentences(batch.constraints, batch.words):
        alone = [start + words[0] for words, *_ in own.phrases if len(words) == 1]
        logits[alone, : int(logits.shape[1] > 1)] = -np.inf


def impose_on_chains(layer: Mapping[str, list[Any]], batch: DocBatch) -> None:
    """Make the layer `unaries` and the batch's alternatives fit the constraints, in place."""
    if not batch.constraints:
        return
    defaults = {"heads": NO_HEAD, "labels": ROOT_LABEL, "functions": "", "head_functions": ""}
    columns = read_columns(batch.words, "constituents", defaults, batch.layers).values()
    arcs = AugmentedTree(*columns, None, *(layer[name] for name in _UNARY_COLUMNS))  # type: ignore[call-arg]
    for number, own in batch.constraints.items():
        start, end = batch.words.bounds[number : number + 2].tolist()
        if arcs.heads[start] is not None:
            table = impose(decode(arcs.part(start, end)), own).table()
            tree = encode_table(table, 1.0)
            if batch.alternatives:
                batch.alternatives[number] = _with_chains(batch.alternatives[number], table, own)
            for name, values in zip(_UNARY_COLUMNS, tree[-3:], strict=True):
                layer[name][start:end] = values  # type: ignore[assignment]
            # A word without a chain has its function in the parser's layer.
            parsed: Any = batch.layers.get("constituents", {})
            for name in parsed.keys() & {"functions", "head_functions"}:
                parsed[name][start:end] = getattr(tree, name)


def _with_chains(alternatives: Alternatives, parse: NodeTable, own: Constraints) -> Alternatives:
    """Give the alternatives the parse's chains, in place of those that were only imposed."""
    chains, seen, found = encode_table(parse, 1.0)[-3:], {tree_identity(parse)}, []
    for arcs, probability in alternatives:
        table = impose(decode(AugmentedTree(*arcs[:-3], *chains)), own).table()
        if (identity := tree_identity(table)) not in seen:
            seen.add(identity)
            found.append((encode_table(table, 1.0), probability))
    return found


def _sentences(
    constraints: Mapping[int, Constraints], words: Words
) -> Iterator[tuple[int, int, Constraints]]:
    for number, own in constraints.items():
        yield words.bounds.item(number), words.bounds.item(number + 1), own
